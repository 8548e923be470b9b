// All the names that could stand at a place. Completion, hover and "did you mean" choose from them.

#pragma once

#include "runtime/sema/index.h"

namespace fw::sema {

struct Candidate {
  enum class Kind : uint8_t {
    kVariable,
    kConstant,
    kField,
    kFunction,
    kMethod,
    kType,
    kModule,
    kCase
  };

  Kind kind;
  std::string_view name;
  const Source* source = nullptr;  // Where it is declared. Null if it is built in.
  Span span;
  const Type* type = nullptr;  // Of a variable, a field or a case.
  std::string_view heading;    // Of a function: what follows its name. Of a type: all of it.
};

// Of two with one name, the first hides or overloads the other. A class has been laid out.
std::vector<Candidate> Candidates(const Among& among, const Declarations& declarations);

}  // namespace fw::sema
