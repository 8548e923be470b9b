#include "stdlib/csv/writing.h"

#include <algorithm>
#include <cmath>

#include "runtime/base/text_limit.h"
#include "stdlib/csv/formulas.h"
#include "stdlib/csv/table.h"

namespace fw::stdlib {
namespace {

using std::string_view;
using Row = List<Str>;

// Bare, it would be read as a blank line, a byte order mark or Excel's hint of the separator.
bool CannotStartLine(string_view field, bool is_alone) {
  constexpr string_view kMarks[] = {"sep=", "\xEF\xBB\xBF", "\xFF", "\xFE"};
  const auto starts_it = [&](string_view mark) { return field.starts_with(mark); };
  return (is_alone && field.empty()) || std::ranges::any_of(kMarks, starts_it);
}

// Of a row that has `width` fields.
void AppendField(std::string& text, string_view field, size_t index, size_t width, char separator) {
  const auto is_special = [&](char c) {
    return c == separator || c == '"' || c == '\r' || c == '\n';
  };
  if (index > 0) text += separator;
  if (std::ranges::none_of(field, is_special) &&
      !(index == 0 && CannotStartLine(field, width == 1))) {
    text += field;
  } else {
    text += '"';
    for (const char c : field) text.append(c == '"' ? 2 : 1, c);
    text += '"';
  }
  CheckTextSize(text.size());
}

void AppendRow(std::string& text, const Row* row, char separator) {
  for (size_t index = 0; const Str& field : row->items())
    AppendField(text, field.view(), index++, row->length, separator);
}

Result<Str> FormatRow(Row* row, string_view separator) {
  if (!IsCsvSeparator(separator)) return Fail("{}", BadSeparator(separator));
  std::string text;
  AppendRow(text, row, separator[0]);
  return Str::From(text);
}

Result<Str> Format(List<Row*>* rows, string_view separator) {
  if (!IsCsvSeparator(separator)) return Fail("{}", BadSeparator(separator));
  std::string text;
  for (const Row* row : rows->items()) {
    AppendRow(text, row, separator[0]);
    text += "\r\n";
  }
  return Str::From(text);
}

Str Guarded(Str field) { return Str::Join(std::array{Str::From("'"), field}); }

Str AsText(Str field) { return StartsFormula(field.view()) ? Guarded(field) : field; }

bool FitsField(Dyn value) {
  if (value.IsDecimal()) return std::isfinite(value.decimal());
  return value.tag <= Tag::kStr || TypeOfDyn(value)->constant != nullptr;
}

Result<Str> Encode(AnyList* rows, string_view separator, bool has_header, bool guards_formulas) {
  if (!IsCsvSeparator(separator)) return Fail("{}", BadSeparator(separator));
  const std::vector<typed::Member>& members = typed::ShapeOf(rows->element_type()).members;
  std::string text;
  const auto append = [&](const typed::Member& member, Dyn value) {
    Str field = value.tag == Tag::kNull ? Str() : typed::TextOf(value);
    if (guards_formulas && !value.IsNumber() && NeedsGuard(field.view())) field = Guarded(field);
    AppendField(text, field.view(), &member - members.data(), members.size(), separator[0]);
    if (&member == &members.back()) text += "\r\n";
  };
  if (has_header) {
    for (const typed::Member& member : members) append(member, Dyn::Of(Str::From(member.name)));
  }
  for (size_t index = 0; const std::byte* row : static_cast<List<std::byte*>*>(rows)->items()) {
    if (row == nullptr) return Fail("CSV cannot hold a null row.\nAt: [{}]", index);
    for (const typed::Member& member : members) {
      const Dyn value = ToDyn(member.field->type, row + member.offset);
      if (!FitsField(value)) {
        const Str shown =
            value.IsDecimal() ? typed::TextOf(value) : Str::From("a " + Spell(TypeOfDyn(value)));
        return Fail("A field of CSV cannot hold {}.\nAt: [{}]{}", shown.view(), index,
                    typed::PathStep(member.name));
      }
      append(member, value);
    }
    ++index;
  }
  return Str::From(text);
}

}  // namespace

void DefineCsvWriting(Module& m) {
  m.Def<Format>("format", {"rows", "separator = \",\""});
  m.Def<FormatRow>("formatRow", {"row", "separator = \",\""});
  m.Def<AsText>("asText", {"field"});
  m.Def<Encode>("encode<T>", {"rows", "separator = \",\"", "header = true", "guardFormulas = true"})
      .objection = WhyNotCsvRow;
}

}  // namespace fw::stdlib
