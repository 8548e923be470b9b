// Reading files and standard input without stalling other tasks.
//
// Invariant: the thread blocks only if MayBlock. Otherwise what the kernel has cached is read in
// place, the rest of a file goes to the pool, and a pipe or terminal is waited for on the loop.

#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/io/descriptor.h"
#include "runtime/io/pool.h"
#include "runtime/io/reader.h"

namespace fw::io {

// Never waits for a FIFO's writer; FileReader does.
Expected<Descriptor> OpenForReading(std::string_view path);

// Once the file is open, it yields to other tasks however quick the read is. It sees all of each
// write that was called before it, and none of a later one.
Expected<std::string> ReadFile(std::string_view path);

class FileReader final : public Reader {
 public:
  explicit FileReader(Descriptor descriptor);

  // As lseek, counting from what has been consumed. Returns the new position.
  Expected<int64_t> Seek(int64_t offset, int whence);
  // Fails every read, waiting or later, with kClosed.
  void Close();

  Status Fill() override;

 private:
  Status FillFromPool();
  Status FillWhenReady();
  Status Account(long count);

  std::shared_ptr<const Descriptor> descriptor_;  // Shared with a job that may outlive us.
  Readiness readiness_;
  bool is_pollable_;
  size_t next_block_size_;  // Small after a seek, since the next may come soon.
  std::shared_ptr<JobOf<Expected<std::string>>> job_;  // At most one, so order is kept.
};

// Whether it is a file, a pipe, a terminal or closed, its flags are left alone.
FileReader& StandardInput();

}  // namespace fw::io
