#include "stdlib/typed/sql.h"

namespace fw::stdlib::typed {

// The space keeps a digit that follows a hole from numbering its parameter.
Result<Str> SqlWithParameters(const List<Str>* pieces, const List<Dyn>* other_values,
                              std::string_view marker) {
  if (pieces->length > 1 && other_values->length > 0)
    return Fail("SQL with holes takes no list of values.\nPut each value in a hole of its own.");
  std::string sql;
  for (int64_t hole = 0; hole < pieces->length; ++hole) {
    if (hole > 0) sql.append(fmt::format(fmt::runtime(marker), hole)).push_back(' ');
    sql += pieces->items()[hole].view();
  }
  return Str::From(sql);
}

ErrResult* Misfit(Context& cx, std::string_view problem) {
  return ErrResult::Invalid(cx, fmt::format("Cannot read the query's rows: {}", problem));
}

}  // namespace fw::stdlib::typed
