#include "runtime/io/child.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <optional>

#include "runtime/io/handle.h"
#include "runtime/io/launch.h"

namespace fw::io {

struct Child::Record {
  bool TryReap() {
    int status = 0;
    if (waitpid(pid, &status, WNOHANG) == 0) return false;
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    termination = {.status = signal != 0 ? 128 + signal : WEXITSTATUS(status), .signal = signal};
    waiters.WakeAll();
    return true;
  }

  pid_t pid = 0;
  std::optional<Termination> termination;
  Waiters waiters;
};

namespace {

constexpr Status kNotStarted(ECHILD, "it was not started");

[[clang::no_destroy]] constinit std::vector<std::shared_ptr<Child::Record>> running;
constinit uv_signal_t exits{};

// Signals merge, so each one has every child looked at.
void WatchForExits() {
  if (exits.loop != nullptr) return;
  uv_signal_init(Loop(), &exits);
  const auto reap = [](uv_signal_t*, int) {
    std::erase_if(running, [](const auto& record) { return record->TryReap(); });
  };
  StartSignal(&exits, reap, SIGCHLD);
}

// Makes the pipe for the child's standard descriptor `number`.
Status Pipe(int number, std::unique_ptr<Stream>& ours, Descriptor& theirs) {
  Expected<PipeEnds> ends = OpenPipe();
  if (!ends.ok()) return ends.status();
  Descriptor our_end = std::move(ends.value().read);
  theirs = std::move(ends.value().write);
  if (number == STDIN_FILENO) std::swap(our_end, theirs);
  auto stream = Stream::Open(std::move(our_end));
  ours = std::move(stream.value());
  return stream.status();
}

Status Collect(Stream* stream, std::string& text) {
  if (stream == nullptr) return kOk;
  const bool was_open = stream->is_open();
  auto all = stream->ReadAll();
  if (!was_open && all.status() == kClosed) return kOk;
  text = all.value();
  if (all.ok()) stream->Close();
  return all.status();
}

}  // namespace

Expected<std::unique_ptr<Child>> Child::Start(const Command& command) {
  if (command.arguments.empty()) return Status(EINVAL, "no program is named");
  if (std::ranges::any_of(command.arguments, HoldsZeroByte) || HoldsZeroByte(command.directory)) {
    return kHoldsZeroByte;
  }
  WatchForExits();
  auto child = std::make_unique<Child>();
  child->record_ = std::make_shared<Record>();
  std::array<Descriptor, 3> ends;
  Status status;
  if (command.pipe_input) status = Pipe(STDIN_FILENO, child->input, ends[STDIN_FILENO]);
  if (status.ok() && command.pipe_output)
    status = Pipe(STDOUT_FILENO, child->output, ends[STDOUT_FILENO]);
  if (status.ok() && command.pipe_errors)
    status = Pipe(STDERR_FILENO, child->errors, ends[STDERR_FILENO]);
  if (!status.ok()) return status;
  for (const Descriptor& end : ends) {
    if (end.is_open()) child->tree_.AddPipe(end.number());
  }
  auto pid = Launch(command.arguments, command.directory, ends);
  if (!pid.ok()) return pid.status();
  child->record_->pid = pid.value();
  running.push_back(child->record_);
  return child;
}

int Child::pid() const { return record_ != nullptr ? record_->pid : -1; }

Expected<Outcome> Child::Finish(Stream* in, Stream* out, Stream* err) {
  if (record_ == nullptr) return kNotStarted;
  if (in != nullptr) in->Close();
  if (err != nullptr)
    err->ReadAhead();  // The child may fill either pipe while we wait on the other.
  Outcome outcome;
  Status status = Collect(out, outcome.output);
  if (status.ok()) status = Collect(err, outcome.errors);
  if (status.ok())
    status = record_->waiters.ParkUntil([this] { return record_->termination.has_value(); });
  if (!status.ok()) return status;
  outcome.termination = *record_->termination;
  return outcome;
}

// Until it is reaped, its pid cannot belong to another process.
void ForgetChildren() {
  running.clear();
  exits = {};
}

Status Child::Kill(int signal) {
  if (record_ == nullptr) return kNotStarted;
  return record_->termination || kill(record_->pid, signal) == 0 ? kOk : Status::FromErrno();
}

void Child::KillTree() { tree_.Kill(record_->termination ? 0 : record_->pid); }

Expected<Outcome> RunToEnd(const Command& command, std::string_view input) {
  if (sched::IsCancelled()) return kCancelled;
  auto started = Child::Start(command);
  if (!started.ok()) return started.status();
  Child& child = *started.value();
  if (child.input != nullptr) child.input->Send(input);  // A child need not read it.
  auto outcome = child.Finish(child.input.get(), child.output.get(), child.errors.get());
  if (!outcome.ok()) child.KillTree();
  return outcome;
}

}  // namespace fw::io
