// `text::normalize`: Unicode's normalization forms, by utf8proc.

#include <utf8proc.h>

#include <string>
#include <vector>

#include "runtime/base/text_limit.h"
#include "runtime/base/utf8.h"
#include "stdlib/Err/result.h"
#include "stdlib/text/text.h"
#include "stdlib/text/unicode.h"

namespace fw::stdlib {
namespace {

using std::string_view;

constexpr std::pair<string_view, int> kForms[] = {
    {"NFC", UTF8PROC_COMPOSE},
    {"NFD", UTF8PROC_DECOMPOSE},
    {"NFKC", UTF8PROC_COMPOSE | UTF8PROC_COMPAT},
    {"NFKD", UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT},
};

// utf8proc orders a run of marks in quadratic time. No language has a run of even thirty.
constexpr int kLongestRunOfMarks = 256;

// The halfwidth voicing marks are letters that decompose into marks.
bool IsMark(char32_t code) {
  return utf8proc_category(code) == UTF8PROC_CATEGORY_MN || code == 0xFF9E || code == 0xFF9F ||
         utf8proc_get_property(code)->combining_class != 0;
}

// How much of `text` must be normalized together. Nothing combines with ASCII that follows it.
size_t SegmentSize(string_view text) {
  size_t size = 0;
  for (int marks = 0; size < text.size() && marks < kLongestRunOfMarks;) {
    const utf8::Decoded next = utf8::Decode(text.substr(size));
    if (!next.valid || (size > 0 && next.code < 0x80)) break;
    marks = IsMark(next.code) ? marks + 1 : 0;
    size += next.size;
  }
  return size;
}

class Normalizer {
 public:
  explicit Normalizer(int form)
      : options_(static_cast<utf8proc_option_t>(form | UTF8PROC_STABLE)) {}

  Str Normalize(string_view text) {
    while (!text.empty()) {
      const bool is_plain = IsAscii(text.substr(0, 2));
      const size_t size = is_plain ? 0 : SegmentSize(text);
      size == 0 ? normal_.push_back(text[0]) : Append(text.substr(0, size));
      text.remove_prefix(std::max<size_t>(size, 1));
    }
    return Str::From(normal_);
  }

 private:
  size_t Decompose(string_view valid) {
    return utf8proc_decompose(reinterpret_cast<const uint8_t*>(valid.data()), std::ssize(valid),
                              codes_.data(), std::ssize(codes_), options_);
  }

  void Append(string_view valid) {
    // Encoding in place needs a spare element, for a final zero byte.
    size_t count = 0;
    while ((count = Decompose(valid)) >= codes_.size()) {
      CheckTextSize(count * sizeof codes_[0]);
      codes_.resize(count + 1);
    }
    const size_t size = utf8proc_reencode(codes_.data(), count, options_);
    CheckTextSize(normal_.append(reinterpret_cast<const char*>(codes_.data()), size).size());
  }

  utf8proc_option_t options_;
  std::vector<utf8proc_int32_t> codes_ = std::vector<utf8proc_int32_t>(64);
  std::string normal_;
};

Result<Str> Normalize(Str text, string_view form) {
  for (const auto& [name, options] : kForms) {
    if (name == form)
      return IsAscii(text.view()) ? text : Normalizer(options).Normalize(text.view());
  }
  return Fail("There is no normal form {}.\nUse \"NFC\", \"NFD\", \"NFKC\" or \"NFKD\".",
              Excerpt(form));
}

}  // namespace

void DefineTextNormalize(Module& m) { m.Def<Normalize>("normalize", {"s", R"(form = "NFC")"}); }

}  // namespace fw::stdlib
