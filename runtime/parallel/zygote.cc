#include "runtime/parallel/zygote.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "runtime/io/sudden_end.h"

namespace fw::parallel {
namespace {

constexpr pid_t kForkRequest = 0;  // Any other request is the worker to stop.

[[noreturn]] void CannotStart(int error) {
  throw std::system_error(error, std::generic_category(), "Cannot start a worker");
}

void EndWith(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(0);
}

// Not by std::filesystem, which ends the process if memory runs out.
std::vector<int> OpenDescriptors() {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir("/proc/self/fd"), closedir);
  std::vector<int> numbers;
  while (const dirent* entry = folder != nullptr ? readdir(folder.get()) : nullptr)
    numbers.push_back(static_cast<int>(std::strtol(entry->d_name, nullptr, 10)));
  return numbers;
}

// Their numbers stay taken, so that nothing inherited can write to a file that is opened later.
void DisownDescriptors(const io::Descriptor& kept) {
  const io::Descriptor nothing(open("/", O_PATH | O_CLOEXEC));
  for (const int number : OpenDescriptors()) {
    if (number > STDERR_FILENO && number != kept.number())
      dup3(nothing.number(), number, O_CLOEXEC);
  }
  dup2(io::Descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC)).number(), STDIN_FILENO);
}

// The worker saves its output when it is asked to end, unless that takes too long.
int StopWorker(pid_t worker) {
  constexpr int kTries = 15'000;
  constexpr useconds_t kPause = 100;
  int status = 0;
  kill(worker, SIGTERM);
  for (int tries = 0; waitpid(worker, &status, WNOHANG) == 0; usleep(kPause)) {
    if (++tries == kTries) kill(worker, SIGKILL);
  }
  return status;
}

[[noreturn]] void TakeRequests(io::Descriptor& link,
                               const std::function<void(const io::Descriptor&)>& serve) {
  const pid_t zygote = getpid();
  while (true) {
    Incoming request = *Incoming::From(link, Incoming::Wait::kYes);
    if (request.bytes().empty()) _exit(0);
    const pid_t worker = Parts(request.bytes()).Next<pid_t>();
    const pid_t child = worker == kForkRequest ? fork() : worker;
    if (child == 0) {
      link = {};
      EndWith(zygote);
      std::signal(SIGTERM, SIG_DFL);
      io::PrepareForSuddenEnds();
      io::UnblockSignal(SIGTERM);
      serve(request.TakeAttached());
    }
    Outgoing reply;
    reply.Add(worker != kForkRequest ? StopWorker(worker) : child > 0 ? child : -errno);
    reply.SendTo(link);
  }
}

// If an exception got out of a fork, that would go on as a second copy of the program. Its link
// must outlast `body`, so that the cause is known by the time that the program sees the link close.
[[noreturn]] void RunToExit(std::atomic<bool>& lacked_memory, const auto& body) try {
  body();
  _exit(0);
} catch (const std::bad_alloc&) {
  lacked_memory = true;
  _exit(1);
} catch (...) {
  _exit(1);
}

// Empty if the zygote has gone.
std::optional<int> Ask(const io::Descriptor& link, pid_t request, const io::Descriptor& attached) {
  Outgoing message;
  message.Add(request);
  if (!message.SendTo(link, attached)) return std::nullopt;
  const Incoming reply = *Incoming::From(link, Incoming::Wait::kYes);
  return reply.bytes().empty() ? std::nullopt : std::optional(Parts(reply.bytes()).Next<int>());
}

}  // namespace

// A terminal sends its signals to the whole group, but it is for the program to decide what they
// do.
Zygote::Zygote(const std::function<void(const io::Descriptor& link)>& serve) {
  auto [ours, theirs] = NewLink();
  void* shared =
      mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) CannotStart(errno);
  shared_ = static_cast<Shared*>(shared);
  const pid_t program = getpid();
  std::fflush(nullptr);
  pid_ = fork();
  if (pid_ < 0) CannotStart(errno);
  link_ = std::move(ours);
  if (pid_ > 0) return;
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&blocked, signal);
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
  std::signal(SIGCHLD, SIG_DFL);
  EndWith(program);
  link_ = {};
  RunToExit(shared_->lacked_memory, [&] {
    DisownDescriptors(theirs);
    TakeRequests(theirs, [&](const io::Descriptor& link) {
      RunToExit(shared_->lacked_memory, [&] { serve(link); });
    });
  });
}

Zygote::~Zygote() {
  kill(pid_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
  munmap(shared_, sizeof(Shared));
}

std::optional<Zygote::Child> Zygote::Fork() {
  auto [ours, theirs] = NewLink();
  const std::optional<int> pid = Ask(link_, kForkRequest, theirs);
  if (pid && *pid < 0) CannotStart(-*pid);
  return pid ? std::optional(Child{*pid, std::move(ours)}) : std::nullopt;
}

int Zygote::Stop(pid_t worker) { return Ask(link_, worker, {}).value_or(SIGKILL); }

void Zygote::RethrowLackOfMemory() {
  if (shared_->lacked_memory.exchange(false)) throw std::bad_alloc();
}

}  // namespace fw::parallel
