#include "runtime/io/sudden_end.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <initializer_list>
#include <new>
#include <string_view>

#include "runtime/base/uninterrupted.h"
#include "runtime/io/lifetime.h"

namespace fw::io {
namespace {

using Message = std::initializer_list<std::string_view>;

constinit volatile std::sig_atomic_t fatal_signal = 0;
constinit volatile std::sig_atomic_t is_salvaging = 0;
constinit std::atomic<const Message*> final_message = nullptr;
constinit std::terminate_handler default_terminate = nullptr;

struct sigaction Handle(int signal, void (*handler)(int), int flags) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  struct sigaction before;
  sigaction(signal, &action, &before);
  return before;
}

// By the signal itself if there was one, so that a shell knows that it was interrupted.
[[noreturn]] void Die(int /*alarm*/ = 0) {
  if (fatal_signal != 0) {
    std::signal(fatal_signal, SIG_DFL);
    std::raise(fatal_signal);
  }
  _exit(1);
}

// Whoever reads our output may have stopped.
void DieWithinASecond() {
  Handle(SIGALRM, Die, 0);
  UnblockSignal(SIGALRM);
  alarm(1);
}

// Only the main thread may touch the buffers that it writes to.
bool IsMainThread() { return gettid() == getpid(); }
void SignalMainThread(int signal) { tgkill(getpid(), getpid(), signal); }

[[noreturn]] void SalvageAndDie() {
  is_salvaging = 1;
  SalvageEverything();
  if (const Message* message = final_message) {
    for (const std::string_view part : *message) {
      if (write(STDERR_FILENO, part.data(), part.size()) < 0) break;
    }
  }
  Die();
}

void EndOnceBuffersAreConsistent(int signal) {
  if (is_salvaging == 0 && !Uninterrupted::PutsOff(signal)) SalvageAndDie();
}

[[noreturn]] void EndWithMessage(Message message) {
  DieWithinASecond();
  final_message = &message;
  if (IsMainThread()) SalvageAndDie();
  Handle(SIGRTMIN, EndOnceBuffersAreConsistent, SA_RESTART | SA_NODEFER);
  SignalMainThread(SIGRTMIN);
  while (true) pause();
}

void OnTermination(int signal) {
  if (!IsMainThread()) return SignalMainThread(signal);
  if (is_salvaging != 0) return;
  if (fatal_signal == 0) DieWithinASecond();
  fatal_signal = signal;
  EndOnceBuffersAreConsistent(signal);
}

void OnCrash(int signal) {
  EndWithMessage({"Runtime Error: C code crashed: ", sigdescr_np(signal),
                  ".\n  ▶ Check each decl against its C function.\n"});
}

[[noreturn]] void EndForLackOfMemory() { EndWithMessage({"Runtime Error: Out of memory.\n"}); }

void* OrEnd(void* allocated) {
  if (allocated == nullptr) EndForLackOfMemory();
  return allocated;
}

void OnUncaughtException() {
  // One that meets `noexcept`, as in the library's directory_iterator, may never become current.
  if (std::uncaught_exceptions() > 0 && errno == ENOMEM) EndForLackOfMemory();
  try {
    if (std::current_exception()) throw;
  } catch (const std::bad_alloc&) {
    EndForLackOfMemory();
  } catch (...) {
    default_terminate();
  }
  default_terminate();
}

}  // namespace

void PrepareForSuddenEnds() {
  default_terminate = std::set_terminate(OnUncaughtException);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    if (Handle(signal, OnTermination, SA_RESTART | SA_NODEFER).sa_handler == SIG_IGN)
      std::signal(signal, SIG_IGN);
  }
}

void UnblockSignal(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
}

void BlameCrashesOnC() {
  static char spare_stack[size_t{64} << 10];  // C may have overflowed its own.
  const stack_t stack{.ss_sp = spare_stack, .ss_size = sizeof spare_stack};
  sigaltstack(&stack, nullptr);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
    Handle(signal, OnCrash, SA_ONSTACK | SA_RESETHAND);
}

void* AllocateOrEnd(size_t size) { return OrEnd(std::malloc(size)); }

void* ReallocateOrEnd(void* old, size_t size) {
  return OrEnd(std::realloc(old, std::max<size_t>(size, 1)));
}

void* AllocateZeroedOrEnd(size_t count, size_t size) { return OrEnd(std::calloc(count, size)); }

}  // namespace fw::io

// Libraries such as RE2 allocate inside pthread_once. To unwind through it, glibc would load a
// second unwinder beside the one that we link, and abort. The linker sends every call here.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __real_pthread_once(pthread_once_t* flag, void (*work)());
extern "C" int __wrap_pthread_once(pthread_once_t* flag, void (*work)()) {
  static constinit thread_local void (*next)() = nullptr;
  next = work;
  return __real_pthread_once(flag, []() noexcept { next(); });
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
