// All that the builder, the passes and the allocator know of a machine. A back end fills it in.

#pragma once

#include <cstdint>
#include <span>

namespace fw::jit {

struct Inst;

// Registers are given by their numbers, which are below 32.
struct RegisterClass {
  std::span<const uint8_t> usable;   // In the order to try them.
  std::span<const uint8_t> passing;  // Passing::kRegisters of them, for arguments and results.
  uint32_t callee_saved;             // By C, as a mask. Compiled functions save none.
  int c_arguments;                   // How many C takes in registers. No more than `passing` has.
};

struct TargetInfo {
  RegisterClass integers;
  RegisterClass floats;
  bool is_two_address;   // An instruction overwrites its first input.
  int max_index_shift;   // Of a scaled index in an address.
  int64_t vector_bytes;  // 0 if loops are not to be vectorised.
  int vector_registers;
  int vector_streams;                         // How many arrays a kernel can address.
  bool (*has_vector_form)(const Inst* inst);  // Of a pure instruction.
};

}  // namespace fw::jit
