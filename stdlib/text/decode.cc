// `text::decode`, which leaves every encoding to the C library's iconv.

#include <iconv.h>

#include <array>
#include <bit>
#include <cerrno>
#include <memory>
#include <string>

#include "runtime/base/text_limit.h"
#include "stdlib/Err/result.h"
#include "stdlib/text/text.h"

namespace fw::stdlib {
namespace {

using Converter = std::unique_ptr<void, decltype(&iconv_close)>;

// Null if there is no such encoding. To iconv, an empty name would mean the locale's encoding, and
// a slash would start options such as "//IGNORE".
Converter OpenConverter(const std::string& encoding) {
  if (encoding.empty() || encoding.find_first_of("/\0", 0, 2) != std::string::npos)
    return {nullptr, iconv_close};
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  return {std::bit_cast<intptr_t>(opened) == -1 ? nullptr : opened, iconv_close};
}

// Appends to `text` until the input ends or is invalid, and returns 0 or the error's number. Null
// `input` flushes a letter that iconv holds back in case an accent follows.
int Convert(const Converter& converter, char** input, size_t* input_left, std::string& text) {
  std::array<char, 4096> piece;
  int error = E2BIG;
  while (error == E2BIG) {
    char* out = piece.data();
    size_t room = piece.size();
    error = iconv(converter.get(), input, input_left, &out, &room) == SIZE_MAX ? errno : 0;
    CheckTextSize(text.append(piece.data(), out).size());
  }
  return error;
}

std::tuple<Str, ErrResult*> Decode(Context& cx, std::string_view bytes,
                                   const std::string& encoding) {
  const Converter converter = OpenConverter(encoding);
  if (converter == nullptr) {
    return {Str(), ErrResult::Invalid(cx, "Unknown encoding: " + Excerpt(encoding),
                                      R"(use a name such as "windows-1252" or "UTF-16"; )"
                                      "`iconv --list` shows them all")};
  }
  std::string text;
  char* input = const_cast<char*>(bytes.data());  // iconv only reads it.
  size_t left = bytes.size();
  const int error = Convert(converter, &input, &left, text);
  if (error == 0 && Convert(converter, nullptr, nullptr, text) == 0)
    return {Str::From(text), ErrResult::Ok(cx)};
  const size_t offset = bytes.size() - left;
  return {Str(), ErrResult::Invalid(cx,
                                    fmt::format("Not {} text, from byte {}: {}", encoding, offset,
                                                Excerpt(bytes.substr(offset))),
                                    error == EINVAL ? "the last character is cut short"
                                                    : "give the encoding that it was saved in")};
}

}  // namespace

void DefineTextDecode(Module& m) { m.Def<Decode>("decode", {"bytes", "encoding"}); }

}  // namespace fw::stdlib
