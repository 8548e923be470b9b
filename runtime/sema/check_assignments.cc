// Declaring variables and storing to places.

#include <algorithm>

#include "runtime/sema/checker.h"
#include "runtime/sema/linter.h"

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

// How many targets are left for the value at `index`, if each later one is to have its own.
size_t RoomFor(size_t index, size_t value_count, size_t targets_left) {
  return targets_left - std::min(targets_left, value_count - index - 1);
}

bool InfersResults(const syntax::Expr* closure) {
  const syntax::Function& function = closure->As<syntax::ClosureLiteral>()->function;
  return function.value != nullptr && function.results.empty();
}

bool IsBlank(const syntax::Expr* target) {
  const auto* name = target->As<syntax::Name>();
  return name != nullptr && name->path.module.text.empty() && name->path.name.text == "_";
}

}  // namespace

size_t ResultCount(const Expr* value) {
  if (const auto* sequence = value->As<typed::Sequence>()) return 1 + sequence->other_values.size();
  const auto* call = value->As<typed::Call>();
  return call != nullptr ? std::max<size_t>(1, call->signature()->results.size()) : 1;
}

// Adds `value` to `values`, or each of its results if it has several.
void Checker::Spread(const Expr* value, Values& values, Statements& out) {
  if (ResultCount(value) == 1) return values.push_back(value);
  if (const auto* sequence = value->As<typed::Sequence>()) {
    std::ranges::copy(sequence->statements, std::back_inserter(out));
    values.push_back(sequence->value);
    std::ranges::copy(sequence->other_values, std::back_inserter(values));
    return;
  }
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
      (is_inferred ? !InfersResults(written[0]) : bindings[0].type != nullptr) &&
      Lookup(bindings[0].name.text) == nullptr) {
    return DeclareRecursiveClosure(declaration, out);
  }
  Values values;
  Few<Variable*> variables;
  bool has_error = false;
  for (size_t i = 0; i < written.size(); ++i) {
    const Expr* value = Untyped(written[i]);
    std::optional<int64_t> constant = is_const ? IntegerValue(value) : std::nullopt;
    if (is_const && !constant) constant = Evaluate(written[i]);
    has_error |= IsError(value->type);
    const size_t room = RoomFor(i, written.size(), bindings.size() - variables.size());
    const Received received = Receive(value, room, values, out);
    for (size_t next = variables.size(); next < std::min(values.size(), bindings.size()); ++next) {
      variables.push_back(DeclareVariable(bindings[next], declaration, values[next], out));
      if (IsIntegerOrDyn(variables.back()->type)) variables.back()->constant = constant;
    }
    RaiseIfUnread(received, variables, out);
  }
  if (values.size() > bindings.size())
    Error(declaration.span, kTooManyInitializers, values.size(), Counted(bindings.size(), "name"));
  for (const syntax::Binding& binding : bindings.subspan(variables.size())) {
    const auto [name, span] = binding.name;
    const Expr* value = has_error     ? build_.Error(span)
                        : is_const    ? Error(span, kConstWithoutValue, name)
                        : is_inferred ? Error(span, kCannotInfer, fmt::format("'{}'", name))
                                      : nullptr;
    if (is_inferred && values.size() == 1 && variables[0]->type->Is(TypeKind::kList))
      Advise(span, "a list is not unpacked: name it, and write 'parts[0]' and 'parts[1]'");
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
  variable->fits_deci32 = declaration.is_inferred && FitsDeci32(value);
  variable->is_file_level = AtFileLevel();
  if (variable->is_file_level) at_.body->file_variables.push_back(variable);
  if (linter() != nullptr && value != nullptr) linter()->SeeDeclaration(binding, *variable, value);
  value = value != nullptr ? Initializer(value, variable->type)
                           : build_.Expr<typed::Default>(span, variable->type);
  NoteStored(value, variable);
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
  const Expr* value = Initializer(Untyped(declaration.values[0]), type);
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
      !type->Is(TypeKind::kOptional) && !IsError(type)) {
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
  const TokenKind operation = assignment.operation.kind;
  const bool is_compound = operation != TokenKind::kAssign && operation != TokenKind::kLeftArrow;
  if (assignment.targets.size() > 1 || assignment.values.size() > 1 ||
      (!is_compound && IsBlank(assignment.targets[0]))) {
    return AssignSeveral(assignment, out);
  }
  const Expr* place = Target(assignment.targets[0]);
  const Expr* value = Untyped(assignment.values[0]);
  if (linter() != nullptr) linter()->SeeAssignment(assignment, place, value, at_.in_class);
  if (ResultCount(value) > (HasTrailingResult(value) ? 2 : 1) && !is_compound) {
    return Error(assignment.span, kAssignmentCount, Counted(ResultCount(value), "value"),
                 "1 target");
  }
  if (is_compound || is_expression || IsByte(place)) {
    place = Pin(place, value->has_effects || is_expression, out);
  }
  if (is_compound) {
    value = Operate(assignment.operation, place, EvaluateFirst(Beside(value, place->type), out));
  } else if (Variable* variable = VariableOf(place); variable != nullptr && !is_expression) {
    Values values;
    RaiseIfUnread(Receive(value, 1, values, out), {variable}, out);
    value = values[0];
  }
  NoteWrite(place, is_expression);
  Store(place, ValueFor(place, value, {.is_completed = operation == TokenKind::kLeftArrow}), out);
  return place;
}

