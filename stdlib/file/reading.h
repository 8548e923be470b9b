// Reading text from a file or from standard input.

#pragma once

#include <string_view>
#include <tuple>

#include "runtime/io/descriptor.h"
#include "runtime/io/reader.h"
#include "runtime/object/fault.h"
#include "runtime/object/str.h"

namespace fw::stdlib {

// Opens anything but a directory, for a script object to own.
io::Expected<io::Descriptor> OpenToRead(std::string_view path);

// Counts an object that owns a descriptor towards the next collection, which closes dropped ones.
// `bytes` is the memory that it holds outside the heap; the default is a file's usual buffer.
void CountDescriptor(size_t bytes = size_t{64} << 10);

inline constexpr io::Status kIsUtf16(
    EILSEQ,
    "this is UTF-16 text; save it as UTF-8, or read all of it and convert it with "
    "text::decode(bytes, \"UTF-16\")");

// Consumes the byte order mark of UTF-8. That of UTF-16 gives kIsUtf16, and stays unread.
// Returns kEndOfInput if there is no text at all.
io::Status SkipByteOrderMark(io::Reader& reader, bool& is_at_start);

// A line, without the byte order mark that may come before the first.
inline io::Expected<std::string_view> ReadTextLine(io::Reader& reader, bool& is_at_start,
                                                   size_t limit = kLongestString) {
  if (is_at_start) [[unlikely]] {
    if (const io::Status status = SkipByteOrderMark(reader, is_at_start); !status.ok())
      return status;
  }
  return reader.ReadLine(limit);
}

// A read as an iteration of `for ... in`, where a failure can only be a run-time error.
inline Result<std::tuple<Str, bool>> AsIteration(io::Expected<std::string_view> read,
                                                 std::string_view source) {
  if (read.ok()) return std::tuple(Str::From(read.value()), true);
  if (read.status() == io::kEndOfInput) return std::tuple(Str(), false);
  if (read.status() == io::kCancelled) return Cancelled();
  return Fail("Cannot read {}: {}.", source, read.status().reason());
}

}  // namespace fw::stdlib
