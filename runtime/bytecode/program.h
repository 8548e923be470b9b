// Compiled functions and what their instructions point to.
//
// Invariant: nothing here moves once it is made, so instructions and machine code hold addresses.

#pragma once

#include <deque>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/base/arena.h"
#include "runtime/base/source.h"
#include "runtime/bytecode/instruction.h"
#include "runtime/object/closure.h"

namespace fw {

struct Native;

// A call's frame starts at its first argument. Just below are the call and the function.
inline constexpr int kFrameHeader = 2;

// A file-level variable that functions use.
struct Global {
  Slot value[2] = {};
  std::string_view name;
  Kind kind = Kind::kI32;
  bool is_assigned = false;
  bool is_address_taken = false;
  bool is_declared = false;  // Its declaration has run.
};

// A function's start or a loop's, where running often leads to compiled code.
struct HotSpot {
  static constexpr int32_t kReturned = -1;  // With the results in the frame's first slots.
  static constexpr int32_t kFailed = -2;

  int32_t countdown = 0;
  int32_t (*code)(Slot* frame) = nullptr;  // Gives the instruction to go on from, or one of those.
  uint32_t end = 0;                        // Of a loop: the instruction after it.
  HotSpot* outer = nullptr;                // The loop around it.
  uint32_t start = 0;
};

struct Function {
  // An inout parameter is an address, and a closure's last parameter is the closure.
  [[nodiscard]] std::vector<Kind> ParameterKinds() const;

  std::string_view name;  // Empty for one that call stacks leave out.
  const Source* source = nullptr;
  const Type* type = nullptr;
  const Native* native = nullptr;
  bool is_closure = false;
  int32_t frame_size = 0;
  std::vector<bytecode::Instruction> code;
  std::vector<Span> places;  // Of each instruction.

  ClosureShape shape{};
  Closure value{};  // The function as a value, if it captures nothing.

  const void* machine_code = nullptr;  // What compiled callers call.
};

// A call whose target is found when it runs, and the targets that it has had.
struct CallProfile {
  static constexpr int kMaxTargets = 4;

  void Note(Function* target) {
    for (Function*& known : targets) {
      if (known == nullptr) known = target;
      if (known == target) return;
    }
  }

  const Type* signature;
  Function* targets[kMaxTargets] = {};
};

struct TypePair {
  const Type* to;
  const Type* from;
};

struct Program {
  std::deque<Function> functions;
  std::deque<Global> globals;
  std::vector<Slot> constants;  // The strings that instructions hold, as roots.
  Arena arena;
};

// Of a value in a frame, or an inout parameter's address.
Kind KindOfParameter(const Parameter& parameter);
int32_t ParameterSlots(const Type* signature);
int32_t ResultSlots(const Type* signature);

// The signature of what a call or a spawn calls.
const Type* SignatureOf(const bytecode::Instruction& call);

}  // namespace fw
