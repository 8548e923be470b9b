#include "stdlib/cli/usage.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "runtime/object/defaults.h"
#include "stdlib/typed/scalars.h"

namespace fw::stdlib::cli {
namespace {

using std::string_view;
using enum TypeKind;

constexpr bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool IsLower(char c) { return c >= 'a' && c <= 'z'; }

// Of a record, a variant or a case.
std::string WhyNotCommand(const Type* type, int depth) {
  constexpr int kDeepest = 8;
  if (depth > 2 * kDeepest) return fmt::format("its subcommands nest over {} deep", kDeepest);
  for (const Type* each : type->cases) {
    if (std::string why = WhyNotCommand(each, depth + 1); !why.empty()) return why;
  }
  if (std::ranges::count_if(type->fields, IsChoiceOfCommand, &Field::type) > 1)
    return fmt::format("{} has two fields that choose a subcommand", type->name);
  for (const Field& field : type->fields) {
    const Type* held = WithoutOptional(field.type);
    if (IsChoiceOfCommand(held)) {
      if (std::string why = WhyNotCommand(held, depth + 1); !why.empty()) return why;
    } else if (!typed::IsSingleValue(held->Is(kList) ? held->element : held)) {
      return fmt::format("a flag cannot hold the field '{}', which is a {}", field.name,
                         Spell(field.type));
    }
  }
  return "";
}

// After the `/;` that lies outside any literal.
string_view CommentAtEnd(string_view line) {
  char quote = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote == 0 && line.substr(i, 2) == "/;") return line.substr(i + 2);
    if (c == '\\' && quote != '`')
      ++i;
    else if (c == quote)
      quote = 0;
    else if (quote == 0 && (c == '"' || c == '\'' || c == '`'))
      quote = c;
  }
  return "";
}

std::string OnOneLine(std::string comment) {
  std::ranges::replace(comment, '\n', ' ');
  comment.erase(comment.find_last_not_of(" \t\r") + 1);
  return comment.erase(0, comment.find_first_not_of(" \t"));
}

}  // namespace

std::string WhyNotCommandLine(const Type* type, string_view specifier) {
  if (!type->Is(kRecord) && !type->Is(kVariant))
    return fmt::format("a command line is a record or a variant, which {} is not", Spell(type));
  const std::string why = WhyNotCommand(type, 0);
  return why.empty() ? typed::WhyNotDocument(type, specifier) : why;
}

bool IsChoiceOfCommand(const Type* type) {
  return WithoutOptional(type)->Is(kVariant) && !typed::IsSingleValue(type);
}

std::string Hyphenated(string_view name) {
  std::string hyphenated;
  for (size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    const bool starts_word =
        IsUpper(c) && i > 0 && name[i - 1] != '_' &&
        (!IsUpper(name[i - 1]) || (i + 1 < name.size() && IsLower(name[i + 1])));
    if (starts_word) hyphenated += '-';
    hyphenated += c == '_' ? '-' : IsUpper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return hyphenated;
}

std::string NamesOf(const typed::Member& member) {
  const string_view name = member.name;
  if (name == member.field->name) return "--" + Hyphenated(name);
  const bool is_positional = IsUpper(name[0]) && std::ranges::none_of(name, IsLower);
  return (is_positional || name.starts_with('-') ? "" : "--") + std::string(name);
}

std::string Placeholder(const typed::Shape& shape) {
  if (shape.Is(kList)) return Placeholder(*shape.element);
  if (shape.type->IsNumber()) return shape.type->IsInteger() ? "INT" : "NUMBER";
  if (!shape.Is(kVariant)) return shape.Is(kBool) ? "BOOL" : "TEXT";
  std::string choices;
  for (const typed::Shape* each : shape.cases)
    choices += (choices.empty() ? "{" : ",") + Hyphenated(each->name);
  return choices + "}";
}

std::string DefaultOf(const typed::Member& member) {
  if (!member.has_default() || !typed::IsSingleValue(member.field->type)) return "";
  Slot place[2] = {};
  SetInitial(reinterpret_cast<std::byte*>(place), *member.field);
  const Dyn value = ToDyn(member.field->type, place);
  if (value.tag == Tag::kNull) return "";
  const Str text = typed::TextOf(value);
  return member.shape->Is(kVariant) ? Hyphenated(text.view()) : std::string(text.view());
}

std::string HelpOf(const Declared* declared) {
  if (declared == nullptr) return "";
  const Source& source = *declared->source;
  const uint32_t number = source.PositionOf(declared->name.begin).line;
  const Span line = source.Line(number);
  const string_view before = source.Text({line.begin, declared->name.begin});
  if (before.find_first_not_of(" \t|") != string_view::npos) return "";
  const std::string above = source.CommentAbove(number);
  return OnOneLine(above.empty() ? std::string(CommentAtEnd(source.Text(line))) : above);
}

// A type does not know where it was declared, but its parts do.
std::string HelpOfType(const Type* type) {
  const Declared* part = !type->cases.empty()    ? type->cases[0]->declared
                         : !type->fields.empty() ? type->fields[0].declared
                                                 : nullptr;
  if (part == nullptr) return "";
  const Source& source = *part->source;
  const std::string start = fmt::format("type {}", type->name);
  for (uint32_t line = source.PositionOf(part->name.begin).line; line > 0; --line) {
    string_view text = source.Text(source.Line(line));
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    if (text.starts_with(start)) return OnOneLine(source.CommentAbove(line));
  }
  return "";
}

}  // namespace fw::stdlib::cli
