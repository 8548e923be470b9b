// Making the cases of a variant, and taking them apart in a `switch`.

#include <algorithm>

#include "runtime/sema/checker.h"

namespace fw::sema {
namespace {

using enum TypeKind;

constexpr int kIndexOfNull = -1;

bool IsVariantDeclaration(const Symbol& symbol) {
  if (const auto* definition = symbol.As<Definition>())
    return (definition->own != nullptr ? definition->own : definition->target)->Is(kVariant);
  if (const auto* type = symbol.As<const Type>()) return type->Is(kVariant) || IsError(type);
  const auto* generic = symbol.As<Generic>();
  const auto* declaration = generic != nullptr ? generic->syntax->As<syntax::TypeDecl>() : nullptr;
  return declaration != nullptr && !declaration->cases.empty();
}

std::string ListOf(const Few<std::string_view>& names) {
  std::string text;
  for (const std::string_view name : names) text.append(text.empty() ? "" : ", ").append(name);
  return text;
}

}  // namespace

const Type* CaseCalled(const Type* variant, std::string_view name) {
  const auto found = std::ranges::find(variant->cases, name, &Type::name);
  return found != variant->cases.end() ? *found : nullptr;
}

// Null unless `member` is a variant's name and then another. `written` is null if it is not called.
const Expr* Checker::CaseNamed(const syntax::Member& member, const syntax::Exprs* written) {
  const auto* name = member.object->As<syntax::Name>();
  const Symbol* symbol = name != nullptr && has_variants_ ? Lookup(name->path) : nullptr;
  if (symbol == nullptr || !IsVariantDeclaration(*symbol)) return nullptr;
  const Arguments arguments =
      CheckArguments(member.name, written != nullptr ? *written : syntax::Exprs());
  auto* generic = symbol->As<Generic>();
  if (generic != nullptr && name->type_arguments.empty()) {
    const std::span<syntax::CaseDecl> cases = generic->syntax->As<syntax::TypeDecl>()->cases;
    NoteName(member.name.span, CasesOf{.generic = generic});
    const auto found =
        std::ranges::find(cases, member.name.text, [](const auto& each) { return each.name.text; });
    if (found == cases.end())
      return Error(member.name.span, kCaseNotFound, symbol->name, member.name.text);
    NoteMeaning(member.name.span, &generic->unit->source, found->name.span);
    return arena_.New<PendingCase>(
        *build_.Expr<typed::Literal>(member.span, nullptr, typed::Literal::Shape::kCase,
                                     arena_.Copy(arguments.values)),
        generic, &*found, member.name.span);
  }
  const Type* variant = TypeNamed(*symbol, {{{}, name->span}, name->path, name->type_arguments});
  const Type* chosen = IsError(variant) ? variant : FindCase(variant, member.name);
  return IsError(chosen) ? build_.Error(member.span) : MakeCase(chosen, arguments);
}

const Type* Checker::FindCase(const Type* variant, const syntax::Identifier& name) {
  NoteName(name.span, CasesOf{variant});
  const Type* found = CaseCalled(variant, name.text);
  if (found == nullptr)
    return Suggest(Unknown(name, kCaseNotFound, Spell(variant), name.text), name, CasesOf{variant})
        ->type;
  NoteMeaning(name.span, found->declared->source, found->declared->name);
  return found;
}

const Expr* Checker::MakeCase(const Type* chosen, const Arguments& given) {
  const Span span = given.span;
  Arguments arguments = given;
  Few<Parameter> parameters;
  Few<const Field*> fields;
  for (const Field& field : chosen->fields) {
    const Expr* written = arguments.values.size() == fields.size() ? DefaultOf(field) : nullptr;
    if (written != nullptr) arguments.values.push_back(written);
    parameters.push_back({field.type});
    fields.push_back(&field);
  }
  if (!CheckAgainst(types_.FunctionOf({parameters.data(), parameters.size()}, {}), nullptr,
                    arguments))
    return build_.Error(span);
  if (fields.empty())
    return build_.Expr<typed::Constant>(span, chosen->parent,
                                        std::bit_cast<Slot>(chosen->constant));
  for (size_t i = 0; i < fields.size(); ++i)
    arguments.values[i] = Coerce(arguments.values[i], fields[i]->type, {.is_completed = true});
  return build_.Reinterpret(
      build_.Expr<typed::Record>(span, chosen, arena_.Copy(fields), arena_.Copy(arguments.values)),
      chosen->parent);
}

// Null unless `type` instantiates the variant of `pending`.
const Type* Checker::CaseFor(const PendingCase& pending, const Type* type) {
  const Instantiation* instantiation = declarations_.InstantiationOf(type);
  if (instantiation == nullptr || instantiation->generic != pending.variant) return nullptr;
  return CaseCalled(type, pending.syntax->name.text);
}

// The wrong number of values is left for MakeCase to report.
bool Checker::Fits(const PendingCase& pending, const Type* type) {
  if (type->Is(kDyn)) return true;
  if (pending.fitted == type) return true;
  const Type* chosen = CaseFor(pending, type);
  for (size_t i = 0; chosen != nullptr && i < std::min(pending.parts.size(), chosen->fields.size());
       ++i) {
    if (!Accepts(Parameter{chosen->fields[i].type}, pending.parts[i])) return false;
  }
  if (chosen != nullptr) pending.fitted = type;
  return chosen != nullptr;
}

const Type* Checker::InferredType(const PendingCase& pending) {
  Few<const syntax::TypeName*> written;
  for (const syntax::FieldDecl& field : pending.syntax->fields) written.push_back(field.type);
  const std::optional<TypeList> types =
      InferTypes(*pending.variant, {written.data(), written.size()},
                 {pending.parts.begin(), pending.parts.end()});
  return types ? InstantiateType(*pending.variant, types, pending.span) : nullptr;
}

// `subject` is a variant or an optional one, and can be read again without effects.
const Expr* Checker::CaseIndex(const Expr* subject) {
  const Expr* index = build_.Primitive(typed::Primitive::Operation::kCaseOf, subject, &kIntType);
  if (!subject->type->Is(kOptional)) return index;
  return build_.Expr<typed::Conditional>(subject->span, &kIntType, build_.IsNull(subject),
                                         build_.Integer(subject->span, &kIntType, kIndexOfNull),
                                         index);
}

// It becomes a switch on the case's position. With no `default`, the last case needs no test.
void Checker::SwitchOnVariant(const syntax::Switch& statement, const Expr* subject,
                              Statements& out) {
  const Type* variant = WithoutOptional(subject->type);
  const auto is_null = [](const syntax::Expr* value) { return value->Is<syntax::NullLiteral>(); };
  const bool handles_null = std::ranges::any_of(statement.cases, [&](const syntax::Case& each) {
    return each.values.empty() || std::ranges::any_of(each.values, is_null);
  });
  if (!handles_null && subject->type != variant) subject = Temporary(Unwrapped(subject), out);
  const Expr* index = Temporary(CaseIndex(subject), out);
  std::vector<bool> is_covered(variant->cases.size());
  bool has_error = false;
  Few<typed::Case> cases;
  const Stmt* otherwise = nullptr;
  ++at_.body->switches;
  for (const syntax::Case& each : statement.cases) {
    const NestedScope scope(*this);
    Statements body;
    Values tests;
    for (const syntax::Expr* pattern : each.values) {
      int position = kIndexOfNull;
      if (!is_null(pattern) || subject->type == variant) {
        const Type* chosen = CaseOfPattern(pattern, variant);
        const size_t bound = body.size();
        if (const auto* call = pattern->As<syntax::Call>())
          BindFields(call->arguments, call->span, subject, chosen, body);
        if (body.size() > bound && each.values.size() > 1) Error(pattern->span, kSharedPattern);
        has_error |= IsError(chosen);
        if (IsError(chosen)) continue;
        position = static_cast<int>(chosen->length);
        if (is_covered[position]) Error(pattern->span, kDuplicateCase, chosen->name);
        is_covered[position] = true;
      }
      tests.push_back(build_.Compare(pattern->span, Comparison::kEqual, index,
                                     build_.Integer(pattern->span, &kIntType, position)));
    }
    body.push_back(CheckScoped(each.body));
    if (!each.values.empty()) {
      cases.push_back({arena_.Copy(tests), build_.Block(each.keyword, body)});
    } else if (std::exchange(otherwise, body[0]) != nullptr) {
      Error(each.keyword, kSecondDefault);
    }
  }
  --at_.body->switches;
  Few<std::string_view> missing;
  for (const Type* each : variant->cases) {
    if (!is_covered[each->length]) missing.push_back(each->name);
  }
  if (otherwise == nullptr && !missing.empty()) {
    if (!has_error) Error(statement.subject->span, kMissingCases, ListOf(missing));
  } else if (otherwise == nullptr) {
    otherwise = cases.back().body;
    cases.pop_back();
  }
  out.push_back(build_.Stmt<typed::Switch>(statement.span, arena_.Copy(cases), otherwise,
                                           at_.body->loops == 0));
}

// It is written `Case` or `Variant.Case`, and may have names in parentheses after it.
const Type* Checker::CaseOfPattern(const syntax::Expr* pattern, const Type* variant) {
  const syntax::Expr* head =
      pattern->Is<syntax::Call>() ? pattern->As<syntax::Call>()->callee : pattern;
  if (const auto* name = head->As<syntax::Name>(); name && name->path.module.text.empty())
    return FindCase(variant, name->path.name);
  const auto* member = head->As<syntax::Member>();
  const auto* owner = member != nullptr ? member->object->As<syntax::Name>() : nullptr;
  const Symbol* symbol = owner != nullptr ? Lookup(owner->path) : nullptr;
  if (symbol != nullptr && IsVariantDeclaration(*symbol)) {
    const Instantiation* instantiation = declarations_.InstantiationOf(variant);
    if ((instantiation != nullptr && instantiation->generic == symbol->As<Generic>()) ||
        TypeNamed(*symbol, {{{}, owner->span}, owner->path, owner->type_arguments}) == variant) {
      return FindCase(variant, member->name);
    }
  }
  return Error(pattern->span, kBadPattern, Spell(variant))->type;
}

void Checker::BindFields(syntax::Exprs names, Span whole, const Expr* subject, const Type* chosen,
                         Statements& out) {
  if (!IsError(chosen) && names.size() != chosen->fields.size()) {
    Error(whole, kPatternCount, chosen->name, Counted(chosen->fields.size(), "field"),
          std::to_string(names.size()));
  }
  for (size_t i = 0; i < names.size(); ++i) {
    const Span span = names[i]->span;
    const auto* name = names[i]->As<syntax::Name>();
    const Field* field = i < chosen->fields.size() ? &chosen->fields[i] : nullptr;
    // A name that is a case would look like a test, but match anything.
    if (name == nullptr || !name->path.module.text.empty() ||
        (field != nullptr && CaseCalled(WithoutOptional(field->type), name->path.name.text))) {
      Error(span, kBadPattern, Spell(subject->type));
      continue;
    }
    if (name->path.name.text == "_") continue;
    const Expr* value = field != nullptr
                            ? build_.Expr<typed::FieldRef>(
                                  span, field->type, build_.Reinterpret(subject, chosen), field)
                            : build_.Error(span);
    Variable* variable = NewVariable(name->path.name.text, value->type);
    NoteStored(value, variable);
    out.push_back(build_.Stmt<typed::Declare>(span, variable, build_.Unshared(value)));
    Declare(name->path.name, variable);
  }
}

// The variables for the fields are declared before the test, and assigned to if it holds.
const Expr* Checker::IsCase(const syntax::TypeTest& test, const Expr* value, const Type* chosen,
                            Statements* declarations) {
  const Span span = test.span;
  Statements steps;
  const Expr* subject = Temporary(value, steps);
  const Expr* holds = build_.Compare(span, Comparison::kEqual, CaseIndex(subject),
                                     build_.Integer(span, &kIntType, chosen->length));
  if (!test.names.empty()) {
    if (declarations == nullptr) return Error(span, kBindingOutsideIf);
    Statements bindings;
    BindFields(test.names, span, subject, chosen, bindings);
    for (const Stmt*& binding : bindings) {
      const Variable* variable = binding->As<typed::Declare>()->variable;
      const Expr* field = binding->As<typed::Declare>()->value;
      const Expr* place = build_.Expr<typed::VariableRef>(span, variable->type, variable);
      const Expr* blank = KindOf(variable->type) == Kind::kRef
                              ? build_.Integer(span, variable->type, 0)
                              : build_.Default(span, variable->type);
      declarations->push_back(build_.Stmt<typed::Declare>(span, variable, blank));
      VariableOf(place)->is_assigned = VariableOf(place)->is_volatile = true;
      binding = build_.Stmt<typed::Assign>(span, place, field);
    }
    holds = build_.Expr<typed::Logical>(
        span, &kBoolType, /*is_and=*/true, holds,
        build_.After(bindings, build_.Integer(span, &kBoolType, 1), span));
  }
  return IsError(chosen) ? build_.Error(span) : build_.After(steps, holds, span);
}

}  // namespace fw::sema
