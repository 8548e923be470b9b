// What the checker records for tools, if it is asked to: each name in users' files, where it was
// looked for and what was found, and the type of what the prompt shows. It is plain data, and lasts
// as long as the units that it points into.

#pragma once

#include <bit>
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

// The target of a `bring`, or the name before a `::`.
struct InBring {
  const Unit* brought;  // Null if there is none.
};

// What follows a variant's name, or a `case`.
struct CasesOf {
  const Type* variant = nullptr;
  const Generic* generic = nullptr;  // In its place, while the variant's types are unknown.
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

struct Place {
  const Source* source = nullptr;
  Span span;
};

struct Index {
  [[nodiscard]] bool Wants(std::string_view name) const {
    return only_name.empty() || name == only_name;
  }

  std::string_view only_name;  // Empty to record every name.
  // A name in a generic has one for each instantiation, and they may differ in meaning.
  std::vector<Reference> references;
  // Declarations that work together only while they have one name, as a method and its override do.
  std::vector<std::pair<Place, Place>> namesakes;
  // The first literal with a field of an unnamed record stands for that field's declaration.
  std::unordered_map<const Field*, Place> unnamed_fields;
  // From each file to those that bring it.
  std::unordered_multimap<const Source*, const Source*> bringers;
  std::unordered_map<const syntax::Expr*, const typed::Expr*> values;
};

// Empty unless `part` points into the source.
inline Span SpanOf(std::string_view part, const Source& source) {
  const uintptr_t begin =
      std::bit_cast<uintptr_t>(part.data()) - std::bit_cast<uintptr_t>(source.text().data());
  if (begin >= source.text().size()) return {};
  return {static_cast<uint32_t>(begin), static_cast<uint32_t>(begin + part.size())};
}

}  // namespace fw::sema
