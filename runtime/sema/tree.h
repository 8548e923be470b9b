// A checked program: every name is resolved, every expression has its type, and every conversion
// and copy is spelled out.
//
// Invariant: only the checker changes it. Later stages keep what they work out in tables by `id`.

#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/base/node.h"
#include "runtime/base/source.h"
#include "runtime/object/aggregate.h"
#include "runtime/object/arithmetic.h"
#include "runtime/object/c_linkage.h"
#include "runtime/object/type.h"

namespace fw {
struct Native;
}  // namespace fw

namespace fw::typed {

struct Function;

struct Expr
    : Node<struct Constant, struct Text, struct Default, struct VariableRef, struct FieldRef,
           struct ElementRef, struct AddressOf, struct Convert, struct Clone, struct Unary,
           struct Calculation, struct Compare, struct Logical, struct Conditional, struct Concat,
           struct Call, struct New, struct Elements, struct Fill, struct Entries, struct Record,
           struct FunctionValue, struct Primitive, struct TypeTest, struct Print, struct Sequence,
           struct Literal> {
  bool has_effects;  // Evaluating it may change a variable or an object.
  Span span;
  const Type* type;
};

struct Stmt : Node<struct Block, struct Declare, struct Unpack, struct Assign, struct Overwrite,
                   struct Evaluate, struct If, struct Loop, struct Count, struct Walk,
                   struct Switch, struct Break, struct Continue, struct Return, struct Spawn,
                   struct Defer, struct FailAsNull, struct UnlessRead, struct Probe> {
  Span span;
};

using Exprs = std::span<const Expr* const>;
using Stmts = std::span<const Stmt* const>;
using Variables = std::span<const struct Variable* const>;

// Variables and functions are numbered from zero, in one series.
using Id = uint32_t;

// The flags are complete only once the whole program has been checked.
struct Variable {
  Id id;
  std::string_view name;
  const Type* type;
  const Function* owner;
  bool is_const = false;
  bool is_inout = false;
  bool is_file_level = false;
  bool is_used_elsewhere = false;  // By a function other than its owner.
  bool is_assigned = false;        // After its declaration.
  bool is_assigned_elsewhere = false;
  bool is_volatile = false;  // It may change in the middle of an expression.
  bool is_address_taken = false;
  bool is_counter = false;  // Stepped by a Count, which does not make it assigned.
  bool is_read = false;
  bool fits_deci32 = false;         // It was inferred from a Calculation that does.
  bool may_be_element = false;      // It may refer to a record that lies inside an array.
  bool is_written_through = false;  // A field of the record that it refers to is assigned to.
  uint32_t uses = 0;
  std::optional<int64_t> constant;  // Of a `const` that is a constant integer expression.
};

struct Function {
  Id id;
  std::string_view name;
  const Source* source;
  Span span;
  const Type* type = nullptr;  // A method's first parameter is `self`.
  Variables parameters;
  const Stmt* body = nullptr;  // Null for a native or a `decl`.
  const Native* native = nullptr;
  CLinkage linkage;
  Variables captures;
  Variables file_variables;  // Of a file's top-level code.
  int method_number = -1;
  bool is_overridden = false;
  bool may_return_shared = false;  // It may return a file or a query that it did not open.
  bool must_return = false;        // It declares a result, so reaching its end is an error.
  bool is_unused = false;  // A method of a generic class that nothing calls, and so is not checked.
};

struct Class {
  Type* type;
  const Class* base = nullptr;
  const Function* initializer = nullptr;  // Sets those of its own fields that are not to be zero.
  bool initializer_reads_self = false;
  std::vector<const Function*> methods;  // By number, inherited ones too.
  const Function* to_string = nullptr;   // The method that an instance prints by.
};

struct Program {
  std::vector<const Function*> top_levels;  // In the order that they run.
  std::vector<const Class*> classes;
  bool writes_string_bytes = false;
  bool writes_results = false;  // It assigns to a field of an Err::Result.
  bool can_be_interrupted = false;
  bool needs_workers = false;

  // For a program that grows. These functions are called through a variable, so can be replaced.
  std::vector<const Function*> replaceable;
  // Each of these variables and functions takes the place of an earlier one, in all earlier code.
  std::vector<std::pair<Id, Id>> replacements;
};

// A number, bool, char, null or case with no fields, as it is held in a slot.
struct Constant : Expr {
  Slot bits;
  bool is_widened = false;  // It is an int64 only because an int cannot hold it.
  int64_t excess = 0;       // Within a constant expression, its value is `bits + excess * 2^64`.
};
struct Text : Expr {
  std::string_view value;
};
struct Default : Expr {};

// These three are places: they can be assigned to.
struct VariableRef : Expr {
  const Variable* variable;
};
// Methods that are called before a load and before a store, or null: see stdlib/README.md.
struct Observers {
  const Function* will_get = nullptr;
  const Function* will_set = nullptr;
};
// Its span is the field's name.
struct FieldRef : Expr {
  const Expr* object;
  const Field* field;
  bool is_const;
  Observers observers;
};
// Of an array, list, map, string or dyn. An index is an int or an int64, and a key a str or an
// int64.
struct ElementRef : Expr {
  const Expr* container;
  const Expr* index;
};
// For an `inout` parameter: a variable, a field, or an element of an array.
struct AddressOf : Expr {
  const Expr* place;
};

// Between primitives, into or out of a dyn or an optional, to a truth value, or between references
// that fit as is.
struct Convert : Expr {
  const Expr* operand;
  bool is_cast = false;  // The script asked for it, so it may lose part of the value.
};
// A new array or record, converted from one of any fitting type.
struct Clone : Expr {
  const Expr* operand;
};
struct Unary : Expr {
  enum class Operation : uint8_t { kPlus, kNegate, kComplement, kNot } operation;
  const Expr* operand;
};
struct Calculation : Expr {
  Arithmetic operation;
  const Expr* left;
  const Expr* right;
  bool wraps = false;        // Only the low bits are kept, so overflow is no error.
  bool fits_deci32 = false;  // It is a deci that may go where a deci32 is wanted.
};
struct Compare : Expr {
  Comparison comparison;
  const Expr* left;
  const Expr* right;
};
struct Logical : Expr {
  bool is_and;
  const Expr* left;
  const Expr* right;
};
struct Conditional : Expr {
  const Expr* condition;
  const Expr* if_true;
  const Expr* if_false;
};
struct Concat : Expr {
  Exprs parts;
};

// Its type is that of its first result, and its span the callee's name.
struct Call : Expr {
  enum class Dispatch : uint8_t { kDirect, kMethod, kValue } dispatch;
  const Function* function;  // Null for kValue.
  const Expr* value;         // Only for kValue.
  Exprs arguments;
  Stmts before;  // These copy elements in and out for `inout` parameters.
  Stmts after;
  // Where the call stands for its first result, this is given the last, which is an Err::Result.
  const Function* check_result = nullptr;

