#include "runtime/sema/unused_names.h"

#include <algorithm>
#include <unordered_set>

#include "runtime/sema/warnings.h"
#include "runtime/syntax/lexer.h"

namespace fw::sema {
namespace {

constexpr Span kWholeFile = {0, UINT32_MAX};

// To get at one result of a call, the others must be named too.
bool Unpacks(const syntax::VarDecl& declaration) {
  return !declaration.values.empty() && declaration.values.size() < declaration.bindings.size();
}

}  // namespace

UnusedNames::UnusedNames(const Unit& unit, Diagnostics& warnings)
    : unit_(unit), warnings_(warnings) {
  Diagnostics ignored;
  const std::vector<syntax::Token> tokens = syntax::Lex(unit.source, {}, ignored).tokens;
  for (const syntax::Token& token : tokens) {
    if (token.kind != syntax::TokenKind::kIdentifier) continue;
    Mentions& mentions = mentions_[unit.source.Text(token.span)];
    mentions.offsets.push_back(token.span.begin);
    mentions.is_module |= (&token)[1].kind == syntax::TokenKind::kColonColon;
  }
}

bool UnusedNames::IsMentionedOnce(const syntax::Identifier& name, Span within) const {
  const auto found = mentions_.find(name.text);
  if (found == mentions_.end()) return false;
  const std::vector<uint32_t>& all = found->second.offsets;
  return std::ranges::lower_bound(all, within.end) - std::ranges::lower_bound(all, within.begin) ==
         1;
}

void UnusedNames::CheckLocals(syntax::Stmts block, const Scope& scope) {
  for (const syntax::Stmt* statement : block) {
    const auto* declaration = statement->As<syntax::VarDecl>();
    if (declaration == nullptr || Unpacks(*declaration)) continue;
    for (const auto& [name, type] : declaration->bindings) {
      const Symbol* symbol = scope.FindHere(name.text);
      const auto* variable = symbol != nullptr ? symbol->As<typed::Variable>() : nullptr;
      if (variable == nullptr || name.text.starts_with('_')) continue;
      // The checker sees no read in the size of an array, in an assignment that is a value, or in
      // the parts of a generic that it skips for lack of types.
      const bool may_be_read =
          variable->is_const || variable->is_volatile || scope.instantiation() != nullptr;
      if (may_be_read ? !IsMentionedOnce(name, name.span.To(block.back()->span))
                      : variable->is_read)
        continue;
      warnings_.Report(unit_.source, name.span,
                       variable->is_assigned ? kUnreadVariable : kUnusedVariable, name.text);
    }
  }
}

// Bringing a file of the user's runs it, which may be all that is wanted.
void UnusedNames::CheckBring(const syntax::Bring& bring) {
  for (const syntax::Identifier& name : bring.names) {
    if (IsMentionedOnce(name, kWholeFile))
      warnings_.Report(unit_.source, name.span, kUnusedBring, name.text);
  }
  const auto [target, span] = bring.target;
  const auto module = unit_.modules.find(target);
  if (!bring.is_path && bring.names.empty() && module != unit_.modules.end() &&
      module->second.unit->source.is_standard() && !mentions_.at(target).is_module) {
    warnings_.Report(unit_.source, span, kUnusedBring, target);
  }
}

void UnusedNames::CheckBrings(syntax::Stmts statements) {
  for (const syntax::Stmt* statement : statements) {
    if (const auto* bring = statement->As<syntax::Bring>()) CheckBring(*bring);
    if (const auto* module = statement->As<syntax::ModuleDecl>()) CheckBrings(module->statements);
  }
}

void UnusedNames::CheckFileLevel(const std::function<bool()>& is_script) {
  CheckBrings(unit_.tree.statements);
  // Standard modules share their private names with one another, and with the checker.
  if (unit_.source.is_standard()) return;
  const bool is_module = unit_.module_scope != nullptr;
  std::unordered_set<uint32_t> unpacked;
  for (const syntax::Stmt* statement :
       is_module ? unit_.module_heading->statements : unit_.tree.statements) {
    const auto* declaration = statement->As<syntax::VarDecl>();
    if (declaration == nullptr || !Unpacks(*declaration)) continue;
    for (const auto& [name, type] : declaration->bindings) unpacked.insert(name.span.begin);
  }
  for (const Symbol* symbol : (is_module ? *unit_.module_scope : unit_.scope).symbols()) {
    const auto& [name, meaning, source, span] = *symbol;
    const bool is_own = is_module ? IsPrivateName(name) && name != "_"
                                  : !name.starts_with('_') && !name.starts_with("test_");
    if (!is_own || source != &unit_.source || unpacked.contains(span.begin) ||
        !IsMentionedOnce({name, span}, kWholeFile) || (!is_module && !is_script()))
      continue;
    const bool is_variable = symbol->As<typed::Variable>() != nullptr && !is_module;
    warnings_.Report(unit_.source, span, is_variable ? kUnusedVariable : kUnusedDeclaration, name);
  }
}

}  // namespace fw::sema
