#include "stdlib/postgres/parameters.h"

#include <fmt/format.h>

#include <boost/container/small_vector.hpp>
#include <forward_list>

#include "runtime/io/status.h"
#include "runtime/object/list.h"
#include "stdlib/postgres/sql_text.h"
#include "stdlib/typed/scalars.h"

namespace fw::stdlib::postgres {
namespace {

constexpr size_t kMaxValueSize = (size_t{1} << 30) - 1;

Error About(size_t index, const Error& error) {
  return Misuse(fmt::format("value {} {}", index + 1, error->reason));
}

}  // namespace

Error Parameters::Value::Assign(Dyn value, int depth) {
  if (value.tag == Tag::kNull) return {};
  sort = Sort::kScalar;
  if (value.IsInteger()) {
    text = fmt::format_int(value.integer()).str();
  } else if (value.IsDecimal()) {
    text = fmt::to_string(value.decimal());
  } else if (value.tag == Tag::kBool) {
    text = value.IsTrue() ? "true" : "false";
  } else if (value.tag == Tag::kStr || value.tag == Tag::kChar ||
             TypeOfDyn(value)->constant != nullptr) {
    const Str string = value.tag == Tag::kStr ? value.str() : typed::TextOf(value);
    sort = Sort::kText;
    text = string.view();
  } else if (TypeOfDyn(value)->Is(TypeKind::kList)) {
    if (depth == kMaxDimensions) return Misuse("has more dimensions than an array may");
    const auto& list = *static_cast<const AnyList*>(value.cell());
    sort = Sort::kList;
    for (int64_t i = 0; i < list.length; ++i) {
      const std::byte* place = list.elements.get() + i * SizeOf(list.element_kind());
      if (!list.element_type()->Has(kFitsInDyn)) return Misuse("holds fixed arrays, not lists");
      const Dyn element = ToDyn(list.element_type(), place);
      if (Error error = elements.emplace_back().Assign(element, depth + 1)) return error;
    }
  } else {
    return Misuse(fmt::format("is a {}, which a column cannot hold", Spell(TypeOfDyn(value))));
  }
  return {};
}

// The server would read these as something else, and not refuse them.
Error Parameters::Value::CheckFits(SqlType type) const {
  if (sort == Sort::kList && !type.is_array) return Misuse("is a list, where no array is wanted");
  if (sort == Sort::kScalar && type.family == Family::kBytes)
    return Misuse("is not a str, where bytes are wanted");
  if (sort == Sort::kScalar && (type.family == Family::kTime || type.family == Family::kTimestamp))
    return Misuse("is not a str, where a time is wanted; time::toIso writes a moment");
  if (text.size() > kMaxValueSize) return Misuse("is larger than a column can hold");
  if (type.family != Family::kBytes && io::HoldsZeroByte(text))
    return Misuse("has a zero byte, which only bytea can hold");
  return {};
}

Error Parameters::Value::AppendAsElement(Family family, std::string& array) const {
  if (Error error = CheckFits({family, true})) return error;
  if (sort == Sort::kNull) {
    array += "NULL";
  } else if (sort == Sort::kList) {
    array += '{';
    for (const Value& element : elements) {
      if (&element != elements.data()) array += ',';
      if (Error error = element.AppendAsElement(family, array)) return error;
    }
    array += '}';
  } else if (family == Family::kBytes) {
    array += R"("\\x)";
    for (const uint8_t byte : text) fmt::format_to(std::back_inserter(array), "{:02x}", byte);
    array += '"';
  } else {
    array += '"';
    for (const char c : text) array.append(c == '"' || c == '\\' ? 1 : 0, '\\').push_back(c);
    array += '"';
  }
  return {};
}

Error Parameters::Assign(std::span<const Dyn> values) {
  values_.resize(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (const Error error = values_[i].Assign(values[i], 0)) return About(i, error);
  }
  return {};
}

Error Parameters::Send(PGconn* connection, const std::string& statement,
                       std::span<const SqlType> types) const {
  const size_t count = values_.size();
  if (count != types.size())
    return Misuse(fmt::format("the statement takes {} values, but got {}", types.size(), count));
  boost::container::small_vector<const char*, 8> texts(count);
  boost::container::small_vector<int, 8> sizes(count);
  boost::container::small_vector<int, 8> are_binary(count);
  std::forward_list<std::string> arrays;
  for (size_t i = 0; i < count; ++i) {
    const Value& value = values_[i];
    if (value.sort == Value::Sort::kNull) continue;
    const bool is_list = value.sort == Value::Sort::kList;
    // An array that is given as its text is not bytes, whatever its elements are.
    Error error = value.CheckFits(types[i].is_array && !is_list ? SqlType{} : types[i]);
    if (!error && is_list) error = value.AppendAsElement(types[i].family, arrays.emplace_front());
    if (error) return About(i, error);
    texts[i] = (is_list ? arrays.front() : value.text).c_str();
    sizes[i] = static_cast<int>(value.text.size());
    are_binary[i] = types[i].family == Family::kBytes && !types[i].is_array ? 1 : 0;
  }
  if (pq.sendQueryPrepared(connection, statement.c_str(), static_cast<int>(count), texts.data(),
                           sizes.data(), are_binary.data(), 0) == 0) {
    return Failure(OnOneLine(pq.errorMessage(connection)));
  }
  return {};
}

}  // namespace fw::stdlib::postgres
