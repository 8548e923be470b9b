#include "cmd/flowwing/run/recording.h"

#include <fcntl.h>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/session.h"

namespace fw::cmd {

Recording::Recording(std::string path)
    : path_(std::move(path)),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)),
      error_(file_.is_open() ? 0 : errno) {
  if (error_ != 0) throw UsageError(Failure());
}

std::string Recording::Failure() const {
  return fmt::format("cannot write {}: {}", path_, io::Status(error_).reason());
}

void Recording::Write(std::string_view text) {
  constexpr size_t kBatch = size_t{64} << 10;
  if (pending_.append(text).size() >= kBatch) Flush();
}

void Recording::Flush() {
  if (error_ == 0) error_ = WriteAll(file_.number(), pending_);
  pending_.clear();
}

bool Recording::FlushAtExit() {
  Finish();
  Flush();
  if (error_ != 0) Complain("flowwing: " + Failure() + "\n");
  return error_ == 0;
}

}  // namespace fw::cmd
