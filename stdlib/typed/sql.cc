#include "stdlib/typed/sql.h"

#include <unordered_map>

namespace fw::stdlib::typed {
namespace {

// SqlWithParameters has refused a query with both.
List<Dyn>* ValuesOf(List<Dyn>* holes, List<Dyn>* listed) {
  return listed->length > 0 ? listed : holes;
}

ErrResult* RequireRow(Context& cx, int32_t count) {
  return count > 0 ? ErrResult::Ok(cx)
                   : ErrResult::Error(cx, ErrResult::Code::kNotFound, "The query gave no row");
}

// Empty if each column has a name of its own.
Str WhyNotRecords(List<Str>* columns) {
  std::unordered_map<std::string_view, size_t> numbers;
  for (const Str& name : columns->items()) {
    const auto [earlier, is_new] = numbers.emplace(name.view(), numbers.size() + 1);
    if (is_new) continue;
    return Str::From(fmt::format(
        "Columns {} and {} of the query are both named \"{}\".\n"
        "A record holds one value for each name: rename one with AS, or leave out records().",
        earlier->second, numbers.size() + 1, name.view()));
  }
  return {};
}

}  // namespace

void DefineSqlHelpers(Module& m) {
  m.Def<ValuesOf>("_valuesOf", {"holes", "listed"});
  m.Def<RequireRow>("_requireRow", {"count"});
  m.Def<WhyNotRecords>("_whyNotRecords", {"columns"});
}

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

FaultPtr RowsWereLeft() {
  return Fail(
      "These rows were closed when a loop over them was left.\n"
      "To go on reading, put the source in a variable, and loop over that variable.");
}

FaultPtr TransactionGaveNull() { return Fail("A transaction's body returned null."); }

}  // namespace fw::stdlib::typed
