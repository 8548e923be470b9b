// A file that a tool fills while a script runs.
//
// Invariant: it is opened before the script starts, so that a bad path costs no run, and a failure
// to write it makes the run fail.

#pragma once

#include <string>
#include <string_view>

#include "runtime/io/descriptor.h"
#include "runtime/io/lifetime.h"

namespace fw::cmd {

class Recording : io::PendingOutput {
 protected:
  // Throws UsageError.
  explicit Recording(std::string path);
  ~Recording() = default;

  void Write(std::string_view text);
  void Flush();
  // Writes the rest, as the process exits.
  virtual void Finish() = 0;

 private:
  bool FlushAtExit() final;
  [[nodiscard]] std::string Failure() const;

  std::string path_;
  io::Descriptor file_;
  std::string pending_;
  int error_ = 0;
};

}  // namespace fw::cmd