  [[nodiscard]] const Type* signature() const {
    return function != nullptr ? function->type : value->type;
  }
};
struct New : Expr {
  const Class* instance_of;
  const Call* init;  // Its arguments lack `self`. Null if there is no `init` to call.
};

// An array, padded with defaults, or a list.
struct Elements : Expr {
  Exprs values;
};
struct Fill : Expr {
  const Expr* count;  // An int64.
  const Expr* value;
};
struct Entries : Expr {
  Exprs keys_and_values;
};
// A record, or a case of a variant. The fields left out are zero.
struct Record : Expr {
  std::span<const Field* const> fields;
  Exprs values;
};
struct FunctionValue : Expr {
  const Function* function;
};

// What one instruction does to its first operand, such as a list, a map or a string.
struct Primitive : Expr {
  enum class Operation : uint8_t {
    kLength,
    kPush,
    kPop,
    kHas,
    kGetOr,
    kRemove,
    kWithByte,
    kCaseOf,
    kEncodeKey,
    kDecodeKey,
    kInterpolate,
  } operation;
  Exprs operands;
};
// Whether a dyn is of the `tested` type.
struct TypeTest : Expr {
  const Expr* operand;
  const Type* tested;
  bool must_hold;  // It is a run-time error if `as` could not convert it.
};
struct Print : Expr {
  Exprs values;
};
struct Sequence : Expr {
  Stmts statements;
  const Expr* value;
  Exprs other_values;  // As a call may have other results. They have no effects.
};

// A literal whose type depends on where it goes. Only the checker sees one, and its type is null.
struct Literal : Expr {
  enum class Shape : uint8_t {
    kBrackets,
    kFill,  // The count, then the element.
    kMap,   // Keys and values in turn.
    kRecord,
    kChoice,   // A ternary with a literal for a branch: the condition, then the branches.
    kText,     // A `$"..."`: its pieces and the values of its holes, in turn.
    kClosure,  // It leaves some of its types to where it goes.
    kCase,     // Of a generic variant whose types are not written: the arguments.
  } shape;
  Exprs parts;
  std::span<const std::string_view> names;  // A record's.
  std::optional<uint32_t> length;           // If it can be an array.
};

struct Block : Stmt {
  Stmts statements;
};
// A declared variable lasts to the end of the enclosing Block.
struct Declare : Stmt {
  const Variable* variable;
  const Expr* value;
};
// Declares a variable for each result of a call.
struct Unpack : Stmt {
  const Call* call;
  Variables variables;
};
struct Assign : Stmt {
  const Expr* place;
  const Expr* value;
};
// Stores into the existing storage of an array, or of a record inside an array.
struct Overwrite : Stmt {
  const Expr* target;
  const Expr* value;
  Padding padding;
};
struct Evaluate : Stmt {
  const Expr* expr;
};
struct Branch {
  const Expr* condition;  // Null for `else`.
  const Stmt* body;
};
struct If : Stmt {
  std::span<const Branch> branches;
};
struct Loop : Stmt {
  const Expr* condition;
  const Stmt* body;
  const Stmt* step;         // Where `continue` goes. May be null.
  const Variable* renewed;  // A variable that each iteration has for itself. May be null.
};
// A `for` over an int or int64 that has its first value. The bound has the same type, and neither
// has effects nor reads the variable.
struct Count : Stmt {
  const Variable* variable;
  const Expr* bound;
  int32_t step;
  const Stmt* body;
  bool is_renewed;
};
// Over an array, list, string or map.
struct Walk : Stmt {
  const Expr* source;
  const Variable* key;
  const Variable* value;
  const Stmt* body;
};
struct Case {
  Exprs tests;
  const Stmt* body;
};
struct Switch : Stmt {
  std::span<const Case> cases;
  const Stmt* otherwise;  // May be null.
  bool takes_break;       // There is no loop around it.
};
struct Break : Stmt {};
struct Continue : Stmt {};
struct Return : Stmt {
  Exprs values;
};
struct Spawn : Stmt {
  const Expr* function;
  Exprs arguments;
};
// The closure is called when the enclosing Block is left, in whatever way.
struct Defer : Stmt {
  const Expr* closure;
};
struct FailAsNull : Stmt {};
// Runs only if the program reads none of the variables.
struct UnlessRead : Stmt {
  Variables variables;
  const Stmt* body;
};
// Stands before each written statement, if a tool has asked for that.
struct Probe : Stmt {};

}  // namespace fw::typed
