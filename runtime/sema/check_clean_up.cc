// What runs when a block is left: `defer`, and the closing of what a `for ... in` has opened. Both
// become closures, which the VM keeps until then.

#include <algorithm>

#include "runtime/sema/checker.h"

namespace fw::sema {

void Checker::Check(const syntax::Defer& statement, Statements& out) {
  out.push_back(Deferred(statement.span, "<defer>", [&] { return CheckScoped(statement.body); }));
}

const Stmt* Checker::Deferred(Span span, std::string_view name,
                              const std::function<const Stmt*()>& check_body) {
  const Type* type = types_.FunctionOf({}, {});
  Body body{.function = NewFunction(name, span, type), .enclosing = at_.body, .is_deferred = true};
  const ScopedPosition inside(*this, {at_.unit, at_.scope, &body, at_.in_class, at_.self});
  body.function->body = check_body();
  body.function->captures = arena_.Copy(body.captures);
  return build_.Stmt<typed::Defer>(span,
                                   build_.Expr<typed::FunctionValue>(span, type, body.function));
}

Callable* Checker::LeaveMethodOf(const Type* type) {
  for (const Class* each = ClassOf(type); each != nullptr; each = each->parent) {
    const auto leave = each->own_methods.find("_leave");
    if (leave == each->own_methods.end()) continue;
    const Callable* method = leave->second;
    return method->generic == nullptr && method->defaults.empty() ? leave->second : nullptr;
  }
  return nullptr;
}

// Whether nothing else can hold `value`, a file, a query or the like. A standard function gives a
// new one, which may wrap one of its arguments. A script's function must be known to pass one on.
bool Checker::IsOpenedHere(const Expr* value) {
  const auto* call = value->As<typed::Call>();
  if (value->Is<typed::New>()) return !ClassOf(value->type)->unit->source.is_standard();
  const typed::Function* callee = call != nullptr ? call->function : nullptr;
  if (callee == nullptr || callee->is_overridden) return false;
  if (!callee->source->is_standard()) return callee->body != nullptr && !callee->may_return_shared;
  return std::ranges::all_of(call->arguments, [&](const Expr* argument) {
    return LeaveMethodOf(argument->type) == nullptr || IsOpenedHere(argument);
  });
}

// `walked` is a variable.
void Checker::DeferLeaving(const Expr* walked, Statements& out) {
  Callable* leave = LeaveMethodOf(walked->type);
  if (leave == nullptr) return;
  const Span span = walked->span;
  const Stmt* deferred = Deferred(span, "", [&] {
    const Expr* receiver = Use(VariableOf(walked), span);
    return Discard(Invoke(*leave, {.span = span, .receiver = receiver}), span);
  });
  out.push_back(deferred);
}

}  // namespace fw::sema
