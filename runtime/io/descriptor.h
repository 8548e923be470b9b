// Owning a file descriptor, and waiting until it is ready.
//
// Invariant: a Readiness is closed or destroyed before its descriptor is.

#pragma once

#include <sys/resource.h>

#include <memory>
#include <utility>

#include "runtime/io/status.h"

namespace fw::io {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.Release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }
  int Release() { return std::exchange(number_, -1); }

 private:
  int number_ = -1;
};

// Raises the soft limit on descriptors as far as it may go, and returns it.
int RaiseDescriptorLimit();
// The limit as it was before that. Programs that use select() rely on it.
rlimit InheritedDescriptorLimit();

// Closes the descriptors of unreachable objects. Set by whoever owns such objects.
extern constinit void (*reclaim_descriptors)();

// Tries `open`, which returns -1 and sets errno on failure, once more if descriptors have run out.
Expected<Descriptor> OpenDescriptor(auto open) {
  int number = open();
  if (number < 0 && errno == EMFILE) {
    RaiseDescriptorLimit();
    if (reclaim_descriptors != nullptr) reclaim_descriptors();
    number = open();
  }
  if (number < 0) return Status::FromErrno();
  return Descriptor(number);
}

// Waits on one descriptor, leaving its flags as they are. It may live on a task's stack
// if no other task uses it.
class Readiness {
 public:
  enum class To : uint8_t { kRead, kWrite, kReadOrWrite };

  Readiness(int descriptor, To direction);
  ~Readiness();

  // kOk means that it is worth trying the call again, which may yet fail or not be ready.
  Status Await(int64_t deadline = sched::kNever);
  // Makes every wait give kClosed.
  void Close();

 private:
  struct Poll;

  std::unique_ptr<Poll> poll_;
};

}  // namespace fw::io
