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
  const Type* type = nullptr;  // Of a variable, a field or a case, or a built-in function's result.
  std::string_view heading;    // Of a function: what follows its name. Of a type: all of it.
  std::string_view owner;      // Of a member: its class or record, or "list", "map" or "str".
};

// The owners of the methods that the language gives to its own types.
inline constexpr std::string_view kListOwner = "list";
inline constexpr std::string_view kMapOwner = "map";
inline constexpr std::string_view kTextOwner = "str";

// These need no checking, so they have no `type`.
Candidate FromSyntax(Candidate::Kind kind, const syntax::FunDecl& declaration,
                     const Source& source);
Candidate FromSyntax(const syntax::CaseDecl& declaration, std::string_view variant,
                     const Source& source);
// All of a `type`, and a class up to its members.
std::string_view HeadingOf(const syntax::Stmt& declaration, const Source& source);

// Of two with one name, the first hides or overloads the other. A class has been laid out.
std::vector<Candidate> Candidates(const Among& among, const Declarations& declarations);

}  // namespace fw::sema
