// Records are references, but two things copy one: a store into an array, and a conversion to
// another shape. This keeps either from losing what the script wrote.

#include <algorithm>
#include <unordered_set>

#include "runtime/sema/checker.h"

namespace fw::sema {
namespace {

using enum TypeKind;

// The variable through which `part` is reached by way of records and fixed arrays alone, or null.
Variable* RecordVariableOf(const Expr* part) {
  while (true) {
    const auto* field = part->As<typed::FieldRef>();
    const auto* element = part->As<typed::ElementRef>();
    if (field != nullptr && field->object->type->Is(kRecord)) {
      part = field->object;
    } else if (element != nullptr && element->container->type->Is(kArray)) {
      part = element->container;
    } else {
      return part->Is<typed::VariableRef>() && part->type->Is(kRecord) ? VariableOf(part) : nullptr;
    }
  }
}

bool Overrides(const typed::Function& method, const typed::Function& inherited) {
  return inherited.is_overridden && method.method_number == inherited.method_number &&
         IsSubclass(method.type->parameters[0].type, inherited.type->parameters[0].type);
}

}  // namespace

// ---- Records in arrays ----

const Expr* Checker::CompareAddresses(Comparison comparison, const Expr* a, const Expr* b) {
  return build_.Compare(a->span, comparison, build_.Reinterpret(a, &kNullType),
                        build_.Reinterpret(b, &kNullType));
}

const Stmt* Checker::ReplaceWithCopy(const Expr* variable) {
  NoteWrite(variable, /*in_expression=*/true);
  return build_.Stmt<typed::Assign>(
      variable->span, variable,
      build_.Expr<typed::Clone>(variable->span, variable->type, variable));
}

// `element` is about to be overwritten with `value`, so each variable that refers to it takes a
// copy of the old record. Gives the element, which is not evaluated again.
const Expr* Checker::DetachVariables(const Expr* element, const Expr* value, Statements& out) {
  const auto* source = value->As<typed::VariableRef>();
  const auto may_refer_to_it = [&](Variable* variable) {
    if (!SameType(variable->type, element->type)) return false;
    if (source != nullptr && variable == source->variable) return false;
    if (variable->owner == at_.body->function)
      return variable->may_be_element || (at_.body->loops > 0 && !variable->is_const);
    return variable->may_be_element &&
           (variable->is_file_level || std::ranges::count(at_.body->captures, variable) > 0);
  };
  for (const Scope* scope = at_.scope; scope != nullptr; scope = scope->parent()) {
    for (const Symbol* symbol : scope->symbols()) {
      auto* variable = symbol->As<Variable>();
      if (variable == nullptr || !may_refer_to_it(variable)) continue;
      if (!element->Is<typed::VariableRef>()) element = Temporary(element, out);
      const Expr* name = Use(variable, element->span);
      out.push_back(
          build_.If(CompareAddresses(Comparison::kEqual, name, element), ReplaceWithCopy(name)));
    }
  }
  return element;
}

// ---- Records of another shape ----

void Checker::NoteWrittenThrough(const Expr* place, bool includes_variable) {
  Variable* variable = RecordVariableOf(place);
  if (variable != nullptr && (includes_variable || !place->Is<typed::VariableRef>()))
    variable->is_written_through = true;
}

void Checker::NoteStored(const Expr* value, Variable* variable) {
  if (!variable->type->Is(kRecord)) return;
  variable->may_be_element |= !value->Is<typed::Record>() && !value->Is<typed::Default>() &&
                              !value->Is<typed::Clone>() && !value->Is<typed::Constant>();
  if (const Variable* source = RecordVariableOf(value)) aliases_.emplace(source, variable);
}

void Checker::NotePassed(const Expr* value, const Recipient& recipient) {
  if (const auto* copy = value->As<typed::Clone>()) {
    backlog_.hidden_copies.push_back({copy, recipient, &at_.unit->source, &diagnostics()});
  } else if (const Variable* source = RecordVariableOf(value)) {
    aliases_.emplace(source, recipient);
  }
}

// The parameters that an argument may become. A call of a value may reach any function of its type.
Few<const Variable*> Checker::ParametersOf(const Recipient& recipient) const {
  const typed::Function* known = recipient.function;
  Few<const Variable*> parameters;
  if (known != nullptr && !known->parameters.empty())
    parameters.push_back(known->parameters[recipient.position]);
  if (known != nullptr && !known->is_overridden) return parameters;
  for (const typed::Function* each : record_takers_) {
    if (known != nullptr ? Overrides(*each, *known)
                         : SameType(each->type, recipient.call->signature())) {
      parameters.push_back(each->parameters[recipient.position]);
    }
  }
  return parameters;
}

// Whether the record that it is given may be written to, there or wherever it is handed on.
bool Checker::WritesTo(const Recipient& recipient) const {
  Few<const Variable*> pending = ParametersOf(recipient);
  std::unordered_set<const Variable*> seen;
  while (!pending.empty()) {
    const Variable* variable = pending.back();
    pending.pop_back();
    if (variable->is_written_through) return true;
    if (!seen.insert(variable).second) continue;
    for (auto [each, end] = aliases_.equal_range(variable); each != end; ++each) {
      if (const auto* const* alias = std::get_if<const Variable*>(&each->second)) {
        pending.push_back(*alias);
      } else {
        std::ranges::copy(ParametersOf(std::get<Recipient>(each->second)),
                          std::back_inserter(pending));
      }
    }
  }
  return false;
}

// Waits for the end of the file, as a function may be called above its body.
void Checker::CheckHiddenCopies() {
  for (const auto& [copy, recipient, source, errors] : std::exchange(backlog_.hidden_copies, {})) {
    if (WritesTo(recipient))
      errors->Report(*source, copy->span, kWriteToCopy, Spell(copy->operand->type),
                     Spell(copy->type));
  }
}

}  // namespace fw::sema
