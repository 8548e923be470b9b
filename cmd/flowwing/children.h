// What the commands that start processes of their own have in common.

#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <functional>

#include "runtime/io/descriptor.h"

namespace fw::cmd {

// Throws std::system_error with errno, unless it `succeeded`.
void Require(bool succeeded, const char* action);

// While it lives, the end of a child and the signals that ask us to stop are only taken by Wait.
class HeldSignals {
 public:
  using Clock = std::chrono::steady_clock;

  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  ~HeldSignals() { Release(); }

  void Release() const;
  // Until a child ends or the time comes. Gives false if we are asked to stop.
  [[nodiscard]] bool Wait(Clock::time_point until) const;
  // It can be read whenever Wait would not block.
  [[nodiscard]] io::Descriptor OpenDescriptor() const;

 private:
  sigset_t held_;
  sigset_t before_;
};

// Runs `command` in a fork of this process, which has run no script. The child does not outlive it.
pid_t Fork(const HeldSignals& signals, const std::function<int()>& command);
// The same, as the leader of a new process group.
pid_t ForkAsLeader(const HeldSignals& signals, const std::function<int()>& command);

// Whether it has ended. It is not reaped, so its number cannot become another's.
bool HasEnded(pid_t child);
// Waits for it, and gives its status as waitpid does.
int Reap(pid_t child);
// The same, after killing it and its group.
int EndGroup(pid_t leader);
// Such a status as a shell gives it.
int ShellStatus(int status);

struct Pipe {
  Pipe();

  io::Descriptor reading;
  io::Descriptor writing;
};

// Opens `file` as that descriptor.
void Redirect(int descriptor, const std::filesystem::path& file, int flags);

// A new folder for temporary files, which lasts as long as this does.
class ScratchFolder {
 public:
  explicit ScratchFolder(std::string_view purpose);
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const char* name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace fw::cmd
