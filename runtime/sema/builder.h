// Makes typed nodes, folding what is constant.

#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <initializer_list>

#include "runtime/base/arena.h"
#include "runtime/sema/tree.h"

namespace fw::sema {

template <class T>
using Few = boost::container::small_vector<T, 6>;
using Statements = Few<const typed::Stmt*>;

class Builder {
 public:
  explicit Builder(Arena& arena) : arena_(arena) {}

  // It has effects if any of its parts has.
  template <class T, class... A>
  T* Expr(Span span, const Type* type, A... parts) {
    const bool has_effects = (HasEffects(parts) || ...);
    return arena_.New<T>(typed::Expr{{typed::Expr::KindOf<T>()}, has_effects, span, type},
                         parts...);
  }

  template <class T, class... A>
  T* Effect(Span span, const Type* type, A... parts) {
    T* expr = Expr<T>(span, type, parts...);
    expr->has_effects = true;
    return expr;
  }

  template <class T, class... A>
  const T* Stmt(Span span, A... parts) {
    return arena_.New<T>(typed::Stmt{{typed::Stmt::KindOf<T>()}, span}, parts...);
  }

  typed::Exprs List(std::initializer_list<const typed::Expr*> exprs) { return arena_.Copy(exprs); }
  const typed::Stmt* Block(Span span, const Statements& statements) {
    return Stmt<typed::Block>(span, arena_.Copy(statements));
  }
  const typed::Stmt* If(const typed::Expr* condition, const typed::Stmt* body);

  const typed::Expr* Error(Span span) { return Expr<typed::Default>(span, &kErrorType); }
  const typed::Expr* Integer(Span span, const Type* type, int64_t value);
  const typed::Expr* Ref(Span span, typed::Variable* variable);
  const typed::Expr* Convert(const typed::Expr* value, const Type* type);
  // What `Int32(value)` and its like do.
  const typed::Expr* Cast(Span span, const typed::Expr* value, const Type* type);
  // The same bits as a value of another type.
  const typed::Expr* Reinterpret(const typed::Expr* value, const Type* type) {
    return Expr<typed::Convert>(value->span, type, value);
  }
  const typed::Expr* Truth(const typed::Expr* value) { return Convert(value, &kBoolType); }
  const typed::Expr* Not(const typed::Expr* value);
  typed::Calculation* Calculate(Span span, Arithmetic operation, const typed::Expr* left,
                                const typed::Expr* right, bool wraps = false);
  // `value` as a `type`, which is no narrower. Its `+ - * <<` are done in that type, and wrap.
  const typed::Expr* Wrapping(const typed::Expr* value, const Type* type);
  const typed::Expr* Compare(Span span, Comparison comparison, const typed::Expr* left,
                             const typed::Expr* right);
  const typed::Expr* Concat(Span span, const typed::Expr* left, const typed::Expr* right);
  const typed::Expr* Text(Span span, std::string_view text) {
    return Expr<typed::Text>(span, &kStrType, text);
  }
  const typed::Expr* Default(Span span, const Type* type) {
    return Expr<typed::Default>(span, type);
  }
  // `value` is of a type that can be null.
  const typed::Expr* IsNull(const typed::Expr* value);
  // The text of any value, as a hole of `$"..."` gives it.
  const typed::Expr* Interpolated(const typed::Expr* value);
  // Runs `statements`, then gives `value`.
  const typed::Expr* After(const Statements& statements, const typed::Expr* value, Span span);
  typed::Primitive* Primitive(typed::Primitive::Operation operation, const typed::Expr* operand,
                              const Type* type) {
    return Expr<typed::Primitive>(operand->span, type, operation, List({operand}));
  }
  // `value`, or a copy of it if it is an array that something else holds.
  const typed::Expr* Unshared(const typed::Expr* value);
  typed::Call* DirectCall(Span span, const typed::Function* function, typed::Exprs arguments);

 private:
  template <class P>
  static bool HasEffects(const P& part) {
    if constexpr (std::is_convertible_v<P, typed::Exprs>) {
      return std::ranges::any_of(part, &typed::Expr::has_effects);
    } else if constexpr (std::is_pointer_v<P> && std::is_convertible_v<P, const typed::Expr*>) {
      return part != nullptr && part->has_effects;
    } else {
      return false;
    }
  }

  Arena& arena_;
};

// The value of an integer, char or bool Constant.
std::optional<int64_t> ConstantValue(const typed::Expr* expr);

// Whether `expr` is a deci that may go where a deci32 is wanted: a quotient of ints, or arithmetic
// that has a deci32 in it.
bool FitsDeci32(const typed::Expr* expr);

// The type of a call of a function of type `signature`.
const Type* FirstResult(const Type* signature);

}  // namespace fw::sema
