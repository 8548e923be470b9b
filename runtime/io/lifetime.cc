#include "runtime/io/lifetime.h"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "runtime/base/uninterrupted.h"
#include "runtime/io/handle.h"
#include "runtime/io/link.h"
#include "runtime/io/stream.h"
#include "runtime/io/sudden_end.h"

namespace fw::io {
namespace {

constinit PendingOutput* first_pending = nullptr;

}  // namespace

void StartProcess() {
  pollfd standard[] = {{.fd = 0}, {.fd = 1}, {.fd = 2}};
  poll(standard, 3, 0);
  for (const pollfd& descriptor : standard) {
    if (descriptor.revents & POLLNVAL) open("/dev/null", O_RDWR);  // Takes the lowest free number.
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  PrepareForSuddenEnds();
  // Otherwise a native's large scratch buffer is given back, and faulted in again, at every call.
  constexpr int kKeptBytes = 16 << 20;
  mallopt(M_MMAP_THRESHOLD, kKeptBytes);
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);
}

PendingOutput::PendingOutput() : next_(first_pending), link_(&first_pending) {
  const Uninterrupted critical_section;
  if (next_ != nullptr) next_->link_ = &next_;
  first_pending = this;
}

PendingOutput::~PendingOutput() {
  const Uninterrupted critical_section;
  *link_ = next_;
  if (next_ != nullptr) next_->link_ = link_;
}

bool FlushEverything() {
  bool flushed = true;
  for (PendingOutput* output = first_pending; output != nullptr; output = output->next_) {
    flushed &= output->FlushAtExit();
  }
  std::fflush(nullptr);
  return DrainStreams() && flushed;
}

void SalvageEverything() {
  for (PendingOutput* output = first_pending; output != nullptr; output = output->next_)
    output->Salvage();
}

void ForgetParent(PendingOutput& own) {
  first_pending = &own;
  own.next_ = nullptr;
  own.link_ = &first_pending;
  Stream::Link::ForgetAll();
  ForgetLoop();
  ForgetChildren();
}

void Exit(int status) noexcept {
  if (!FlushEverything() && status == 0) status = 1;
  // exit() joins the pool's threads, and its leak check cannot see what unfinished tasks own.
  if (jobs_in_flight > 0 || sched::TaskCount() > 0) _exit(status);
  std::exit(status);
}

}  // namespace fw::io
