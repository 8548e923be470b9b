// The common subset of RE2's syntax, as steps for a Shortcut to follow.
//
// Invariant: a step leads only to later steps, and the last is kDone.

#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace fw::stdlib {

// What a class says of one byte. It is unsure of part of a character that is not ASCII.
enum class Verdict : uint8_t { kNo, kYes, kUnsure };
using ByteClass = std::array<Verdict, 256>;

struct RegexStep {
  enum class Kind : uint8_t {
    kByte,     // Takes the byte `operand`.
    kRun,      // Takes as many as it may of the class `operand`.
    kLazyRun,  // The same, but as few.
    kMark,     // Notes the position as the edge `operand` of a group.
    kFork,     // Goes on, or failing that goes `operand` steps ahead.
    kJump,     // Goes `operand` steps ahead.
    kAtStart,
    kAtEnd,
    kAtWordEdge,
    kDone,
  };

  Kind kind;
  int32_t operand = 0;
  int32_t least = 1;
  int32_t most = 1;
  bool takes_all = false;  // No shorter run is worth a try.
};

struct RegexSteps {
  static constexpr int kMostGroups = 15;

  // `pattern` is one that RE2 accepts. There are no steps if it is long, or has flags, repeated
  // groups, named classes or anything but ASCII.
  static RegexSteps Of(std::string_view pattern);

  std::vector<RegexStep> steps;
  std::vector<ByteClass> classes;
};

constexpr bool IsWordByte(char c) {
  return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c == '_';
}

}  // namespace fw::stdlib
