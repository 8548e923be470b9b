// A file as it was written.
//
// Invariant: no tree is deeper than kMaxDepth, so any pass may recurse over it.

#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "runtime/base/node.h"
#include "runtime/syntax/token.h"

namespace fw::syntax {

inline constexpr int kMaxDepth = 2500;

struct Identifier {
  std::string_view text;  // Empty where an optional one is left out.
  Span span;
};

// `name` or `module::name`.
struct Path {
  Identifier module;
  Identifier name;
};

struct TypeName : Node<struct PrimitiveType, struct NamedType, struct ArrayType, struct ListType,
                       struct MapType, struct FunctionType, struct OptionalType> {
  Span span;
};

struct Expr : Node<struct IntegerLiteral, struct DecimalLiteral, struct CharLiteral,
                   struct StringLiteral, struct BoolLiteral, struct NullLiteral, struct Name,
                   struct Super, struct Parenthesized, struct Unary, struct Binary, struct Ternary,
                   struct Call, struct Index, struct Member, struct New, struct BracketLiteral,
                   struct Fill, struct MapLiteral, struct RecordLiteral, struct ClosureLiteral,
                   struct Assignment, struct Interpolation, struct TypeTest, struct Fallback> {
  Span span;
};

struct Stmt : Node<struct Block, struct VarDecl, struct ExprStmt, struct If, struct While,
                   struct For, struct ForIn, struct Switch, struct Break, struct Continue,
                   struct Return, struct Spawn, struct Defer, struct Show, struct FunDecl,
                   struct TypeDecl, struct ClassDecl, struct Bring, struct ModuleDecl> {
  Span span;
};

using Exprs = std::span<const Expr*>;
using Stmts = std::span<const Stmt*>;
using TypeNames = std::span<const TypeName*>;

struct TypeParameter {
  Identifier name;
  const TypeName* default_type = nullptr;
};
using TypeParameters = std::span<TypeParameter>;

// A variable or a field. Without a type it is dyn, or inferred.
struct Binding {
  Identifier name;
  const TypeName* type = nullptr;
};

struct Parameter : Binding {
  bool is_inout = false;
  bool is_const = false;
  const Expr* default_value = nullptr;
};

struct Signature {
  std::span<Parameter> parameters;
  std::span<const TypeName*> results;  // Empty without an arrow.
  Span as_keyword;                     // Empty if there is none.
};

struct Function : Signature {
  const Block* body = nullptr;  // Null for `decl`.
  bool is_unread = false;       // The `body` has only its span: see ParseBody.
  bool is_slow = false;         // Of a `decl`.
  bool returns_value = false;
  bool returns_only_calls = true;  // Which may give nothing.
  const Expr* value = nullptr;     // What follows a `=>`. The `body` returns it.
};

struct PrimitiveType : TypeName {
  TokenKind keyword;
};
struct NamedType : TypeName {
  Path path;
  TypeNames arguments;
};
struct ArrayType : TypeName {
  const TypeName* element;  // Null for dyn.
  Exprs sizes;              // Outermost first.
};
struct ListType : TypeName {
  const TypeName* element;
};
struct MapType : TypeName {
  const TypeName* key;
  const TypeName* value;
};
struct FunctionType : TypeName {
  Signature signature;
};

struct OptionalType : TypeName {
  const TypeName* element;
};

struct IntegerLiteral : Expr {
  int64_t value;
  bool is_long;
};
struct DecimalLiteral : Expr {
  double value;
  bool is_single;
};
struct CharLiteral : Expr {
  char32_t value;
};
struct StringLiteral : Expr {
  std::string_view value;
};
struct BoolLiteral : Expr {
  bool value;
};
struct NullLiteral : Expr {};
struct Name : Expr {
  Path path;
  TypeNames type_arguments;
};
struct Super : Expr {};
struct Parenthesized : Expr {
  const Expr* inner;
};
struct Unary : Expr {
  TokenKind operation;
  const Expr* operand;
};
struct Binary : Expr {
  Token operation;
  const Expr* left;
  const Expr* right;
};
struct Ternary : Expr {
  const Expr* condition;
  const Expr* if_true;
  const Expr* if_false;
};
struct Call : Expr {
  const Expr* callee;
  Exprs arguments;
};
struct Index : Expr {
  const Expr* container;
  const Expr* index;
};
struct Member : Expr {
  const Expr* object;
  Identifier name;
  TypeNames type_arguments;
};
struct New : Expr {
  const NamedType* type;
  Exprs arguments;
  bool has_parentheses;
};
// An array or a list, whichever is wanted. So is a Fill.
struct BracketLiteral : Expr {
  Exprs elements;
};
struct Fill : Expr {
  const Expr* count;
  const Expr* element;
};
struct MapLiteral : Expr {
  Exprs keys_and_values;
};
struct FieldValue {
  Identifier name;
  const Expr* value;
};
struct RecordLiteral : Expr {
  std::span<FieldValue> fields;
};
struct ClosureLiteral : Expr {
  Function function;
};
struct Assignment : Expr {
  Exprs targets;
  Token operation;  // kAssign, kLeftArrow, or for `+=` and its like, the binary operator.
  Exprs values;
};

// A hole of a `$"..."`. The value of each of `sizes` goes between two parts of the specifier.
struct Hole {
  const Expr* value;
  std::span<std::string_view> specifier;  // Empty if there is no ':'.
  Exprs sizes;
};
struct Interpolation : Expr {
  std::span<std::string_view> pieces;  // One more than the holes.
  std::span<Hole> holes;
};
// `value is type`, `value is type.Case` or `value as type`.
struct TypeTest : Expr {
  const Expr* value;
  const TypeName* type;
  Identifier case_name;
  bool converts;
  Exprs names;  // For the fields of the case, as in `shape is Circle(radius)`.
};
// `attempt or otherwise`.
struct Fallback : Expr {
  const Expr* attempt;
  Span keyword;
  const Expr* otherwise;  // Null for `or return`.
};

struct Block : Stmt {
  Stmts statements;
};
struct VarDecl : Stmt {
  bool is_const;
  bool is_inferred;
  std::span<Binding> bindings;
  Exprs values;
};
struct ExprStmt : Stmt {
  const Expr* expr;
};
struct Branch {
  const Expr* condition;  // Null for `else`.
  const Stmt* body;
};
struct If : Stmt {
  std::span<Branch> branches;
};
struct While : Stmt {
  const Expr* condition;
  const Stmt* body;
};
struct For : Stmt {
  const Stmt* start;  // A VarDecl of one name, or an ExprStmt that assigns to one.
  const Expr* bound;
  const Expr* step;  // May be null.
  const Stmt* body;
  bool excludes_bound;
};
struct ForIn : Stmt {
  std::span<Binding> bindings;  // One or two.
  const Expr* source;
  const Stmt* body;
};
struct Case {
  Span keyword;
  Exprs values;  // Empty for `default`.
  const Stmt* body;
};
struct Switch : Stmt {
  const Expr* subject;
  std::span<Case> cases;
};
struct Break : Stmt {};
struct Continue : Stmt {};
struct Return : Stmt {
  Exprs values;
};
struct Spawn : Stmt {
  const Expr* call;
};
struct Defer : Stmt {
  const Stmt* body;
};
// Prints each result of an expression, for a person to read. It has no syntax: tools make it.
struct Show : Stmt {
  const Expr* expr;
};
struct FunDecl : Stmt {
  Identifier name;
  TypeParameters type_parameters;
  Function function;
};
struct FieldDecl : Binding {
  std::string_view outer_name;  // Written after `as`.
  const Expr* default_value = nullptr;
};
struct CaseDecl {
  Identifier name;
  std::span<FieldDecl> fields;
};
// An alias if it has a `target`, a variant if it has `cases`, and otherwise a record.
struct TypeDecl : Stmt {
  Identifier name;
  TypeParameters type_parameters;
  std::span<FieldDecl> fields;
  std::span<CaseDecl> cases;
  const TypeName* target = nullptr;
};
struct ClassDecl : Stmt {
  Identifier name;
  TypeParameters type_parameters;
  const NamedType* parent;  // May be null.
  Stmts members;            // VarDecl, TypeDecl and FunDecl.
};
struct Bring : Stmt {
  Identifier target;
  bool is_path;
  std::span<Identifier> names;  // Empty for all.
};
struct ModuleDecl : Stmt {
  Identifier name;
  std::string_view library;  // Of its `decl` functions. Either may be empty.
  std::string_view package;
  Stmts statements;
};

// Whether it does something when it is reached, other than run the statements that it holds.
inline bool IsExecutable(const Stmt& statement) {
  return !statement.Is<Block>() && !statement.Is<FunDecl>() && !statement.Is<TypeDecl>() &&
         !statement.Is<ClassDecl>() && !statement.Is<Bring>() && !statement.Is<ModuleDecl>();
}

struct File {
  Stmts statements;
  std::vector<Span> comments;
  // What the parser skipped after an error, and the names in it, so that later passes can keep
  // quiet about what follows from that.
  std::vector<Span> skipped;
  std::vector<std::string_view> skipped_names;
  bool ends_early = false;  // More text could complete it.
};

}  // namespace fw::syntax
