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
                       struct MapType, struct FunctionType> {
  Span span;
};

struct Expr
    : Node<struct IntegerLiteral, struct DecimalLiteral, struct CharLiteral, struct StringLiteral,
           struct BoolLiteral, struct NullLiteral, struct Name, struct Super, struct Parenthesized,
           struct Unary, struct Binary, struct Ternary, struct Call, struct Index, struct Member,
           struct New, struct BracketLiteral, struct Fill, struct MapLiteral, struct RecordLiteral,
           struct ClosureLiteral, struct Assignment> {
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
  bool returns_value = false;
};

struct PrimitiveType : TypeName {
  TokenKind keyword;
};
struct NamedType : TypeName {
  Path path;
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
};
struct New : Expr {
  Path path;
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
  Function function;
};
struct TypeDecl : Stmt {
  Identifier name;
  std::span<Binding> fields;
};
struct ClassDecl : Stmt {
  Identifier name;
  Path parent;
  Stmts members;  // VarDecl, TypeDecl and FunDecl.
};
struct Bring : Stmt {
  Identifier target;
  bool is_path;
  std::span<Identifier> names;  // Empty for all.
};
struct ModuleDecl : Stmt {
  Identifier name;
  Stmts statements;
};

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
