#include "runtime/sched/context.h"

#include <sanitizer/asan_interface.h>

#include <memory>

#if defined(__x86_64__) && !__has_feature(address_sanitizer)

// Boost.Context is entered by a call and left by a jump, so the processor mispredicts every return
// after it. This leaves by `ret`: between tasks that wait in the same place, none is mispredicted.
asm(R"(
  .pushsection .text
  .p2align 4
  .globl fw_sched_switch_context
  .type fw_sched_switch_context, @function
fw_sched_switch_context:
  .irp register, rbp, rbx, r12, r13, r14, r15
  push %\register
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp register, r15, r14, r13, r12, rbx, rbp
  pop %\register
  .endr
  mov %edx, %eax
  ret
  .size fw_sched_switch_context, . - fw_sched_switch_context
  .popsection
)");

void* fw::sched::MakeContext(std::span<std::byte> native_stack, void (*start)()) {
  struct Frame {
    Word registers[6] = {};
    void (*resume_at)();
    Word no_caller = 0;  // Ends a backtrace, and aligns the stack as a call would.
  };
  return new (std::to_address(native_stack.end()) - sizeof(Frame)) Frame{.resume_at = start};
}

#else

#include <boost/context/detail/fcontext.hpp>

namespace fw::sched {
namespace {

using boost::context::detail::transfer_t;

// Read by the side that is jumped to.
struct {
  void (*start)();
  Wake wake;
} constinit message = {};

#if __has_feature(address_sanitizer)
constinit const void* thread_stack = nullptr;
constinit size_t thread_stack_size = 0;

void AnnounceSwitch(std::span<std::byte> to) {
  if (to.empty()) return __sanitizer_start_switch_fiber(nullptr, thread_stack, thread_stack_size);
  __sanitizer_start_switch_fiber(nullptr, to.data(), to.size());
}

void ConfirmSwitch() {
  const bool first = thread_stack == nullptr;  // The first switch leaves the thread's own stack.
  __sanitizer_finish_switch_fiber(nullptr, first ? &thread_stack : nullptr,
                                  first ? &thread_stack_size : nullptr);
}
#else
void AnnounceSwitch(std::span<std::byte>) {}
void ConfirmSwitch() {}
#endif

void Arrive(transfer_t transfer) {
  ConfirmSwitch();
  *static_cast<void**>(transfer.data) = transfer.fctx;
}

}  // namespace

void* MakeContext(std::span<std::byte> native_stack, void (*start)()) {
  message.start = start;
  return boost::context::detail::make_fcontext(std::to_address(native_stack.end()),
                                               native_stack.size(), [](transfer_t transfer) {
                                                 Arrive(transfer);
                                                 message.start();
                                               });
}

Wake SwitchContext(void** from, void* to, Wake wake, std::span<std::byte> to_stack) {
  message.wake = wake;
  AnnounceSwitch(to_stack);
  Arrive(boost::context::detail::jump_fcontext(to, from));
  return message.wake;
}

}  // namespace fw::sched

#endif

void fw::sched::Unpoison(std::span<const Word> words) {
  ASAN_UNPOISON_MEMORY_REGION(words.data(), words.size_bytes());
}
