#include "stdlib/file/reading.h"

#include <sys/stat.h>

#include "gc/collector.h"
#include "runtime/io/file.h"

namespace fw::stdlib {

io::Expected<io::Descriptor> OpenToRead(std::string_view path) {
  CountDescriptor();
  io::Expected<io::Descriptor> opened = io::OpenForReading(path);
  struct stat info{};
  if (opened.ok() && fstat(opened.value().number(), &info) == 0 && S_ISDIR(info.st_mode)) {
    return io::Status(EISDIR, "is a directory");
  }
  return opened;
}

void CountDescriptor() {
  constexpr size_t kUsualBuffer = size_t{64} << 10;
  io::reclaim_descriptors = gc::Collect;
  gc::AddPressure(kUsualBuffer);
}

}  // namespace fw::stdlib
