// What names stand for, and the scopes that hold them.

#pragma once

#include <map>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "runtime/base/diagnostics.h"
#include "runtime/object/native.h"
#include "runtime/sema/tree.h"
#include "runtime/syntax/tree.h"

namespace fw::sema {

struct Class;
struct Unit;
class Scope;

// `print`, `println`, or a conversion to `result`.
struct Builtin {
  std::string_view name;
  const Type* result;
};

// A function or a method, with what a call needs that its type does not tell.
struct Callable {
  const syntax::FunDecl* syntax;
  Unit* unit;
  Scope* scope;
  Class* owner = nullptr;
  typed::Function* function = nullptr;
  std::span<const typed::Expr*> defaults;         // By written parameter; null where there is none.
  std::span<typed::Function*> default_functions;  // Likewise, for those that are not literals.
  Callable* next_overload = nullptr;
  bool is_generic = false;  // Checked only once it is called.
  bool is_checked = false;
  bool has_error = false;  // It is generic, and does not work on its types.
};

struct Record {
  enum class State : uint8_t { kDeclared, kLayingOut, kLaidOut };

  const syntax::TypeDecl* syntax;
  Scope* scope;
  Type* type;
  const Source* source;
  State state = State::kDeclared;
};

struct ClassField {
  Class* owner;
  const Field* field;  // It has no offset until its class is laid out.
  bool is_const;
  Callable* will_get = nullptr;  // Its observers: see stdlib/README.md.
  Callable* will_set = nullptr;
};

struct Symbol {
  // A bare Type is a name for one, such as T in the methods of lists.
  using Meaning = std::variant<typed::Variable*, Callable*, Record*, Class*, ClassField*,
                               const Builtin*, const Type*>;

  template <class T>
  [[nodiscard]] T* As() const {
    const auto* found = std::get_if<T*>(&meaning);
    return found != nullptr ? *found : nullptr;
  }

  std::string_view name;
  Meaning meaning;
  const Source* source = nullptr;  // Where it is declared.
  Span span;
};

class Scope {
 public:
  explicit Scope(Scope* parent) : parent_(parent) {}

  [[nodiscard]] Scope* parent() const { return parent_; }
  [[nodiscard]] const std::vector<const Symbol*>& symbols() const { return symbols_; }

  [[nodiscard]] const Symbol* FindHere(std::string_view name) const;
  [[nodiscard]] const Symbol* Find(std::string_view name) const;
  // The name is not yet in this scope.
  void Add(const Symbol* symbol);
  void AddOrReplace(const Symbol* symbol);

 private:
  Scope* parent_;
  std::vector<const Symbol*> symbols_;
  std::unique_ptr<std::unordered_map<std::string_view, const Symbol*>> index_;  // For large ones.
};

struct Class : typed::Class {
  enum class State : uint8_t { kDeclared, kHasMethods, kLayingOut, kLaidOut };

  const syntax::ClassDecl* syntax;
  Scope scope;  // Its own fields and types.
  Unit* unit;
  Class* parent = nullptr;
  std::unordered_map<std::string_view, Callable*> own_methods;
  State state = State::kDeclared;
};

// A module's name is apart from all others, so a variable may share it.
struct ModuleScope {
  const Scope* scope;
  const Unit* unit;
};

// One file. Whoever loads it fills in all up to its `tree`, and the checker the rest.
struct Unit {
  // Unless the parser has already given up on that place.
  template <class... A>
  void Report(Span span, const Diag<A...>& diag, const std::type_identity_t<A>&... arguments) {
    if (!WasSkipped(span)) diagnostics.Report(source, span, diag, arguments...);
  }
  [[nodiscard]] bool WasSkipped(Span span) const;
  // Whether an earlier error explains why `name` is unknown.
  [[nodiscard]] bool MayLack(std::string_view name) const;

  Source source;
  Scope scope;
  Module natives;
  syntax::File tree;
  Diagnostics diagnostics;

  std::unique_ptr<Scope> module_scope;
  std::string_view module_name;
  std::map<std::string_view, ModuleScope> modules;
  // File-level constants by name, for the sizes in types that are resolved before any statement.
  std::unordered_map<std::string_view, const syntax::Expr*> constants;
  const typed::Function* top_level = nullptr;
  std::vector<const typed::Class*> classes;
  bool may_lack_names = false;  // Something that it brings is broken.
};

// Gives the checker other files, which it never reads itself.
class Importer {
 public:
  // The checked file that `bring` names. If there is none to use, it reports why in `importer`, and
  // gives null.
  virtual const Unit* Import(const syntax::Bring& bring, Unit& importer) = 0;
  // The module with the methods of lists and maps. It is only parsed: each use is checked apart.
  virtual Unit& Collections() = 0;

 protected:
  ~Importer() = default;
};

// Where the members of each type are declared.
struct Declarations {
  [[nodiscard]] Class* ClassOf(const Type* type) const;

  Importer& importer;
  std::unordered_map<const Type*, Class*> classes;
  std::unordered_map<const Type*, Record*> records;
};

}  // namespace fw::sema
