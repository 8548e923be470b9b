#include "runtime/sched/stacks.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include "runtime/sched/packing.h"
#include "runtime/sched/slabs.h"

namespace fw::sched {

constinit Stack stack;
constinit StackPool stacks;

namespace {

constexpr size_t kSmallestHalf = size_t{2} << 20;
constexpr size_t kDeepWords = 512;
constexpr size_t kGranule = size_t{64} << 10;  // A multiple of any page size.
constexpr size_t kKeptOnTrim = size_t{1} << 20;

// With fewer tasks than this, their memory is not worth the time that packing takes.
constexpr size_t kParkedCrowd = 1024;
constexpr size_t kRunnableCrowd = 131072;

constinit Patterns patterns[kMaxStacks] = {};

// From the stack pointer to the top of the slots.
std::span<Word> UsedRange(const Task& task, const SharedStack& home) {
  return {static_cast<Word*>(task.context), home.origin + task.slot_count};
}

void FreeSaved(Task& task) {
  if (task.saved != nullptr) FreeWords(task.saved, task.saved_capacity);
  task.saved = nullptr;
  task.saved_capacity = 0;
}

std::byte* MapStack(size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  mprotect(memory, kGranule, PROT_NONE);
  return static_cast<std::byte*>(memory);
}

// Under such a limit, more stacks would take the room that the heap and malloc need.
bool IsAddressSpaceLimited() {
  return std::ranges::any_of(std::array{RLIMIT_AS, RLIMIT_DATA}, [](auto resource) {
    rlimit limit{};
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  });
}

std::byte* AlignDown(void* address) {
  return static_cast<std::byte*>(address) - reinterpret_cast<uintptr_t>(address) % kGranule;
}

// Untouched pages read as zero, and frames are never all zero for long.
[[clang::no_sanitize("address")]] bool WasReached(const std::byte* address) {
  Word bits = 0;
  for (size_t i = 0; i < 32; ++i) bits |= reinterpret_cast<const Word*>(address)[i];
  return bits != 0;
}

}  // namespace

bool ReserveSaved(Task& task, size_t words) {
  if (words <= task.saved_capacity) return true;
  FreeSaved(task);
  task.saved = AllocateWords(SlabCapacity(words));
  if (task.saved == nullptr) return false;
  task.saved_capacity = SlabCapacity(words);
  return true;
}

// The first stack shrinks until it fits; later ones are a luxury, and as large or not made.
bool StackPool::AddStack() {
  if (count_ == 1 && !refused_) refused_ = IsAddressSpaceLimited();
  if (count_ == kMaxStacks || refused_) return false;
  std::byte* base = MapStack(2 * half_size_);
  while (base == nullptr && count_ == 0 && half_size_ > kSmallestHalf) {
    half_size_ /= 2;
    base = MapStack(2 * half_size_);
  }
  refused_ = base == nullptr;
  if (refused_) return false;
  // Staggered origins fall in different sets of the TLB and the cache. A shallow task stays within
  // one page.
  const size_t stagger = count_ * 9 * 4096 + 2048 + (count_ * 5 % 24) * 64;
  stacks_[count_++] = {.origin = reinterpret_cast<Word*>(base + half_size_ + stagger),
                       .base = base};
  return true;
}

bool StackPool::IsCostlyToEvict(const SharedStack& shared) const {
  return shared.occupant != nullptr && UsedRange(*shared.occupant, shared).size() > kDeepWords;
}

bool StackPool::Assign(Task& task, const SharedStack* busy) {
  if (last_vacated_ < count_ && stacks_[last_vacated_].occupant == nullptr) {
    task.stack_index = last_vacated_;
    return true;
  }
  if (AddStack()) {
    task.stack_index = count_ - 1;
    return true;
  }
  // Taking stacks round-robin puts neighbours in the ready queue on different ones.
  for (size_t tries = 0; tries < 2 * count_; ++tries) {
    if (++rotation_ >= count_) rotation_ = 0;
    const SharedStack& candidate = stacks_[rotation_];
    if (&candidate == busy || (tries < count_ && IsCostlyToEvict(candidate))) continue;
    task.stack_index = rotation_;
    return true;
  }
  return false;
}

[[gnu::always_inline]] inline bool StackPool::Evict(SharedStack& home) {
  Task& task = *home.occupant;
  const std::span<const Word> used = UsedRange(task, home);
  if constexpr (kSanitized) Unpoison(used);
  std::span<const Word> packed;
  if (tasks.live() >= (task.state == Task::State::kParked ? kParkedCrowd : kRunnableCrowd)) {
    packed = patterns[task.stack_index].Pack(used);
  }
  task.packed = !packed.empty();
  const std::span<const Word> kept = task.packed ? packed : used;
  if (!ReserveSaved(task, kept.size())) {
    DropSaved(task);
    return false;
  }
  std::ranges::copy(kept, task.saved);
  return true;
}

bool StackPool::MoveIn(Task& task, SharedStack& home) {
  if (home.occupant != nullptr && !Evict(home)) return false;
  home.occupant = &task;
  const std::span<Word> used =
      task.started() ? UsedRange(task, home) : std::span(home.origin, task.slot_count);
  if constexpr (kSanitized) Unpoison(used);
  if (task.packed) {
    patterns[task.stack_index].Unpack(task.saved, used);
  } else {
    std::copy_n(task.saved, used.size(), used.begin());
  }
  if (task.packed || task.saved_capacity > kDeepWords) DropSaved(task);
  return true;
}

void StackPool::DropSaved(Task& task) {
  if (task.packed) patterns[task.stack_index].Forget(UsedRange(task, Of(task)).size());
  task.packed = false;
  FreeSaved(task);
}

void StackPool::Release(Task& task) {
  DropSaved(task);
  SharedStack& home = Of(task);
  if (home.occupant != &task) return;
  // Its last frames never return, so they never clear their own red zones.
  if constexpr (kSanitized) Unpoison({home.origin - kGranule / sizeof(Word), home.origin});
  home.occupant = nullptr;
  last_vacated_ = task.stack_index;
}

void StackPool::Trim() {
  for (SharedStack& shared : std::span(stacks_).first(count_)) {
    if (!std::exchange(shared.used_since_trim, false)) continue;
    const std::span<Word> used =
        shared.occupant ? UsedRange(*shared.occupant, shared) : std::span(shared.origin, 0);
    std::byte* const bottom = shared.base + kGranule;
    std::byte* const top = shared.base + 2 * half_size_;
    std::byte* const low = AlignDown(used.data()) - kKeptOnTrim;
    std::byte* const high = AlignDown(std::to_address(used.end())) + kKeptOnTrim;
    if (low > bottom && WasReached(low - 256)) madvise(bottom, low - bottom, MADV_DONTNEED);
    if (high + kGranule < top && WasReached(high)) madvise(high, top - high, MADV_DONTNEED);
  }
}

TaskWords StackPool::WordsOf(const Task& task) {
  std::span<const Word> all(task.saved, task.slot_count);
  const Word* origin = nullptr;
  if (task.started()) {
    const SharedStack& home = Of(task);
    origin = home.origin;
    all = UsedRange(task, home);
    if (task.packed) {
      static Word unpacked[kLongestPacked];
      patterns[task.stack_index].Unpack(task.saved, {unpacked, all.size()});
      all = {unpacked, all.size()};
    } else if (home.occupant != &task) {
      all = {task.saved, all.size()};
    }
    if constexpr (kSanitized) Unpoison(all);
  }
  return {all, all.last(task.slot_count), origin};
}

bool StackPool::Contains(const void* address) const {
  return std::ranges::any_of(std::span(stacks_).first(count_), [&](const SharedStack& shared) {
    return address >= shared.base && address < shared.base + 2 * half_size_;
  });
}

bool IsOnTaskStack(const void* address) { return stacks.Contains(address); }

}  // namespace fw::sched
