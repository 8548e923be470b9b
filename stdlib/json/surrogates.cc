#include "stdlib/json/surrogates.h"

#include <charconv>

#include "runtime/base/utf8.h"

namespace fw::stdlib {
namespace {

using std::string_view;

// The code of the `\uXXXX` at `at`, or 0.
unsigned EscapeAt(string_view text, size_t at) {
  unsigned code = 0;
  if (text.size() - at >= 6 && text.substr(at, 2) == "\\u") {
    std::from_chars(text.data() + at + 2, text.data() + at + 6, code, 16);
  }
  return code;
}

}  // namespace

std::string WithoutLoneSurrogates(string_view original) {
  std::string text(original);
  for (size_t at = 0; (at = text.find('\\', at)) != string_view::npos; at += 2) {
    const unsigned code = EscapeAt(text, at);
    if (code >> 10 == 0xD800 >> 10 && EscapeAt(text, at + 6) >> 10 == 0xDC00 >> 10) {
      at += 6;
    } else if (!utf8::IsScalar(code)) {
      text.replace(at + 2, 4, "FFFD");
    }
  }
  return text;
}

}  // namespace fw::stdlib
