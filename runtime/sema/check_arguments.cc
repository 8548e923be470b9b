// Matching arguments to parameters, and passing them.

#include <algorithm>

#include "runtime/sema/checker.h"
#include "runtime/sema/linter.h"

namespace fw::sema {
namespace {

// The parameters that arguments are written for: not `self`, nor a native's rest.
struct Expected {
  Expected(const Type* signature, const Callable* callable, bool has_receiver)
      : takes_rest(callable != nullptr && callable->function->native != nullptr &&
                   callable->function->native->takes_rest),
        parameters(signature->parameters.subspan(
            has_receiver || (callable != nullptr && callable->owner != nullptr) ? 1 : 0)) {
    if (callable != nullptr) defaults = callable->defaults.last(parameters.size());
    if (takes_rest) parameters = parameters.first(parameters.size() - 1);
  }

  [[nodiscard]] bool Takes(size_t count) const {
    if (count >= parameters.size()) return takes_rest || count == parameters.size();
    return !defaults.empty() && defaults[count] != nullptr;
  }

  [[nodiscard]] Parameter At(size_t index) const {
    return index < parameters.size() ? parameters[index] : Parameter{&kDynType};
  }

  [[nodiscard]] std::string Describe() const {
    std::string text;
    for (size_t i = 0; i < parameters.size(); ++i) {
      text += fmt::format("{}{}{}{}", i == 0 ? "" : ", ", parameters[i].is_inout ? "inout " : "",
                          Spell(parameters[i].type),
                          !defaults.empty() && defaults[i] != nullptr ? " = ..." : "");
    }
    return "(" + text + (takes_rest ? ", ...)" : ")");
  }

