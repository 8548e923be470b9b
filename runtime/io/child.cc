#include "runtime/io/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <optional>

#include "runtime/io/handle.h"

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

[[clang::no_destroy]] constinit std::vector<std::shared_ptr<Child::Record>> running;

// Signals merge, so each one has every child looked at.
void WatchForExits() {
  static uv_signal_t handle;
  if (handle.loop != nullptr) return;
  uv_signal_init(Loop(), &handle);
  const auto reap = [](uv_signal_t*, int) {
    std::erase_if(running, [](const auto& record) { return record->TryReap(); });
  };
  uv_signal_start(&handle, reap, SIGCHLD);
}

// uv_spawn forks, which stalls the loop for as long as copying the heap's page tables takes.
class Launcher {
 public:
  Launcher() {
    posix_spawn_file_actions_init(&actions_);
    posix_spawnattr_init(&attributes_);
    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_setsigdefault(&attributes_, &ignored_here);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGDEF);
  }

  ~Launcher() {
    posix_spawn_file_actions_destroy(&actions_);
    posix_spawnattr_destroy(&attributes_);
  }

  // Connects the child's standard descriptor `number` to `ours`.
  Status Pipe(int number, std::unique_ptr<Stream>& ours) {
    int ends[2];
    auto read_end = OpenDescriptor([&] { return pipe2(ends, O_CLOEXEC) == 0 ? ends[0] : -1; });
    if (!read_end.ok()) return read_end.status();
    Descriptor our_end = std::move(read_end.value());
    childs_ends_[number] = Descriptor(ends[1]);
    if (number == STDIN_FILENO) std::swap(our_end, childs_ends_[number]);
    posix_spawn_file_actions_adddup2(&actions_, childs_ends_[number].number(), number);
    auto stream = Stream::Open(std::move(our_end));
    ours = std::move(stream.value());
    return stream.status();
  }

  Status Launch(const Command& command, pid_t& pid) {
    if (!command.directory.empty())
      posix_spawn_file_actions_addchdir_np(&actions_, command.directory.c_str());
    std::vector<char*> argv;
    for (const std::string& argument : command.arguments)
      argv.push_back(const_cast<char*>(argument.c_str()));
    argv.push_back(nullptr);
    return Status(posix_spawnp(&pid, argv[0], &actions_, &attributes_, argv.data(), environ));
  }

 private:
  posix_spawn_file_actions_t actions_;
  posix_spawnattr_t attributes_;
  std::array<Descriptor, 3> childs_ends_;
};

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
  Launcher launcher;
  Status status;
  if (command.pipe_input) status = launcher.Pipe(STDIN_FILENO, child->input);
  if (status.ok() && command.pipe_output) status = launcher.Pipe(STDOUT_FILENO, child->output);
  if (status.ok() && command.pipe_errors) status = launcher.Pipe(STDERR_FILENO, child->errors);
  if (status.ok()) status = launcher.Launch(command, child->record_->pid);
  if (!status.ok()) return status;
  running.push_back(child->record_);
  return child;
}

int Child::pid() const { return record_->pid; }

Expected<Outcome> Child::Finish(Stream* in, Stream* out, Stream* err) {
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
Status Child::Kill(int signal) {
  return record_->termination || kill(record_->pid, signal) == 0 ? kOk : Status::FromErrno();
}

Expected<Outcome> RunToEnd(const Command& command, std::string_view input) {
  if (sched::IsCancelled()) return kCancelled;
  auto started = Child::Start(command);
  if (!started.ok()) return started.status();
  Child& child = *started.value();
  if (child.input != nullptr) child.input->Send(input);  // A child need not read it.
  auto outcome = child.Finish(child.input.get(), child.output.get(), child.errors.get());
  if (!outcome.ok()) child.Kill(SIGKILL);
  return outcome;
}

}  // namespace fw::io
