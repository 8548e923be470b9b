#include "stdlib/json/syntax_errors.h"

#include <algorithm>

#include "runtime/base/utf8.h"
#include "stdlib/json/node.h"

namespace fw::stdlib {
namespace {

using std::string_view;

constexpr string_view kBlanks = " \t\r\n";

bool EndsInsideString(string_view text) {
  bool is_inside = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') is_inside = !is_inside;
    if (text[i] == '\\') ++i;
  }
  return is_inside;
}

bool EndsWithValue(string_view text) {
  return text.find_last_of("\"]}0123456789") == text.size() - 1 || text.ends_with("true") ||
         text.ends_with("false") || text.ends_with("null");
}

string_view ProblemInString(const JsonStop& stop, string_view after) {
  const bool is_key = stop.is_in_object && !stop.has_key;
  if (after.empty()) return is_key ? "Expected ':'" : "Unterminated string";
  if (static_cast<uint8_t>(after[0]) < ' ') return "Line break or control character in a string";
  return static_cast<int8_t>(after[0]) < 0 ? "Invalid UTF-8; convert the text with text::decode"
                                           : "Invalid escape";
}

JsonSyntaxError FindCause(const JsonStop& stop, boost::json::error_code error) {
  static_assert(kMaxJsonDepth == 1000);
  if (!error) return {"Unexpected text after the value"};
  if (error == boost::json::error::too_deep) return {"Nested over 1000 deep"};
  if (error == boost::json::error::exponent_overflow) return {"Number out of range"};
  string_view before = stop.text.substr(0, stop.offset);
  const string_view after = stop.text.substr(stop.offset);
  if (EndsInsideString(before)) return {ProblemInString(stop, after)};
  before = before.substr(0, before.find_last_not_of(kBlanks) + 1);
  if (before.empty() && after.empty()) return {"Empty input"};
  if (before.empty() && utf8::HasUtf16Mark(after)) {
    return {"UTF-16 text; save it as UTF-8, or convert it with text::decode"};
  }
  if (stop.has_key && before.ends_with('"')) return {"Expected ':'"};
  if (!before.empty() && EndsWithValue(before)) {
    return {stop.is_in_object ? "Expected ',' or '}'" : "Expected ',' or ']'"};
  }
  if (stop.is_in_object && !stop.has_key) return {"Expected a key in double quotes"};
  return {.problem = after.empty() ? "Unexpected end of input" : "Unexpected character",
          .lacks_value = true};
}

}  // namespace

std::string JsonSyntaxError::Describe() const {
  return fmt::format("Invalid JSON at line {}, column {}: {}", line, column, problem);
}

JsonSyntaxError ExplainStop(const JsonStop& stop, boost::json::error_code error) {
  JsonSyntaxError explained = FindCause(stop, error);
  const string_view before = stop.text.substr(0, stop.offset);
  explained.line = LineAt(stop.text, stop.offset);
  explained.column = utf8::CountCharacters(before.substr(before.rfind('\n') + 1)) + 1;
  return explained;
}

size_t LineAt(string_view text, size_t offset) {
  return std::ranges::count(text.substr(0, offset), '\n') + 1;
}

}  // namespace fw::stdlib
