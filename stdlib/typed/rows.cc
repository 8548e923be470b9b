#include "stdlib/typed/rows.h"

#include <algorithm>

#include "runtime/object/aggregate.h"
#include "runtime/object/number_text.h"
#include "runtime/object/print.h"
#include "stdlib/Err/result.h"

namespace fw::stdlib::typed {
namespace {

using enum TypeKind;

std::string Listing(std::span<const std::string> names) {
  constexpr size_t kMostShown = 20;
  std::string listing;
  for (const std::string& name : names.first(std::min(names.size(), kMostShown)))
    listing += (listing.empty() ? "" : ", ") + Excerpt(name);
  return names.empty() ? "none" : listing + (names.size() > kMostShown ? ", ..." : "");
}

bool StoreColumnValue(Target target, Dyn value) {
  if (value.IsInteger()) {
    if (target.shape->Is(kBool)) return value.bits <= 1 && StoreBool(target, value.bits != 0);
    return StoreInteger(target, value.integer());
  }
  if (value.tag == Tag::kStr) {
    const Str text = value.str();
    return target.shape->Is(kStr) ? target.Put(text, value) : StoreText(target, text.view());
  }
  if (value.tag == Tag::kObject)
    return target.shape->Is(kDyn) ? target.Put(value, value) : target.shape->Is(kNothing);
  if (value.IsDecimal()) return StoreDecimal(target, value.decimal());
  return value.tag == Tag::kBool ? StoreBool(target, value.IsTrue()) : StoreNull(target);
}

}  // namespace

RowFiller::RowFiller(const Type* row, std::span<const std::string> columns) : row_(ShapeOf(row)) {
  if (row_.Is(kRecord)) {
    Match(columns);
    return;
  }
  columns_.push_back({.shape = &row_});
  if (columns.size() != 1)
    problem_ = fmt::format("expected one column for {}, found {}", Spell(row), Listing(columns));
}

void RowFiller::Match(std::span<const std::string> names) {
  columns_.assign(names.size(), {.shape = &IgnoredShape()});
  std::vector<std::string> loose_names;  // Empty for a column that has a field's very name.
  loose_names.reserve(names.size());
  for (const std::string& name : names)
    loose_names.push_back(row_.FindMember(name) != nullptr ? "" : LooseName(name));
  for (const Member& member : row_.members) {
    const bool is_exact = std::ranges::find(names, member.name) != names.end();
    const std::span<const std::string> among = is_exact ? names : loose_names;
    const std::string_view wanted = is_exact ? member.name : member.loose_name;
    const auto found = wanted.empty() ? among.end() : std::ranges::find(among, wanted);
    const size_t index = found - among.begin();
    if (found == among.end() && !member.is_required()) {
      absent_.push_back(&member);
    } else if (found == among.end() || columns_[index].member != nullptr) {
      problem_ =
          fmt::format("expected a column named {}, found {}", Excerpt(member.name), Listing(names));
      return;
    } else if (const auto other = std::find(found + 1, among.end(), wanted); other != among.end()) {
      problem_ = fmt::format("columns {} and {} are both named {}; rename one", index + 1,
                             other - among.begin() + 1, Excerpt(member.name));
      return;
    } else {
      columns_[index] = {member.shape, member.offset, &member};
    }
  }
}

std::byte* RowFiller::Add(AnyList* rows) const {
  const Target element = Append(rows, &row_);
  if (!row_.Is(kRecord)) return element.place;
  std::byte* record = NewZeroed(row_.type);
  element.PutReference(record);
  for (const Member* member : absent_) typed::StoreAbsent(record, *member);
  return record;
}

bool RowFiller::Store(std::byte* row, size_t column, Dyn value) {
  const Target target = TargetOf(row, column);
  if (StoreColumnValue(target, value)) return true;
  const Str text = ToStr(value);
  if (value.IsNumber()) return Refuse(column, NumberMismatch(*target.shape, text.view()));
  if (value.tag == Tag::kStr) return Refuse(column, TextMismatch(*target.shape, text.view()));
  return Refuse(column, Mismatch(*target.shape, text.view()));
}

bool RowFiller::StoreAbsent(std::byte* row, size_t column) {
  const Member* member = columns_[column].member;
  if (member == nullptr || member->is_required()) {
    const Target target = TargetOf(row, column);
    const bool may_be_absent = target.shape->is_optional || target.shape->Is(kNothing);
    return may_be_absent ? StoreNull(target) : Refuse(column, Mismatch(*target.shape, "nothing"));
  }
  typed::StoreAbsent(row, *member);
  return true;
}

bool RowFiller::RefuseParsed(size_t column, std::string_view text) {
  return Refuse(column, ParsedMismatch(ShapeAt(column), text));
}

bool RowFiller::Refuse(size_t column, std::string_view reason) {
  const Member* member = columns_[column].member;
  problem_ = member != nullptr ? fmt::format("{}: {}", member->name, reason) : std::string(reason);
  return false;
}

}  // namespace fw::stdlib::typed
