// Declaring variables and storing to places.

#include <algorithm>

#include "runtime/sema/checker.h"

namespace fw::sema {
namespace {

using syntax::TokenKind;

// Whether `place` is a byte of a string, which is changed by storing a new string.
bool IsByte(const Expr* place) {
  const auto* element = place->As<typed::ElementRef>();
  return element != nullptr && IsPrimitiveOrDyn(element->container->type);
}

// Whether storing an array there makes it share the array, or else copies into what is there.
bool IsRebound(const Expr* place) {
  if (const auto* name = place->As<typed::VariableRef>()) return name->variable->is_file_level;
  const auto* element = place->As<typed::ElementRef>();
  return element != nullptr && element->container->type->IsCollection();
}

// A shorter array leaves the rest of a row or a field as it was.
bool KeepsRest(const Expr* place) {
  return place->type->Is(TypeKind::kArray) && !place->Is<typed::VariableRef>() && !IsRebound(place);
}

size_t ResultCount(const Expr* value) {
  const auto* call = value->As<typed::Call>();
  return call != nullptr ? std::max<size_t>(1, call->signature()->results.size()) : 1;
}

}  // namespace

// Adds `value` to `values`, or each of its results if it has several.
void Checker::Spread(const Expr* value, Values& values, Statements& out) {
  if (ResultCount(value) == 1) return values.push_back(value);
  const auto* call = value->As<typed::Call>();
  Few<Variable*> results;
  for (const Type* type : call->signature()->results) {
    results.push_back(NewVariable("", type));
    values.push_back(build_.Ref(value->span, results.back()));
  }
  out.push_back(build_.Stmt<typed::Unpack>(value->span, call, arena_.Copy(results)));
}

// Names are declared one by one, so that a later value may use an earlier name.
void Checker::Check(const syntax::VarDecl& declaration, Statements& out) {
  const bool is_const = declaration.is_const;
  const bool is_inferred = declaration.is_inferred;
  const std::span<syntax::Binding> bindings = declaration.bindings;
  const syntax::Exprs written = declaration.values;
  if (bindings.size() == 1 && written.size() == 1 && written[0]->Is<syntax::ClosureLiteral>() &&
      (is_inferred || bindings[0].type != nullptr) && Lookup(bindings[0].name.text) == nullptr) {
    return DeclareRecursiveClosure(declaration, out);
  }
  Values values;
  size_t declared = 0;
  bool is_spoiled = false;
  for (const syntax::Expr* expr : written) {
    const Expr* value = Loose(expr);
    const std::optional<int64_t> constant = is_const ? Evaluate(expr) : std::nullopt;
    is_spoiled |= IsError(value->type);
    Spread(value, values, out);
    for (; declared < std::min(values.size(), bindings.size()); ++declared) {
      Variable* variable = DeclareVariable(bindings[declared], declaration, values[declared], out);
      if (IsIntegerOrDyn(variable->type)) variable->constant = constant;
    }
  }
  if (values.size() > bindings.size())
    Error(declaration.span, kTooManyInitializers, values.size(), Counted(bindings.size(), "name"));
  for (const syntax::Binding& binding : bindings.subspan(declared)) {
    const auto [name, span] = binding.name;
    const Expr* value = is_spoiled    ? build_.Error(span)
                        : is_const    ? Error(span, kConstWithoutValue, name)
                        : is_inferred ? Error(span, kCannotInfer, fmt::format("'{}'", name))
                                      : nullptr;
    DeclareVariable(binding, declaration, value, out);
  }
}

// A null `value` is the default.
Variable* Checker::DeclareVariable(const syntax::Binding& binding,
                                   const syntax::VarDecl& declaration, const Expr* value,
                                   Statements& out) {
  const auto [name, span] = binding.name;
  if (declaration.is_inferred) value = Infer(value);
  Variable* variable =
      NewVariable(name, declaration.is_inferred ? value->type : Resolve(binding.type));
  variable->is_const = declaration.is_const;
  variable->is_file_level = AtFileLevel();
  if (variable->is_file_level && !InheritStorage(*variable)) {
    at_.body->file_variables.push_back(variable);
  }
  value = value != nullptr ? Initializer(value, variable->type)
                           : build_.Expr<typed::Default>(span, variable->type);
  out.push_back(build_.Stmt<typed::Declare>(
      span, variable, variable->is_file_level ? value : build_.Unshared(value)));
  Declare(binding.name, variable);
  return variable;
}

// The name is declared before the closure's body, so that the closure can call itself.
void Checker::DeclareRecursiveClosure(const syntax::VarDecl& declaration, Statements& out) {
  const syntax::Binding& binding = declaration.bindings[0];
  const syntax::Function& closure = declaration.values[0]->As<syntax::ClosureLiteral>()->function;
  const Type* type = declaration.is_inferred
                         ? ResolveSignature(closure, closure.returns_value, nullptr)
                         : Resolve(binding.type);
  const Span span = binding.name.span;
  Statements unset;
  Variable* variable =
      DeclareVariable(binding, declaration, build_.Expr<typed::Default>(span, type), unset);
  const Expr* value = Initializer(Loose(declaration.values[0]), type);
  if (variable->uses == 0 || variable->is_file_level) {
    return out.push_back(build_.Stmt<typed::Declare>(span, variable, value));
  }
  variable->is_assigned = true;
  out.push_back(unset[0]);
  out.push_back(build_.Stmt<typed::Assign>(span, build_.Ref(span, variable), value));
}

const Expr* Checker::Initializer(const Expr* value, const Type* type) {
  // Branches of different types make a dyn, which would otherwise fail only when it runs.
  const auto* choice = value->As<typed::Conditional>();
  if (choice != nullptr && value->type->Is(TypeKind::kDyn) && !type->Is(TypeKind::kDyn) &&
      !IsError(type)) {
    const auto* first = choice->if_true->As<typed::Convert>();
    const auto* second = choice->if_false->As<typed::Convert>();
    if (first != nullptr && second != nullptr && first->operand->type != second->operand->type) {
      return Error(value->span, kIncompatibleTernary, Spell(first->operand->type),
                   Spell(second->operand->type));
    }
  }
  return Require(value, type, kInitializerMismatch, {});
}

const Expr* Checker::Check(const syntax::Assignment& assignment) {
  Statements steps;
  const Expr* place = Assign(assignment, /*is_expression=*/true, steps);
  return build_.Effect<typed::Sequence>(assignment.span, place->type, arena_.Copy(steps), place);
}

// Gives the first target, which can be read again without effects.
const Expr* Checker::Assign(const syntax::Assignment& assignment, bool is_expression,
                            Statements& out) {
  if (assignment.targets.size() > 1 || assignment.values.size() > 1)
    return AssignSeveral(assignment, out);
  const TokenKind operation = assignment.operation.kind;
  const bool is_compound = operation != TokenKind::kAssign && operation != TokenKind::kLeftArrow;
  const Expr* place = Target(assignment.targets[0]);
  const Expr* value = Loose(assignment.values[0]);
  if (ResultCount(value) > 1 && !is_compound) {
    return Error(assignment.span, kAssignmentCount, Counted(ResultCount(value), "value"),
                 "1 target");
  }
  if (is_compound || is_expression || IsByte(place)) {
    place = Pin(place, value->has_effects || is_expression, out);
  }
  if (is_compound) value = Operate(assignment.operation, place, Settle(value));
  NoteWrite(place, is_expression);
  Store(place, ValueFor(place, value, {.is_completed = operation == TokenKind::kLeftArrow}), out);
  return place;
}

// Every value is evaluated before any is stored.
const Expr* Checker::AssignSeveral(const syntax::Assignment& assignment, Statements& out) {
  Values given;
  size_t count = 0;
  for (const syntax::Expr* expr : assignment.values)
    count += ResultCount(given.emplace_back(Loose(expr)));
  const bool is_spoiled = std::ranges::any_of(given, IsError, &Expr::type);
  if (count != assignment.targets.size()) {
    return is_spoiled ? build_.Error(assignment.span)
                      : Error(assignment.span, kAssignmentCount, Counted(count, "value"),
                              Counted(assignment.targets.size(), "target"));
  }
  Values places;
  for (const syntax::Expr* target : assignment.targets)
    places.push_back(Pin(Target(target), true, out));
  Values values;
  for (const Expr* value : given) {
    const size_t first = values.size();
    Spread(value, values, out);
    for (size_t i = first; i < values.size(); ++i) {
      const Expr* ready = ValueFor(places[i], values[i], {});
      if (IsRecordInArray(places[i]) && ready->type->Is(TypeKind::kRecord)) {
        ready = build_.Expr<typed::Clone>(ready->span, ready->type, ready);
      }
      values[i] = Temporary(IsRebound(places[i]) ? ready : build_.Unshared(ready), out);
    }
  }
  for (size_t i = 0; i < places.size(); ++i) {
    NoteWrite(places[i], /*in_expression=*/true);
    Store(places[i], values[i], out);
  }
  return places[0];
}

const Expr* Checker::Target(const syntax::Expr* target) {
  if (const auto* name = target->As<syntax::Name>()) {
    const Symbol* symbol = Lookup(name->path);
    if (symbol != nullptr && symbol->As<ClassField>() == nullptr &&
        (symbol->As<Variable>() == nullptr || symbol->As<Variable>() == at_.self)) {
      return Error(target->span, kAssignmentToNonVariable, symbol->name);
    }
  } else if (!target->Is<syntax::Member>() && !target->Is<syntax::Index>()) {
    return Error(target->span, kNotAssignable);
  }
  const Expr* place = Loose(target);
  return IsError(place->type) || CheckWritable(place) ? place : build_.Error(target->span);
}

bool Checker::CheckWritable(const Expr* place) {
  if (IsByte(place) && !IsPlace(place->As<typed::ElementRef>()->container)) {
    Error(place->span, kNotAssignable);
    return false;
  }
  std::string_view constant;
  for (const Expr* part = place; constant.empty();) {
    if (const auto* field = part->As<typed::FieldRef>()) {
      if (field->is_const) constant = field->field->name;
      part = field->object;
    } else if (const auto* element = part->As<typed::ElementRef>()) {
      part = element->container;
    } else if (const auto* name = part->As<typed::VariableRef>();
               name && name->variable->is_const) {
      constant = name->variable->name;
    } else {
      return true;
    }
  }
  Error(place->span, kAssignmentToConstant, constant);
  return false;
}

void Checker::NoteWrite(const Expr* place, bool in_expression) {
  if (IsByte(place)) place = place->As<typed::ElementRef>()->container;
  const auto* name = place->As<typed::VariableRef>();
  if (name == nullptr || (place->type->Is(TypeKind::kArray) && !IsRebound(place))) return;
  Variable& variable = *name->variable;
  variable.is_assigned = true;
  variable.is_assigned_elsewhere |= variable.owner != at_.body->function;
  variable.is_volatile |= in_expression;
}

// Evaluates the parts of `place` now, so that it can be used twice.
const Expr* Checker::Pin(const Expr* place, bool others_have_effects, Statements& out) {
  const bool may_change = others_have_effects || place->has_effects;
  const auto pin = [&](const Expr* part) {
    const auto* name = part->As<typed::VariableRef>();
    const bool is_steady = name != nullptr && (!may_change || name->variable == at_.self);
    return is_steady ? part : Temporary(part, out);
  };
  if (const auto* field = place->As<typed::FieldRef>()) {
    return build_.Expr<typed::FieldRef>(place->span, place->type, pin(field->object), field->field,
                                        false, field->accessors);
  }
  const auto* element = place->As<typed::ElementRef>();
  if (element == nullptr) return place;
  const Expr* container =
      IsByte(place) ? Pin(element->container, may_change, out) : pin(element->container);
  return build_.Expr<typed::ElementRef>(place->span, place->type, container, pin(element->index));
}

const Expr* Checker::ValueFor(const Expr* place, const Expr* value, Fit fit) {
  if (KeepsRest(place) && Fits(value, place->type, fit)) {
    const auto* literal = value->As<typed::Literal>();
    if (literal == nullptr) return value;
    if (literal->length) return Coerce(value, ArrayType(*literal, place->type), fit);
  }
  return Require(value, place->type, kAssignmentMismatch, fit);
}

// `value` already fits. A byte's place has been pinned.
void Checker::Store(const Expr* place, const Expr* value, Statements& out) {
  const Span span = place->span;
  if (IsError(place->type) || IsError(value->type)) return;
  if (IsByte(place)) {
    program_.writes_string_bytes = true;
    const auto* byte = place->As<typed::ElementRef>();
    if (value->has_effects) value = Temporary(value, out);
    const Expr* changed = build_.Expr<typed::Primitive>(
        span, byte->container->type, typed::Primitive::Operation::kWithByte,
        build_.List({byte->container, byte->index, value}));
    return out.push_back(build_.Stmt<typed::Assign>(span, byte->container, changed));
  }
  if (IsRecordInArray(place) || (place->type->Is(TypeKind::kArray) && !IsRebound(place))) {
    return out.push_back(build_.Stmt<typed::Overwrite>(
        span, place, value, KeepsRest(place) ? Padding::kKeep : Padding::kDefault));
  }
  out.push_back(build_.Stmt<typed::Assign>(
      span, place, place->Is<typed::VariableRef>() ? value : build_.Unshared(value)));
}

}  // namespace fw::sema
