// The rules of FlowWing's operators on numbers. Constants are folded by them, and the interpreter
// and `dyn` run by them.

#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

namespace fw {

enum class Arithmetic : uint8_t {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kQuotient,
  kRemainder,
  kAnd,
  kOr,
  kXor,
  kShiftLeft,
  kShiftRight,
};

enum class Comparison : uint8_t { kEqual, kNotEqual, kLess, kLessEqual, kGreater, kGreaterEqual };

// Whether the true result of an operation on integers lies outside T. A shift drops bits instead.
template <class T>
constexpr bool Overflows(Arithmetic operation, T a, T b) {
  T result{};
  switch (operation) {
    case Arithmetic::kAdd: return __builtin_add_overflow(a, b, &result);
    case Arithmetic::kSubtract: return __builtin_sub_overflow(a, b, &result);
    case Arithmetic::kMultiply: return __builtin_mul_overflow(a, b, &result);
    case Arithmetic::kQuotient: return b == -1 && __builtin_sub_overflow(T{}, a, &result);
    default: return false;
  }
}

// Integers wrap. The divisor of kQuotient and kRemainder is not zero.
template <class T>
constexpr T Calculate(Arithmetic operation, T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    switch (operation) {
      case Arithmetic::kAdd: return a + b;
      case Arithmetic::kSubtract: return a - b;
      case Arithmetic::kMultiply: return a * b;
      default: return a / b;
    }
  } else {
    using Unsigned = unsigned _BitInt(8 * sizeof(T));
    const auto x = static_cast<Unsigned>(a);
    const auto y = static_cast<Unsigned>(b);
    constexpr Unsigned kShiftMask = 8 * sizeof(T) - 1;
    switch (operation) {
      case Arithmetic::kAdd: return static_cast<T>(x + y);
      case Arithmetic::kSubtract: return static_cast<T>(x - y);
      case Arithmetic::kMultiply: return static_cast<T>(x * y);
      case Arithmetic::kDivide:
      case Arithmetic::kQuotient: return b == -1 ? static_cast<T>(0 - x) : a / b;
      case Arithmetic::kRemainder: return b == -1 ? 0 : a % b;
      case Arithmetic::kAnd: return a & b;
      case Arithmetic::kOr: return a | b;
      case Arithmetic::kXor: return a ^ b;
      case Arithmetic::kShiftLeft: return static_cast<T>(x << (y & kShiftMask));
      case Arithmetic::kShiftRight: return a >> (y & kShiftMask);
    }
    __builtin_unreachable();
  }
}

template <class A, class B>
constexpr bool Holds(Comparison comparison, const A& a, const B& b) {
  switch (comparison) {
    case Comparison::kEqual: return a == b;
    case Comparison::kNotEqual: return a != b;
    case Comparison::kLess: return a < b;
    case Comparison::kLessEqual: return a <= b;
    case Comparison::kGreater: return a > b;
    case Comparison::kGreaterEqual: return a >= b;
  }
  __builtin_unreachable();
}

// The comparison that holds of (b, a) when this one holds of (a, b).
constexpr Comparison Mirrored(Comparison comparison) {
  switch (comparison) {
    case Comparison::kLess: return Comparison::kGreater;
    case Comparison::kLessEqual: return Comparison::kGreaterEqual;
    case Comparison::kGreater: return Comparison::kLess;
    case Comparison::kGreaterEqual: return Comparison::kLessEqual;
    default: return comparison;
  }
}

// Its opposite, unless an operand is NaN.
constexpr Comparison Negated(Comparison comparison) {
  switch (comparison) {
    case Comparison::kEqual: return Comparison::kNotEqual;
    case Comparison::kNotEqual: return Comparison::kEqual;
    case Comparison::kLess: return Comparison::kGreaterEqual;
    case Comparison::kLessEqual: return Comparison::kGreater;
    case Comparison::kGreater: return Comparison::kLessEqual;
    case Comparison::kGreaterEqual: return Comparison::kLess;
  }
  __builtin_unreachable();
}

// Integers wrap into narrower ones. Decimals truncate and saturate, and NaN gives 0.
template <class To, class From>
constexpr To ConvertNumber(From value) {
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    constexpr auto kLowest = static_cast<From>(std::numeric_limits<To>::min());
    if (value >= kLowest && value < -kLowest) [[likely]] {
      return static_cast<To>(value);
    }
    if (value < 0) return std::numeric_limits<To>::min();
    return value > 0 ? std::numeric_limits<To>::max() : 0;
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace fw
