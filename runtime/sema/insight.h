// What the checker knows about a place in a file, for editors and the prompt.
//
// Invariant: all of it points into its Analyzer, and lasts as long.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/source.h"
#include "runtime/object/type.h"

namespace fw::sema {

// Something that a name could stand for.
struct Candidate {
  enum class Kind : uint8_t { kVariable, kConstant, kField, kFunction, kMethod, kType, kModule };

  // As it would be declared, without a body or a value.
  [[nodiscard]] std::string Declaration() const;
  // The text of the `/;` lines just above its declaration.
  [[nodiscard]] std::string Comment() const;

  Kind kind;
  std::string_view name;
  const Source* source = nullptr;  // Where it is declared. Null if it is built in.
  Span span;
  const Type* type = nullptr;  // Of a variable or a field.
  std::string_view heading;    // Of a function: what follows its name. Of a type: all of it.
};

struct Insight {
  Span span;  // Of the name.
  // All that could be written there. Of two with one name, the first hides or overloads the other.
  std::vector<Candidate> candidates;
};

}  // namespace fw::sema
