// Reading text from a file or from standard input.

#pragma once

#include <string_view>
#include <tuple>

#include "runtime/base/utf8.h"
#include "runtime/io/descriptor.h"
#include "runtime/io/reader.h"
#include "runtime/object/fault.h"
#include "runtime/object/str.h"

namespace fw::stdlib {

// Opens anything but a directory, for a script object to own.
io::Expected<io::Descriptor> OpenToRead(std::string_view path);

// Counts an object that owns a descriptor towards the next collection, which closes dropped ones.
void CountDescriptor();

// A line, without the byte order mark that may come before the first.
inline io::Expected<std::string_view> ReadTextLine(io::Reader& reader, bool& is_first) {
  io::Expected<std::string_view> line = reader.ReadLine();
  if (is_first && line.ok()) [[unlikely]] {
    is_first = false;
    if (line.value().starts_with(utf8::kByteOrderMark)) {
      line.value().remove_prefix(utf8::kByteOrderMark.size());
    }
  }
  return line;
}

// A read as a turn of `for ... in`, where a failure can only be a run-time error.
inline Result<std::tuple<Str, bool>> AsTurn(io::Expected<std::string_view> read,
                                            std::string_view source) {
  if (read.ok()) return std::tuple(Str::From(read.value()), true);
  if (read.status() == io::kEndOfInput) return std::tuple(Str(), false);
  if (read.status() == io::kCancelled) return Cancelled();
  return Fail("Cannot read {}: {}.", source, read.status().reason());
}

}  // namespace fw::stdlib
