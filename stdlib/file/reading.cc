#include "stdlib/file/reading.h"

#include <sys/stat.h>

#include "runtime/base/utf8.h"
#include "runtime/io/file.h"
#include "runtime/io/file_claim.h"
#include "runtime/object/heap.h"

namespace fw::stdlib {

io::Expected<io::Descriptor> OpenToRead(std::string_view path) {
  const auto claim =
      io::FileClaim::OnPaths({path}, io::FileClaim::Use::kRead, io::FileClaim::Length::kInstant);
  if (!claim.ok()) return claim.status();
  CountDescriptor();
  io::Expected<io::Descriptor> opened = io::OpenForReading(path);
  struct stat info{};
  if (opened.ok() && fstat(opened.value().number(), &info) == 0 && S_ISDIR(info.st_mode)) {
    return io::Status(EISDIR, "is a directory");
  }
  return opened;
}

io::Status SkipByteOrderMark(io::Reader& reader, bool& is_at_start) {
  io::Buffer& input = reader.input();
  const auto needs_more = [&] {
    const std::string_view start = input.view();
    return start == "\xFF" || start == "\xFE" ||
           utf8::kByteOrderMark.substr(0, 2).starts_with(start);
  };
  io::Status status;
  while (status.ok() && is_at_start && needs_more()) status = reader.Fill();
  if (!status.ok() && (status != io::kEndOfInput || input.empty())) return status;
  if (!is_at_start) return io::kOk;  // Another task has read meanwhile.
  if (utf8::HasUtf16Mark(input.view())) return kIsUtf16;
  if (input.view().starts_with(utf8::kByteOrderMark)) input.Consume(utf8::kByteOrderMark.size());
  is_at_start = false;
  return io::kOk;
}

void CountDescriptor(size_t bytes) {
  io::reclaim_descriptors = heap::Collect;
  heap::AddPressure(bytes);
}

}  // namespace fw::stdlib