// In `x += f()`, the call may change `x` or wait while another task does, so it comes first. The
// parts of a string stay apart, so that they can still be appended in place.
const Expr* Checker::EvaluateFirst(const Expr* value, Statements& out) {
  if (!value->has_effects || value->type->Is(TypeKind::kNothing)) return value;
  const auto* concat = value->As<typed::Concat>();
  if (concat == nullptr) {
    const Expr* evaluated = Temporary(value, out);
    VariableOf(evaluated)->fits_deci32 = FitsDeci32(value);
    return evaluated;
  }
  Values parts;
  for (const Expr* part : concat->parts) parts.push_back(Temporary(part, out));
  return build_.Expr<typed::Concat>(value->span, value->type, arena_.Copy(parts));
}

// Every value is evaluated before any is stored.
const Expr* Checker::AssignSeveral(const syntax::Assignment& assignment, Statements& out) {
  const syntax::Exprs targets = assignment.targets;
  Values given;
  for (const syntax::Expr* expr : assignment.values) given.push_back(Untyped(expr));
  Values places;
  Few<Variable*> variables;
  for (const syntax::Expr* target : targets) {
    const Symbol* blank = IsBlank(target) ? Lookup("_") : nullptr;
    const bool is_discarded = IsBlank(target) && (blank == nullptr || !blank->As<Variable>());
    places.push_back(is_discarded ? nullptr : Pin(Target(target), true, out));
    variables.push_back(is_discarded ? nullptr : VariableOf(places.back()));
  }
  Values values;
  for (size_t at = 0; at < given.size(); ++at) {
    const size_t first = values.size();
    const size_t room = RoomFor(at, given.size(), targets.size() - std::min(first, targets.size()));
    RaiseIfUnread(Receive(given[at], room, values, out), variables, out);
    for (size_t i = first; i < std::min(values.size(), targets.size()); ++i) {
      if (places[i] != nullptr && IsBlank(targets[i]) && !Fits(values[i], places[i]->type, {}))
        places[i] = nullptr;
      values[i] = Temporary(
          places[i] != nullptr ? SnapshotFor(places[i], values[i]) : Infer(values[i]), out);
    }
  }
  if (values.size() != targets.size()) {
    if (std::ranges::any_of(given, IsError, &Expr::type)) return build_.Error(assignment.span);
    return Error(assignment.span, kAssignmentCount, Counted(values.size(), "value"),
                 Counted(targets.size(), "target"));
  }
  for (size_t i = 0; i < places.size(); ++i) {
    if (places[i] == nullptr) continue;
    NoteWrite(places[i], /*in_expression=*/true);
    Store(places[i], values[i], out);
  }
  return places[0] != nullptr ? places[0] : values[0];
}

