// `while`, the counting `for`, and `for ... in`.

#include <algorithm>
#include <utility>

#include "runtime/sema/checker.h"

namespace fw::sema {
namespace {

bool CanWalkBy(const Callable& method) {
  if (method.generic != nullptr) return false;
  const std::span<const Parameter> parameters = method.function->type->parameters.subspan(1);
  const std::span<const Type* const> results = method.function->type->results;
  if (method.syntax->name.text != "_next") return parameters.empty() && results.size() == 1;
  return results.size() == 2 && results[1] == &kBoolType &&
         std::ranges::all_of(parameters, &Parameter::is_inout);
}

}  // namespace

const Stmt* Checker::LoopBody(const syntax::Stmt* body) {
  ++at_.body->loops;
  const Stmt* checked = CheckScoped(body);
  --at_.body->loops;
  return checked;
}

void Checker::Check(const syntax::While& loop, Statements& out) {
  const Expr* condition = Condition(loop.condition);
  out.push_back(build_.Stmt<typed::Loop>(loop.span, condition, LoopBody(loop.body)));
}

// Checks the loop's start, and gives the variable that it counts with.
const Expr* Checker::Counter(const syntax::For& loop, Statements& out) {
  Check(loop.start, out);
  if (const auto* declaration = loop.start->As<syntax::VarDecl>()) {
    const syntax::Identifier& name = declaration->bindings[0].name;
    return Use(*at_.scope->FindHere(name.text), name.span);
  }
  return Target(loop.start->As<syntax::ExprStmt>()->expr->As<syntax::Assignment>()->targets[0]);
}

void Checker::Check(const syntax::For& loop, Statements& out) {
  const NestedScope scope(*this);
  Statements statements;
  const auto integer = [&](const Expr* value, const Diag<Words>& otherwise) {
    return IsIntegerOrDyn(value->type) ? value : Error(value->span, otherwise, Spell(value->type));
  };
  const Expr* counter = integer(Counter(loop, statements), kBadLoopVariable);
  Variable* variable = VariableOf(counter);
  if (variable != nullptr) variable->is_read = true;
  const uint32_t uses = variable != nullptr ? variable->uses : 0;
  const Expr* bound = integer(Operand(loop.bound), kBadLoopBound);
  const Expr* step = loop.step != nullptr ? integer(Operand(loop.step), kBadLoopStep)
                                          : build_.Integer(loop.span, &kIntType, 1);
  const Type* type = counter->type;
  const int64_t stride = ConstantValue(step).value_or(0);
  const bool is_plain = variable != nullptr && variable->uses == uses && !bound->has_effects &&
                        (type == &kIntType || type == &kInt64Type) &&
                        (bound->type == type || IsNarrower(bound->type, type));
  if (IsError(type) || IsError(bound->type) || IsError(step->type)) {
    LoopBody(loop.body);
  } else if (is_plain && stride != 0 && std::in_range<int32_t>(stride)) {
    variable->is_counter = true;
    statements.push_back(build_.Stmt<typed::Count>(
        loop.span, variable, LastCounted(loop, build_.Convert(bound, type), stride),
        static_cast<int32_t>(stride), LoopBody(loop.body), loop.start->Is<syntax::VarDecl>()));
  } else {
    statements.push_back(GeneralFor(loop, counter, bound, step));
  }
  out.push_back(build_.Block(loop.span, statements));
}

const Expr* Checker::LastCounted(const syntax::For& loop, const Expr* bound, int64_t stride) {
  if (!loop.excludes_bound) return bound;
  const Arithmetic operation = stride > 0 ? Arithmetic::kSubtract : Arithmetic::kAdd;
  const Expr* one = build_.Integer(bound->span, bound->type, 1);
  const Expr* folded = Fold(bound->span, operation, bound, one);
  return folded != nullptr && folded->type == bound->type
             ? folded
             : build_.Calculate(bound->span, operation, bound, one);
}

// Spells the rules out: each iteration evaluates the bound and the step, and a step that would
// leave the counter's type ends the loop if it passes the bound, and otherwise fails.
const Stmt* Checker::GeneralFor(const syntax::For& loop, const Expr* counter, const Expr* bound,
                                const Expr* step) {
  using enum Comparison;
  const Span span = counter->span;
  const bool fits_int =
      std::ranges::all_of(std::array{counter, bound, step}, FitsInInt, &Expr::type);
  const Type* wide = fits_int ? &kIntType : &kInt64Type;
  const Expr* now = build_.Convert(counter, wide);
  const auto by_direction = [&](const Expr* stride, Comparison upwards, const Expr* a,
                                const Expr* b) -> const Expr* {
    const Expr* up = build_.Compare(span, upwards, a, b);
    const Expr* down = build_.Compare(span, Mirrored(upwards), a, b);
    if (const std::optional<int64_t> known = ConstantValue(stride)) return *known > 0 ? up : down;
    const Expr* rises = build_.Compare(span, kGreater, stride, build_.Integer(span, wide, 0));
    return build_.Expr<typed::Conditional>(span, &kBoolType, rises, up, down);
  };

  const Comparison within = loop.excludes_bound ? kLess : kLessEqual;
  Statements test;
  const Expr* limit = Temporary(build_.Convert(bound, wide), test);
  const Expr* goes_on =
      by_direction(Temporary(build_.Convert(step, wide), test), within, now, limit);

  Statements advance;
  const Expr* stride = Temporary(build_.Convert(step, wide), advance);
  const Expr* next =
      Temporary(build_.Calculate(span, Arithmetic::kAdd, now, stride, /*wraps=*/true), advance);
  const Stmt* leave = build_.Stmt<typed::Break>(span);
  advance.push_back(build_.If(by_direction(stride, kLess, next, now), leave));
  const Expr* stored = build_.Convert(next, counter->type);
  if (IsNarrower(counter->type, wide)) {
    // Converting it by way of dyn fails, with the value and the type.
    const Expr* overflow = build_.Convert(build_.Convert(next, &kDynType), counter->type);
    const Expr* is_due = by_direction(stride, within, next, build_.Convert(bound, wide));
    const Statements stop = {build_.If(is_due, build_.Stmt<typed::Evaluate>(span, overflow)),
                             leave};
    advance.push_back(build_.If(build_.Compare(span, kNotEqual, build_.Convert(stored, wide), next),
                                build_.Block(span, stop)));
  }
  NoteWrite(counter, /*in_expression=*/false);
  Store(counter, stored, advance);

  Variable* renewed = loop.start->Is<syntax::VarDecl>() ? VariableOf(counter) : nullptr;
  return build_.Stmt<typed::Loop>(
      loop.span, build_.Effect<typed::Sequence>(span, &kBoolType, arena_.Copy(test), goes_on),
      LoopBody(loop.body), build_.Block(span, advance), renewed);
}

// A class is walked by `_next`, or else by what `_items` or `_keys` gives.
Callable* Checker::WalkingMethodOf(const Class* type) {
  for (; type != nullptr; type = type->parent) {
    for (const char* name : {"_next", "_items", "_keys"}) {
      if (const auto found = type->own_methods.find(name); found != type->own_methods.end())
        return found->second;
    }
  }
  return nullptr;
}

void Checker::Check(const syntax::ForIn& loop, Statements& out) {
  const Expr* source = Unwrapped(Infer(Untyped(loop.source)));
  const Span span = loop.source->span;
  Statements statements;
  if (Callable* method = WalkingMethodOf(UseClass(source->type, span))) {
    const std::string_view name = method->syntax->name.text;
    if (!CanWalkBy(*method)) {
      source = Error(span, kBadWalker, Spell(source->type));
    } else if (name == "_next") {
      return out.push_back(WalkObject(loop, source, *method));
    } else if (name == "_keys" && loop.bindings.size() > 1) {
      source = Error(span, kNoIndex, Spell(source->type));
    } else {
      if (IsOpenedHere(source)) DeferLeaving(source = Temporary(source, statements), statements);
      source = Invoke(*method, {.span = span, .receiver = source});
    }
  }
  const Type* type = source->type;
  if (type->IsCollection() || type->Is(TypeKind::kArray) || type->Is(TypeKind::kStr)) {
    statements.push_back(WalkContainer(loop, source));
    return out.push_back(build_.Block(loop.span, statements));
  }
  const Expr* error = IsError(type) ? source : Error(span, kNotWalkable, Spell(type));
  WalkBody(loop, error, error, {});
}

const Stmt* Checker::WalkContainer(const syntax::ForIn& loop, const Expr* source) {
  const Type* type = source->type;
  const bool is_map = type->Is(TypeKind::kMap);
  const bool is_encoded = is_map && IsEncodedKey(type->key);
  Variable* key = NewVariable("", is_encoded ? &kStrType : is_map ? type->key : &kIntType);
  Variable* value = NewVariable("", type->Is(TypeKind::kStr) ? &kCharType : type->element);
  const Span span = loop.source->span;
  const bool wants_both = loop.bindings.size() == 2;
  const Expr* given = is_map || wants_both ? build_.Ref(span, key) : nullptr;
  if (is_encoded)
    given = build_.Primitive(typed::Primitive::Operation::kDecodeKey, given, type->key);
  const Stmt* body =
      WalkBody(loop, given, is_map && !wants_both ? given : build_.Ref(span, value), {});
  return build_.Stmt<typed::Walk>(span, source, key, value, body);
}

// `next` gives an item, and whether there was one. It may take a cursor.
const Stmt* Checker::WalkObject(const syntax::ForIn& loop, const Expr* source, Callable& next) {
  const Span span = loop.source->span;
  Statements statements;
  Arguments arguments{.span = span, .receiver = Temporary(source, statements)};
  if (IsOpenedHere(source)) DeferLeaving(arguments.receiver, statements);
  for (const Parameter& cursor : next.function->type->parameters.subspan(1)) {
    arguments.values.push_back(
        Temporary(build_.Expr<typed::Default>(span, cursor.type), statements));
  }
  const Expr* index = Temporary(build_.Expr<typed::Default>(span, &kIntType), statements);
  NoteWrite(index, /*in_expression=*/false);
  const Stmt* step = build_.Stmt<typed::Assign>(
      span, index,
      build_.Calculate(span, Arithmetic::kAdd, index, build_.Integer(span, &kIntType, 1)));

  Statements iteration;
  Values results;
  Spread(Invoke(next, arguments), results, iteration);
  iteration.push_back(build_.If(build_.Not(results[1]), build_.Stmt<typed::Break>(span)));
  statements.push_back(build_.Stmt<typed::Loop>(span, build_.Integer(span, &kBoolType, 1),
                                                WalkBody(loop, index, results[0], iteration),
                                                step));
  return build_.Block(span, statements);
}

// One iteration: what `iteration` already holds, the loop's own variables, then its body.
const Stmt* Checker::WalkBody(const syntax::ForIn& loop, const Expr* key, const Expr* value,
                              Statements iteration) {
  const NestedScope scope(*this);
  for (const syntax::Binding& binding : loop.bindings) {
    const Expr* given = &binding == &loop.bindings.back() ? value : key;
    Variable* variable = NewVariable(binding.name.text,
                                     binding.type != nullptr ? Resolve(binding.type) : given->type);
    NoteStored(given, variable);
    iteration.push_back(build_.Stmt<typed::Declare>(
        binding.name.span, variable, build_.Unshared(Initializer(given, variable->type))));
    Declare(binding.name, variable);
  }
  iteration.push_back(LoopBody(loop.body));
  return build_.Block(loop.span, iteration);
}

}  // namespace fw::sema
