// Watching a file, or the entries of one directory, for changes.
//
// Invariant: no change after Start is missed, but changes to one name that have not yet been taken
// merge into one. The watch stays with the path, whatever is renamed over it.

#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/io/status.h"

namespace fw::io {

class FileWatch {
 public:
  static Expected<std::unique_ptr<FileWatch>> Start(std::string_view path);
  virtual ~FileWatch() = default;

  // The name, without its directory, of the next entry that was made, changed or removed.
  virtual Expected<std::string> Next(int64_t deadline = sched::kNever) = 0;
  // Makes Next give kClosed.
  virtual void Close() = 0;
};

}  // namespace fw::io