  bool takes_rest;
  std::span<const Parameter> parameters;
  std::span<const Expr*> defaults;
};

// A method of lists or maps has its receiver as a parameter, `self`.
std::string WrittenTypesOf(const Callable& generic) {
  std::string text;
  for (const syntax::Parameter& parameter : generic.syntax->function.parameters) {
    if (parameter.name.text == "self") continue;
    text.append(text.empty() ? "" : ", ")
        .append(parameter.type != nullptr ? generic.unit->source.Text(parameter.type->span)
                                          : "dyn");
  }
  return "(" + text + ")";
}

const char* DescribeLiteral(const typed::Literal& literal) {
  if (literal.shape == typed::Literal::Shape::kText) return "str";
  return literal.shape == typed::Literal::Shape::kClosure ? "a closure" : "a literal";
}

// A list's or map's element may move during the call, and a byte or a record in an array is not
// held the way a variable is.
bool NeedsCopying(const Expr* place) {
  if (const auto* field = place->As<typed::FieldRef>())
    return field->observers.will_get != nullptr || field->observers.will_set != nullptr;
  const auto* element = place->As<typed::ElementRef>();
  if (element == nullptr || place->type->Is(TypeKind::kArray)) return !IsPlace(place);
  return IsRecordInArray(place) || !element->container->type->Is(TypeKind::kArray);
}

}  // namespace

bool Checker::Accepts(const Parameter& parameter, const Expr* argument) {
  if (IsError(parameter.type) || IsError(argument->type)) return true;
  if (parameter.is_inout) return IsPlace(argument) && SameType(argument->type, parameter.type);
  return Fits(argument, parameter.type, {.is_completed = parameter.type->Is(TypeKind::kRecord)});
}

bool Checker::Accepts(const Callable& callable, const Arguments& arguments) {
  const Expected expected(callable.function->type, &callable, arguments.receiver != nullptr);
  for (size_t i = 0; i < arguments.values.size(); ++i) {
    if (!Accepts(expected.At(i), arguments.values[i])) return false;
  }
  return expected.Takes(arguments.values.size());
}

bool Checker::HasError(const Arguments& arguments) {
  const auto is_error = [&](const syntax::TypeName* name) { return IsError(Resolve(name)); };
  return std::ranges::any_of(arguments.values, IsError, &Expr::type) ||
         std::ranges::any_of(arguments.type_arguments, is_error);
}

// Whether the argument fits only by being rounded, joined, checked for null or stripped of its
// type.
bool Checker::IsLastResort(const Type* parameter, const Expr* argument) const {
  const auto* literal = argument->As<typed::Literal>();
  while (literal != nullptr && literal->shape == typed::Literal::Shape::kChoice) {
    const bool is_first = literal->parts[1]->Is<typed::Literal>();
    literal = literal->parts[is_first ? 1 : 2]->As<typed::Literal>();
  }
  if (literal != nullptr) {
    return literal->shape == typed::Literal::Shape::kText
               ? !types_.IsTemplate(parameter)
               : literal->shape == typed::Literal::Shape::kRecord && parameter == &kDynType;
  }
  const Type* type = argument->type;
  if (parameter == &kDeci32Type) return type == &kDeciType;
  if (parameter == &kDynType) return type->Is(TypeKind::kRecord);
  if (type->Is(TypeKind::kOptional)) return !parameter->Is(TypeKind::kOptional);
  return parameter->Is(TypeKind::kRecord) && IsPrimitiveOrDyn(type);
}

// A last resort is taken only if nothing else fits.
Callable* Checker::FirstAccepting(const Few<Callable*>& candidates, const Arguments& arguments) {
  Callable* last_resort = nullptr;
  for (Callable* written : candidates) {
    Callable* candidate = Specialize(*written, arguments, /*reports=*/false);
    if (candidate == nullptr || !Accepts(*candidate, arguments)) continue;
    const Expected expected(candidate->function->type, candidate, arguments.receiver != nullptr);
    bool is_last_resort = false;
    for (size_t i = 0; i < arguments.values.size(); ++i)
      is_last_resort |= IsLastResort(expected.At(i).type, arguments.values[i]);
    if (!is_last_resort) return candidate;
    if (last_resort == nullptr) last_resort = candidate;
  }
  return last_resort;
}

// Reports whatever stops the call.
bool Checker::CheckAgainst(const Type* signature, const Callable* callable,
                           const Arguments& arguments) {
  const Expected expected(signature, callable, arguments.receiver != nullptr);
  if (!expected.Takes(arguments.values.size())) {
    Error(arguments.span, kArgumentCount, arguments.name,
          Counted(arguments.values.size(), "argument"), expected.Describe());
    return false;
  }
  bool fits = true;
  for (size_t i = 0; i < arguments.values.size(); ++i) {
    const Expr* argument = arguments.values[i];
    const Parameter parameter = expected.At(i);
    if (Accepts(parameter, argument)) continue;
    fits = false;
    if (parameter.is_inout && !IsPlace(argument)) {
      Error(argument->span, kInoutNeedsPlace);
    } else if (const std::string found = Describe(argument); found != kErrorType.name) {
      Error(argument->span, kArgumentMismatch, arguments.name, found,
            (parameter.is_inout ? "inout " : "") + Spell(parameter.type));
      if (!parameter.is_inout) Advise(argument->span, AdviceOnMismatch(argument, parameter.type));
    }
  }
  return fits;
}

typed::Call* Checker::Invoke(Callable& callable, const Arguments& arguments) {
  NoteUse(callable, arguments.span);
  NoteMeaning(arguments.span, &callable.unit->source, callable.syntax->name.span);
  if (linter() != nullptr)
    linter()->SeeCall(callable, {arguments.values.data(), arguments.values.size()});
  typed::Call* call = build_.DirectCall(arguments.span, callable.function, {});
  if (callable.function->method_number >= 0) call->dispatch = typed::Call::Dispatch::kMethod;
  Pass(*call, &callable, arguments);
  const Native* native = callable.function->native;
  if (native != nullptr && native->asks_if_main)
    call->arguments =
        build_.List({build_.Integer(arguments.span, &kBoolType, at_.unit->is_brought ? 0 : 1)});
  if (callable.unit->source.is_standard() && callable.unit->module_name == kParallelModule &&
      !at_.unit->source.is_standard()) {
    backlog_.parallel_calls.push_back({call, &diagnostics()});
  }
  return call;
}

// The arguments are known to fit.
void Checker::Pass(typed::Call& call, const Callable* callable, const Arguments& arguments) {
  const Expected expected(call.signature(), callable, arguments.receiver != nullptr);
  Values given = arguments.values;
  for (size_t i = given.size(); i < expected.parameters.size(); ++i)
    given.push_back(expected.defaults[i]);
  bool copies = false;
  for (size_t i = 0; i < given.size(); ++i)
    copies |= expected.At(i).is_inout && NeedsCopying(given[i]);

  // Copying in comes before the call, so to keep their order the other arguments do too.
  Statements before;
  Statements snapshots;
  Statements after;
  const auto in_order = [&](const Expr* value) {
    return copies ? Temporary(value, before) : value;
  };
  Values values;
  if (arguments.receiver != nullptr) values.push_back(in_order(arguments.receiver));
  Values rest;
  for (size_t i = 0; i < given.size(); ++i) {
    const auto [type, is_inout] = expected.At(i);
    if (is_inout && !IsError(given[i]->type) && !IsError(type)) {
      values.push_back(PassInout(given[i], before, snapshots, after));
      continue;
    }
    const Expr* value = Coerce(given[i], type, {.is_completed = type->Is(TypeKind::kRecord)});
    if (type->Is(TypeKind::kRecord) && given[i]->type != nullptr) {
      const size_t position = call.signature()->parameters.size() - expected.parameters.size() + i;
      NotePassed(value, {&call, callable != nullptr ? callable->function : nullptr, position});
    }
    (i < expected.parameters.size() ? values : rest).push_back(in_order(build_.Unshared(value)));
  }
  if (expected.takes_rest) {
    values.push_back(
        build_.Expr<typed::Elements>(call.span, types_.ListOf(&kDynType), arena_.Copy(rest)));
  }
  call.arguments = arena_.Copy(values);
  call.before = arena_.Copy(before);
  after.insert(after.begin(), snapshots.begin(), snapshots.end());
  call.after = arena_.Copy(after);
  call.check_result = CheckerOfLastResult(call.signature());
  call.has_effects |= std::ranges::any_of(values, &Expr::has_effects);
}

// An array is already an address. What is not a place is a default argument. All the `snapshots`
// are taken before anything is copied out, since one argument may now refer to another's element.
const Expr* Checker::PassInout(const Expr* place, Statements& before, Statements& snapshots,
                               Statements& after) {
  if (IsPlace(place) && !CheckWritable(place)) return build_.Error(place->span);
  NoteWrittenThrough(place, /*includes_variable=*/true);
  if (place->type->Is(TypeKind::kArray)) return place;
  if (NeedsCopying(place)) {
    const Expr* original = Pin(place, /*others_have_effects=*/true, before);
    Variable* copy = NewVariable("", place->type);
    before.push_back(build_.Stmt<typed::Declare>(place->span, copy, original));
    place = build_.Ref(place->span, copy);
    if (IsRecordInArray(original)) {
      const Expr* was_replaced = CompareAddresses(Comparison::kNotEqual, place, original);
      snapshots.push_back(build_.If(was_replaced, ReplaceWithCopy(place)));
      Statements copy_out;
      Store(original, place, copy_out);
      after.push_back(build_.If(was_replaced, build_.Block(place->span, copy_out)));
    } else if (IsPlace(original)) {
      NoteWrite(original, /*in_expression=*/true);
      Store(original, place, after);
    }
  }
  NoteWrite(place, /*in_expression=*/true);
  if (Variable* variable = VariableOf(place)) variable->is_address_taken = true;
  return build_.Expr<typed::AddressOf>(place->span, &kNullType, place);
}

std::string Checker::Describe(const Arguments& arguments) {
  std::string text;
  for (const Expr* value : arguments.values) {
    text += (text.empty() ? "" : ", ") + (value->type != nullptr
                                              ? Spell(value->type)
                                              : DescribeLiteral(*value->As<typed::Literal>()));
  }
  return text;
}

std::string Checker::Describe(const Few<Callable*>& candidates) {
  std::string text;
  for (const Callable* candidate : candidates) {
    text += (text.empty() ? "" : " or ") +
            (candidate->generic != nullptr
                 ? WrittenTypesOf(*candidate)
                 : Expected(candidate->function->type, candidate, false).Describe());
  }
  return text.empty() ? "()" : text;
}

}  // namespace fw::sema
