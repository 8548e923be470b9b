// A script's values as a debugger shows them: a line of text each, and parts that can be opened.
//
// Invariant: no script runs, and the work does not grow with the size of what is left unshown.

#pragma once

#include <string>
#include <vector>

#include "runtime/object/type.h"

namespace fw::cmd::debug {

struct Value {
  // The one in a slot, a field or an element.
  static Value At(const Type* type, const void* place);

  // What it is at run time, where its type is a dyn, an optional, a variant or a class.
  [[nodiscard]] Value Exact() const;
  [[nodiscard]] std::span<const Slot> slots() const {
    return {bits, static_cast<size_t>(SlotCount(type))};
  }

  const Type* type;
  Slot bits[2] = {};  // As in a frame.
};

struct Part {
  std::string name;
  std::string selector;  // What selects it in an expression, as ".x" does. Empty if nothing does.
  Value value;
};

std::string Summary(const Value& value);

// Lists, arrays and maps have parts by index, and may have very many.
bool IsIndexed(const Value& value);
size_t CountParts(const Value& value);
// Fields, elements, entries or a closure's captures. It may collect.
std::vector<Part> PartsOf(const Value& value, size_t first, size_t count);

}  // namespace fw::cmd::debug
