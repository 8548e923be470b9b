// What machine code calls. None of these throws.

#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "runtime/jit/ir.h"
#include "runtime/object/context.h"
#include "runtime/object/map.h"
#include "runtime/vm/slow_paths.h"

// Machine code reaches into classes that have bases, which clang lays out as C would.
#pragma clang diagnostic ignored "-Winvalid-offsetof"

namespace fw::jit {

// Values go between compiled functions in registers, counted apart for integers and decimals, and
// the rest through `state.overflow`. Results go back the same way.
struct Passing {
  static constexpr int kRegisters = 8;
  static constexpr int kMaxValues = 256;

  // Where the next value of `rep` goes: below kRegisters, which register of its class; or else,
  // less kRegisters, where in `overflow`.
  int Next(Rep rep) {
    int& used = IsFloat(rep) ? floats : integers;
    return used < kRegisters ? used++ : kRegisters + others++;
  }

  int integers = 0;
  int floats = 0;
  int others = 0;
};

inline constexpr int kMaxLentText = 255;

// All of this package's process-wide state.
struct State {
  Slot overflow[Passing::kMaxValues];  // The callee takes them out before anything else can run.
  char lent_texts[Passing::kRegisters][kMaxLentText + 1];
};
inline constinit State state{};

inline bool CanPass(const Type* signature) {
  return ParameterSlots(signature) < Passing::kMaxValues &&
         ResultSlots(signature) < Passing::kMaxValues;
}

// One for each slot.
Few<Rep, 8> ParameterReps(const Function& function);
Few<Rep, 8> ResultReps(const Type* signature);

// The passing registers, as saved by the stub that enters the interpreter.
struct SavedRegisters {
  std::array<Slot, Passing::kRegisters> integers;
  std::array<Slot, Passing::kRegisters> floats;
};
Status CallInterpreted(Function* function, SavedRegisters* registers) noexcept;

// Raises the site's failure, then adds it and its inlined callers to the call stack.
void FailAt(const Site* site, int64_t left, int64_t right) noexcept;
void FailWithStackOverflow() noexcept;
vm::Flow HandleInterrupts() noexcept;

struct CellRequest {
  const gc::Layout* layout;
  size_t bytes;
};

// Calls `kFunction`, but gives null after raising a fault if that throws.
template <auto kFunction, class... Arguments>
void* NullOnFailure(Arguments... arguments) noexcept try {
  return std::invoke(kFunction, arguments...);
} catch (...) {
  vm::RaiseException(Context::Current());
  return nullptr;
}

void* AllocateCell(const CellRequest* request) noexcept;

template <Kind K>
Slot* FindInMap(AnyMap* map, Slot key) noexcept {
  return map->Find<K>(key);
}

template <class T>
int64_t Saturate(Slot decimal) noexcept {
  return ConvertNumber<T>(std::bit_cast<double>(decimal));
}

// A short string, with a zero after it, for C to read until the next call that takes a string at
// the same `position`.
const char* LendText(Str text, int32_t position) noexcept;

int32_t CompareStrings(Str a, Str b) noexcept;
int32_t StringsAreEqual(Str a, Str b) noexcept;

}  // namespace fw::jit
