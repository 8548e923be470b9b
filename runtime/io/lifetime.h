// The start and the end of the process.
//
// Invariant: Exit loses no write that was reported done, unless its reader has stopped reading,
// and never waits for a pool thread.

#pragma once

namespace fw::io {

// Nobody reads standard output any more. A shell gives this for a program that SIGPIPE ended.
inline constexpr int kOutputClosedStatus = 141;

// Call first: opens /dev/null on any of descriptors 0 to 2 that is closed, and sets up signals.
void StartProcess();

// Something that holds output back. It is on the at-exit list for as long as it exists.
class PendingOutput {
 public:
  PendingOutput();
  PendingOutput(const PendingOutput&) = delete;
  PendingOutput& operator=(const PendingOutput&) = delete;

  // May block, but must not park. On failure it says why on stderr and returns false.
  virtual bool FlushAtExit() = 0;
  // What can be saved from a signal handler: see sudden_end.h.
  virtual void Salvage() {}

 protected:
  ~PendingOutput();

 private:
  friend bool FlushEverything();
  friend void SalvageEverything();
  friend void ForgetParent(PendingOutput& own);

  PendingOutput* next_;
  PendingOutput** link_;  // What points to this.
};

// For a process that was forked from a running program: it gives up that program's loop, children,
// streams and pending output, all but `own`.
void ForgetParent(PendingOutput& own);

// Flushes the at-exit list, then sends what streams have queued. Returns whether all was flushed.
bool FlushEverything();

void SalvageEverything();

// Flushes everything and ends the process; with 1 in place of 0 if a flush failed.
[[noreturn]] void Exit(int status) noexcept;

}  // namespace fw::io
