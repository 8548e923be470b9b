// What names stand for, and the scopes that hold them.

#pragma once

#include <functional>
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
struct Generic;
struct Instantiation;
struct Unit;
class Linter;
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
  Generic* generic = nullptr;  // If it has type parameters. Its function then has no type.
  Instantiation* instantiation = nullptr;  // If its body is checked only once it is used.
  bool is_checked = false;
};

// What a `type` declares: a record, a variant, or another name for a type.
struct Definition {
  enum class State : uint8_t { kDeclared, kInProgress, kDone };

  const syntax::TypeDecl* syntax;
  Unit* unit;
  Scope* scope;
  Type* own = nullptr;             // Null for an alias.
  const Type* target = nullptr;    // Of an alias, once it is resolved.
  State state = State::kDeclared;  // Of resolving an alias, or laying out the others.
};

// Every Declared that the checker makes is one of these.
struct DeclaredField : Declared {
  const syntax::FieldDecl* syntax;
  const Definition* owner;
  Definition::State state = Definition::State::kDeclared;  // Of checking its default.
  const typed::Expr* default_value = nullptr;
};

struct ClassField {
  Class* owner;
  const Field* field;  // It has no offset until its class is laid out.
  bool is_const;
  Callable* will_get = nullptr;  // Its observers: see stdlib/README.md.
  Callable* will_set = nullptr;
};

struct Symbol {
  // A bare Type is what a type parameter stands for. A Generic is a class or a `type`.
  using Meaning = std::variant<typed::Variable*, Callable*, Definition*, Class*, ClassField*,
                               const Builtin*, const Type*, Generic*>;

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
  explicit Scope(Scope* parent, Instantiation* own = nullptr)
      : parent_(parent),
        instantiation_(own != nullptr || parent == nullptr ? own : parent->instantiation_) {}

  [[nodiscard]] Scope* parent() const { return parent_; }
  // Null outside any generic.
  [[nodiscard]] Instantiation* instantiation() const { return instantiation_; }
  [[nodiscard]] const std::vector<const Symbol*>& symbols() const { return symbols_; }

  [[nodiscard]] const Symbol* FindHere(std::string_view name) const;
  [[nodiscard]] const Symbol* Find(std::string_view name) const;
  // The name is not yet in this scope.
  void Add(const Symbol* symbol);
  void AddOrReplace(const Symbol* symbol);

 private:
  Scope* parent_;
  Instantiation* instantiation_;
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
  bool is_lazy = false;  // It instantiates a generic, so its members are declared on first use.
  bool is_used = false;
  bool has_resolved_parent = false;
};

// A function, a class or a `type` that has type parameters.
struct Generic {
  const syntax::Stmt* syntax;
  syntax::Identifier name;
  syntax::TypeParameters parameters;
  Unit* unit;
  Scope* scope;
  Class* owner = nullptr;                 // Of a method.
  std::vector<const Type*> placeholders;  // They stand for the parameters while those are inferred.
  std::map<const syntax::TypeName*, const Type*> patterns;  // Types in it, with the placeholders.
  std::map<std::vector<const Type*>, Instantiation*> instantiations;
};

// A generic with types for its parameters, or one method of such a class. It keeps its errors, and
// they are reported for each file that uses it, directly or through other instantiations.
struct Instantiation {
  struct Use {
    Instantiation* used;
    const Source* source;
    Span span;
  };

  std::string name;  // As in "largest<Point>".
  const Generic* generic = nullptr;
  std::vector<const Type*> arguments;
  int depth = 0;  // How many instantiations led to it.
  // Its types are all unknown. That finds misspelt names, even if the generic is never used.
  bool is_trial = false;
  Symbol::Meaning meaning;
  Diagnostics diagnostics;
  std::vector<Use> uses;
  std::vector<const typed::Class*> classes;  // Those that are in no program yet.
};

// A module's name is apart from all others, so a variable may share it.
struct ModuleScope {
  const Scope* scope;
  const Unit* unit;
};

// Every typed::Probe is one of these.
struct Probe : typed::Probe {
  const Unit* unit;
  const Scope* scope;
  Class* in_class;
  const typed::Variable* self;
};

// Code that a debugger runs at a probe. It is checked as a function of `locals`. That returns the
// values of its last expression, and then those of the locals that are `assigned`.
struct Insertion {
  const Probe* probe;
  std::vector<const typed::Variable*> locals;
  bool is_condition = false;
  std::vector<size_t> assigned;  // The checker fills it in.
};

// One file. Whoever loads it fills in the first group of fields, and the checker the rest.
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
  bool is_brought = false;
  Insertion* insertion = nullptr;  // If it is one, in place of a file.
  Linter* linter = nullptr;        // Null unless warnings are wanted.
  // For a tool that needs only some of the functions checked, and runs none. It gets each one's
  // span.
  std::function<bool(Span)> skips_function;

  std::unique_ptr<Scope> module_scope;
  std::string_view module_name;
  const syntax::ModuleDecl* module_heading = nullptr;
  std::map<std::string_view, ModuleScope> modules;
  // File-level constants by name, for the sizes in types that are resolved before any statement.
  std::unordered_map<std::string_view, const syntax::Expr*> constants;
  const typed::Function* top_level = nullptr;
  std::vector<const typed::Class*> classes;
  std::vector<Instantiation::Use> uses;
  bool may_lack_names = false;  // Something that it brings is broken.
};

// Whether a module keeps such a name to itself.
inline bool IsPrivateName(std::string_view name) {
  return name.starts_with('_') && !name.starts_with("__");
}

// The module that holds the methods of lists and maps. Scripts cannot bring it.
inline constexpr std::string_view kBuiltinModule = "builtin";
// The module that runs functions in other processes.
inline constexpr std::string_view kParallelModule = "parallel";
// The module whose functions are the methods of strings.
inline constexpr std::string_view kTextModule = "text";

// Whether a function of that module is one: it is public, and takes a string first.
bool IsTextMethod(const Callable& function);

// Gives the checker other files, which it never reads itself.
class Importer {
 public:
  // The checked file that `bring` names. If there is none to use, it reports why in `importer`, and
  // gives null.
  virtual const Unit* Import(const syntax::Bring& bring, Unit& importer) = 0;
  // A standard module that the language itself relies on, whatever the script brings.
  virtual const Unit& Standard(std::string_view name) = 0;

 protected:
  ~Importer() = default;
};

// Where the members of each type are declared.
struct Declarations {
  [[nodiscard]] Class* ClassOf(const Type* type) const;
  [[nodiscard]] Instantiation* InstantiationOf(const Type* type) const;

  Importer& importer;
  std::unordered_map<const Type*, Class*> classes;
  std::unordered_map<const Type*, Definition*> records;
  std::unordered_map<const Type*, Instantiation*> instantiations;
};

}  // namespace fw::sema