// `value` as it is to be stored in `place`, and safe from the stores that come before that.
const Expr* Checker::SnapshotFor(const Expr* place, const Expr* value) {
  value = ValueFor(place, value, {});
  if (IsRecordInArray(place) && value->type->Is(TypeKind::kRecord))
    return build_.Expr<typed::Clone>(value->span, value->type, value);
  return IsRebound(place) ? value : build_.Unshared(value);
}

const Expr* Checker::Target(const syntax::Expr* target) {
  Variable* unread = nullptr;
  if (const auto* name = target->As<syntax::Name>()) {
    const Symbol* symbol = Lookup(name->path);
    if (symbol != nullptr && symbol->As<Variable>() && !symbol->As<Variable>()->is_read)
      unread = symbol->As<Variable>();
    if (symbol != nullptr && symbol->As<ClassField>() == nullptr &&
        (symbol->As<Variable>() == nullptr || symbol->As<Variable>() == at_.self)) {
      return Error(target->span, kAssignmentToNonVariable, symbol->name);
    }
  } else if (!target->Is<syntax::Member>() && !target->Is<syntax::Index>()) {
    return Error(target->span, kNotAssignable);
  }
  const Expr* place = Untyped(target);
  if (unread != nullptr) unread->is_read = false;
  if (!IsPlace(place) && !IsError(place->type)) return Error(target->span, kNotAssignable);
  if (place->Is<typed::VariableRef>()) {
    NoteShared(VariableOf(place), target->span, Sharing::Access::kAssignment);
  } else {
    NoteChanged(place, target->span);
  }
  NoteWrittenThrough(IsByte(place) ? place->As<typed::ElementRef>()->container : place,
                     /*includes_variable=*/false);
  return IsError(place->type) || CheckWritable(place) ? place : build_.Error(target->span);
}

bool Checker::CheckWritable(const Expr* place) {
  if (IsByte(place) && !IsPlace(place->As<typed::ElementRef>()->container)) {
    Error(place->span, kNotAssignable);
    return false;
  }
  const auto* written =
      (IsByte(place) ? place->As<typed::ElementRef>()->container : place)->As<typed::FieldRef>();
  features_.writes_results |=
      written != nullptr && written->object->type->is_result && !at_.unit->source.is_standard();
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
  if (!place->Is<typed::VariableRef>() || (place->type->Is(TypeKind::kArray) && !IsRebound(place)))
    return;
  Variable& variable = *VariableOf(place);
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
                                        false, field->observers);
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
    features_.writes_string_bytes = true;
    const auto* byte = place->As<typed::ElementRef>();
    if (value->has_effects) value = Temporary(value, out);
    const Expr* changed = build_.Expr<typed::Primitive>(
        span, byte->container->type, typed::Primitive::Operation::kWithByte,
        build_.List({byte->container, byte->index, value}));
    return out.push_back(build_.Stmt<typed::Assign>(span, byte->container, changed));
  }
  if (IsRecordInArray(place) || (place->type->Is(TypeKind::kArray) && !IsRebound(place))) {
    const Padding padding = KeepsRest(place) ? Padding::kKeep : Padding::kDefault;
    if (IsRecordInArray(place)) place = DetachVariables(place, value, out);
    return out.push_back(build_.Stmt<typed::Overwrite>(span, place, value, padding));
  }
  if (Variable* variable = VariableOf(place)) NoteStored(value, variable);
  out.push_back(build_.Stmt<typed::Assign>(
      span, place, place->Is<typed::VariableRef>() ? value : build_.Unshared(value)));
}

}  // namespace fw::sema
