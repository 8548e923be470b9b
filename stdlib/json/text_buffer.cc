#include "stdlib/json/text_buffer.h"

#include <fmt/compile.h>

#include <cmath>
#include <new>

#include "runtime/base/text_limit.h"
#include "runtime/base/utf8.h"
#include "runtime/object/number_text.h"
#include "stdlib/Err/result.h"
#include "stdlib/typed/scalars.h"

namespace fw::stdlib {

Result<Str> JsonTextBuffer::Finish(const char* out) {
  if (failure_ == nullptr)
    return expected_.empty() ? Str::From({start_, out}) : expected_.Piece({start_, out});
  if (!path_.empty()) failure_->message += "\nAt: " + path_.substr(path_[0] == '.' ? 1 : 0);
  return std::move(failure_);
}

// realloc moves a large block's pages without copying them.
char* JsonTextBuffer::Grow(char* out, size_t count) {
  const size_t used = out - start_;
  CheckTextSize(used + count);
  const size_t size = 2 * used + count + 4 * kSlack;
  const bool is_there = start_ == allocated_;
  auto* grown = static_cast<char*>(std::realloc(allocated_, size));
  if (grown == nullptr) throw std::bad_alloc();
  if (!is_there) std::memcpy(grown, start_, used);
  expected_ = {};
  allocated_ = grown;
  start_ = grown;
  end_ = grown + size;
  return grown + used;
}

char* JsonTextBuffer::Expect(char* out, size_t count) {
  const size_t used = out - start_;
  const size_t size = used + count + kSlack;
  // Only a move that doubles the text is made, so that many of them take linear time.
  if (size <= static_cast<size_t>(end_ - start_) || count < used || !TextFits(size)) return out;
  expected_ = Str::Build(size, [&](char* bytes) {
    std::memcpy(bytes, start_, used);
    start_ = bytes;
  });
  std::free(std::exchange(allocated_, nullptr));
  end_ = start_ + size;
  return start_ + used;
}

char* JsonTextBuffer::Escape(char* out, const std::string_view whole) {
  for (std::string_view text = whole; !text.empty();) {
    if (text.size() >= 8 && IsPlain(Read<uint64_t>(text.data()))) {
      out = Put(out, text.substr(0, 8));
      text.remove_prefix(8);
    } else if (static_cast<int8_t>(text[0]) >= ' ' && text[0] != '"' && text[0] != '\\') {
      *out++ = text[0];
      text.remove_prefix(1);
    } else if (const utf8::Decoded character = utf8::Decode(text); character.valid) {
      out = Special(Room(out, text.size()), character.code);
      text.remove_prefix(character.size);
    } else {
      RefuseValue(
          Fail("JSON cannot hold {}: byte {} is not UTF-8.\n"
               "Convert the text with text::decode, or encode bytes with text::toBase64.",
               Excerpt(whole), whole.size() - text.size()));
      break;
    }
  }
  return Put(out, "\"");
}

char* JsonTextBuffer::Special(char* out, char32_t code) {
  switch (code) {
    case '"': return Put(out, "\\\"");
    case '\\': return Put(out, "\\\\");
    case '\n': return Put(out, "\\n");
    case '\r': return Put(out, "\\r");
    case '\t': return Put(out, "\\t");
    default:
      if (code >= ' ') return out + utf8::Encode(code, out);
      return fmt::format_to(out, FMT_COMPILE("\\u{:04x}"), uint32_t{code});
  }
}

template <class T>
char* JsonTextBuffer::AnyDecimal(char* out, T value) {
  const NumberText text(value);
  if (!std::isfinite(value)) RefuseValue(Fail("JSON cannot hold the number {}.", text.view()));
  return Put(out, text.view());
}

char* JsonTextBuffer::Decimal(char* out, double value) { return AnyDecimal(out, value); }
char* JsonTextBuffer::Decimal(char* out, float value) { return AnyDecimal(out, value); }

void JsonTextBuffer::RefuseValue(FaultPtr failure) {
  failure_ = std::move(failure);
  has_path_ = true;
}

void JsonTextBuffer::AddToPath(std::string_view key) {
  if (has_path_) path_.insert(0, typed::PathStep(key));
}

void JsonTextBuffer::AddToPath(size_t index) {
  if (has_path_) path_.insert(0, fmt::format("[{}]", index));
}

}  // namespace fw::stdlib
