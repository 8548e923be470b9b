#include "stdlib/csv/table.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/base/utf8.h"
#include "stdlib/csv/formulas.h"

namespace fw::stdlib {
namespace {

using std::string_view;
using Step = CsvParser::Step;

bool IsBlank(const CsvField& field) {
  return std::ranges::all_of(field.inside, [](char c) { return c == ' ' || c == '\t'; });
}

string_view AdviceOnHeader(std::span<const std::string> names) {
  if (std::ranges::count(names, "") + 1 < std::ssize(names)) return "";
  if (std::ranges::any_of(names, [](string_view name) {
        return name.find_first_of(",;\t|") != string_view::npos;
      })) {
    return R"(; if the separator is another, give it, as in csv::read<T>(path, ";"))";
  }
  return "; if this is a title, the header must come first";
}

}  // namespace

std::string WhyNotCsvRow(const Type* type, string_view specifier) {
  if (type->Is(TypeKind::kRecord)) return typed::WhyNotRow(type, specifier);
  return fmt::format("a row is a record, which {} is not", Spell(type));
}

Step CsvTable::Read(CsvParser& parser, string_view& text, bool is_complete, AnyList* results,
                    int64_t most) {
  while (!filler_ || results->length < most) {
    const string_view before = text;
    const Step step = parser.Next(text, is_complete, fields_);
    if (step == Step::kMalformed) problem_ = parser.problem();
    if (step == Step::kEnd && !filler_) {
      problem_ = "line 1: expected a header, found nothing";
      return Step::kMalformed;
    }
    if (step != Step::kRow) return step;
    const string_view row = before.substr(0, before.size() - text.size());
    if (fields_.count > CsvFields::kMostKept) {
      Refuse(fmt::format("a row has over {} fields", CsvFields::kMostKept));
    } else if (utf8::ValidPrefixSize(row) < row.size()) {
      Refuse("this is not UTF-8; save it as UTF-8, or give csv::decode the result of text::decode");
    } else if (std::ranges::all_of(fields_.kept, IsBlank) ||
               (filler_ ? TakeRow(results) : TakeHeader())) {
      continue;
    }
    problem_ = fmt::format("line {}: {}", parser.row_line(), problem_);
    return Step::kMalformed;
  }
  return Step::kRow;
}

bool CsvTable::TakeHeader() {
  std::vector<std::string> names;
  for (const CsvField& field : fields_.kept) names.emplace_back(Unguarded(TextOf(field)));
  typed::RowFiller filler(row_type_, names);
  if (!filler.problem().empty())
    return Refuse(filler.problem() + std::string(AdviceOnHeader(names)));
  filler_.emplace(std::move(filler));
  return true;
}

bool CsvTable::TakeRow(AnyList* results) {
  const size_t width = filler_->width();
  const auto wrong_width = [&](string_view advice) {
    return Refuse(fmt::format("the row has {} field{}, but the header has {}{}", fields_.count,
                              fields_.count == 1 ? "" : "s", width, advice));
  };
  // Spreadsheets also save unused columns.
  if (fields_.count > width &&
      !std::ranges::all_of(std::span(fields_.kept).subspan(width), IsBlank))
    return wrong_width("; put a field that contains the separator in double quotes");
  std::byte* row = filler_->Add(results);
  for (size_t column = 0; column < width; ++column) {
    if (column >= fields_.count) {
      if (!filler_->StoreAbsent(row, column)) return wrong_width("");
    } else if (!TakeField(row, column)) {
      return Refuse(filler_->problem());
    }
  }
  return true;
}

[[gnu::always_inline]] inline bool CsvTable::TakeField(std::byte* row, size_t column) {
  const typed::Shape& shape = filler_->ShapeAt(column);
  const CsvField& field = fields_.kept[column];
  const bool is_string = shape.Is(TypeKind::kStr) || shape.Is(TypeKind::kDyn);
  const bool is_text = is_string || shape.Is(TypeKind::kChar);
  const bool is_empty = is_text ? field.inside.empty() : IsBlank(field);
  if (is_empty && (!is_string || shape.is_optional)) return filler_->StoreAbsent(row, column);
  return filler_->StoreParsed(row, column, is_text ? Unguarded(TextOf(field)) : TextOf(field));
}

inline string_view CsvTable::TextOf(const CsvField& field) {
  if (field.doubled_quotes == 0) return field.inside;
  unquoted_.resize(field.size());
  field.CopyTo(unquoted_.data());
  return unquoted_;
}

bool CsvTable::Refuse(std::string why) {
  problem_ = std::move(why);
  return false;
}

}  // namespace fw::stdlib
