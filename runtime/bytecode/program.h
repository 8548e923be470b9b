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
#include "runtime/object/c_linkage.h"
#include "runtime/object/closure.h"
#include "runtime/object/fault.h"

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
  bool is_standard = false;  // It belongs to a standard module.
  bool is_declared = false;  // Its declaration has run.
};

// The counter at the start of a function or a loop, and its compiled code once it is hot.
struct HotSpot {
  static constexpr int32_t kReturned = -1;  // With the results in the frame's first slots.
  static constexpr int32_t kFailed = -2;
  static constexpr int32_t kGuardFailed = -3;  // Nothing ran: a dyn had another tag on entry.

  [[nodiscard]] bool is_loop() const { return end > 0; }

  int32_t countdown = 0;
  uint32_t runs = 0;                       // In the interpreter.
  int32_t (*code)(Slot* frame) = nullptr;  // Gives the instruction to go on from, or one of those.
  int32_t start = 0;
  int32_t end = 0;          // Of a loop: the instruction after it.
  int32_t outer_slots = 0;  // Those from here up are not carried between iterations.
  bool has_failed_guard = false;
  size_t scrubbed_at_cycle = SIZE_MAX;  // The count of major cycles when its stack was last zeroed.
};

// The C function behind a `decl`.
struct ForeignFunction {
  virtual ~ForeignFunction() = default;
  virtual Result<> Call(const Slot* arguments, Slot* results) = 0;

  void* address = nullptr;  // In a module's own library, it is found by the first call.
};

struct Function {
  // An inout parameter is an address, and a closure's last parameter is the closure.
  [[nodiscard]] std::vector<Kind> ParameterKinds() const;
  // How many closures a call has deferred, and must run, if it fails at `instruction`.
  [[nodiscard]] int32_t DeferredAt(uint32_t instruction) const;

  std::string_view name;  // Empty for one that call stacks leave out.
  const Source* source = nullptr;
  const Type* type = nullptr;
  const Native* native = nullptr;
  CLinkage linkage;
  ForeignFunction* foreign = nullptr;  // Set when a `decl` is linked.
  bool is_closure = false;
  bool is_method = false;  // So its first parameter is never null.
  int32_t frame_size = 0;
  std::vector<bytecode::Instruction> code;
  std::vector<Span> places;                            // Of each instruction.
  std::vector<std::pair<uint32_t, int32_t>> deferred;  // That count, from each instruction on.

  ClosureShape shape{};
  Closure value{};  // The function as a value, if it captures nothing.

  intptr_t machine_code = 0;  // What compiled callers call, counted from the stub that interprets.
};

// The first few targets of an indirect call, from which the JIT builds an inline cache.
struct CallProfile {
  // The header of the receiver or the closure, which decides the function.
  struct Target {
    const gc::Layout* header;
    Function* function;
  };

  void Note(Target target) {
    for (Target& known : targets) {
      if (known.header == nullptr) known = target;
      if (known.header == target.header) return;
    }
  }

  const Type* signature;
  Target targets[5] = {};
};

struct TypePair {
  const Type* to;
  const Type* from;
  const Function* passed_to = nullptr;  // The function that the copy is about to be passed to.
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

// Stands for the field in alias analysis: two accesses to one field have the same.
int32_t NameHash(const Field& field);

// The signature of what a call or a spawn calls.
const Type* SignatureOf(const bytecode::Instruction& call);

}  // namespace fw
