// Jumping between native stacks.
//
// Invariant: a suspended context is its stack pointer. Everything needed to resume it, registers
// included, lies at or above that address.

#pragma once

#include <cstddef>
#include <span>

#include "runtime/sched/scheduler.h"

namespace fw::sched {

inline constexpr bool kSanitized = __has_feature(address_sanitizer);

// Prepares a context that runs `start`, which never returns, at the top of `native_stack`.
void* MakeContext(std::span<std::byte> native_stack, void (*start)());

// Suspends the caller into `*from`, and makes the call that suspended `to` return `wake`.
// `to_stack` is empty for the thread's own stack.
Wake SwitchContext(void** from, void* to, Wake wake,
                   std::span<std::byte> to_stack) asm("fw_sched_switch_context");

// Lets frames be copied or scanned whole under AddressSanitizer.
void Unpoison(std::span<const Word> words);

}  // namespace fw::sched
