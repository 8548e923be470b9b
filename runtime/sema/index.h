// What the checker records for tools, if it is asked to: each name in users' files, where it was
// looked for and what was found, and each expression's type. It is plain data, and lasts as long as
// the units that it points into.

#pragma once

#include <variant>
#include <vector>

#include "runtime/sema/symbols.h"

namespace fw::sema {

// The names that code at `offset` can use bare.
struct InScope {
  const Unit* unit;
  const Scope* scope;
  const Type* self;  // Null outside a class.
  uint32_t offset;
};

// The target of a `bring`.
struct InBring {
  const Unit* brought;  // Null if there is none.
};

// What follows a variant's name, or a `case`.
struct CasesOf {
  const Type* variant;
};

// Where a name is looked for. A module is null if it was not brought; a type stands for its
// members.
using Among = std::variant<InScope, const ModuleScope*, const Type*, InBring, CasesOf>;

// A use of a name, or its declaration.
struct Reference {
  const Source* source;
  Span span;
  Among among;
  const Source* declared_in = nullptr;  // Null if it is unknown or built in.
  Span declaration;
};

struct Index {
  std::vector<Reference> references;
  std::unordered_map<const syntax::Expr*, const typed::Expr*> values;
};

}  // namespace fw::sema
