// Appends instructions to one function, resolves its jumps, and hands out its slots.
//
// Invariant: slots are taken and given back in stack order, so a call's frame can start at the top.

#pragma once

#include <algorithm>
#include <utility>

#include "runtime/bytecode/program.h"
#include "runtime/codegen/codegen.h"

namespace fw::codegen {

using bytecode::Instruction;
using bytecode::Op;

class Assembler {
 public:
  class Label {
    friend class Assembler;
    int32_t position_ = -1;
    int32_t last_jump_ = -1;  // Jumps that wait for it form a list through their targets.
  };

  // Gives back, when it ends, the slots taken while it lived.
  class Temporaries {
   public:
    explicit Temporaries(Assembler& code) : code_(code), top_(code.top_) {}
    ~Temporaries() { code_.top_ = top_; }

   private:
    Assembler& code_;
    int32_t top_;
  };

  struct Code {
    // NOLINTNEXTLINE(google-explicit-constructor): most instructions need only their operation.
    Code(Op op, Kind kind = Kind::kRef, bool variant = false)
        : value(Instruction::Code(op, kind, variant)) {}
    uint16_t value;
  };

  Assembler(Function& function, const Options& options)
      : function_(function),
        polls_at_calls_(options.is_profiled),
        probes_outcalls_(options.probing == Probing::kDebugging) {}

  [[nodiscard]] int32_t here() const { return static_cast<int32_t>(function_.code.size()); }
  [[nodiscard]] int32_t top() const { return top_; }

  int32_t Take(int32_t count = 1) {
    function_.frame_size = std::max(function_.frame_size, top_ + count);
    return std::exchange(top_, top_ + count);
  }
  int32_t Take(const Type* type) { return Take(SlotCount(type)); }

  // How many closures have been deferred and not run, from the next instruction on.
  [[nodiscard]] int32_t deferred() const { return function_.DeferredAt(here()); }
  void SetDeferred(int32_t count) { function_.deferred.emplace_back(here(), count); }

  // The reference is good until the next instruction.
  Instruction& Emit(Span place, Code code, int32_t a = 0, int32_t b = 0, int32_t c = 0,
                    int32_t d = 0) {
    const Op op = Instruction{code.value}.op();
    const bool leaves = (op >= Op::kCall && op <= Op::kCallValue) || op == Op::kCallNative ||
                        op == Op::kReturn || op == Op::kReturnMany;
    if (polls_at_calls_ && leaves) Emit(place, Op::kPoll);
    if (probes_outcalls_ && IsOutcall(op)) Probe(place, ProbeKind::kOutcall);
    function_.places.push_back(place);
    return function_.code.emplace_back(
        Instruction{.code = code.value, .a = a, .b = b, .c = c, .d = d});
  }

  void Probe(Span place, ProbeKind kind) {
    Emit(place, Op::kProbe, static_cast<int32_t>(kind)).set_wide(site);
  }

  Instruction& Jump(Span place, Code code, Label& target, int32_t b = 0, int32_t c = 0,
                    int32_t d = 0) {
    const int32_t a = target.position_ >= 0 ? target.position_ - here()
                                            : std::exchange(target.last_jump_, here());
    return Emit(place, code, a, b, c, d);
  }

  void Bind(Label& label) {
    label.position_ = here();
    for (int32_t jump = label.last_jump_; jump >= 0;) {
      jump = std::exchange(function_.code[jump].a, here() - jump);
    }
  }

  const Site* site = nullptr;  // That the next instruction is part of, if there are probes.

 private:
  static bool IsOutcall(Op op) {
    return op == Op::kCallNative || op == Op::kCallForeign || op == Op::kPrint ||
           op == Op::kInterpolate || op == Op::kDefer || op == Op::kRunDeferred;
  }

  Function& function_;
  bool polls_at_calls_;
  bool probes_outcalls_;
  int32_t top_ = 0;
};

}  // namespace fw::codegen
