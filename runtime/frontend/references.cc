#include "runtime/frontend/references.h"

#include <algorithm>

#include "runtime/syntax/lexer.h"

namespace fw::frontend {
namespace {

using Reach = Search::Reach;
using syntax::IsNamePart;

Span WordAt(std::string_view text, uint32_t offset) {
  Span word{offset, offset};
  while (word.begin > 0 && IsNamePart(text[word.begin - 1])) --word.begin;
  while (word.end < text.size() && IsNamePart(text[word.end])) ++word.end;
  return word;
}

Span StatementAround(syntax::Stmts statements, uint32_t offset) {
  for (const syntax::Stmt* statement : statements) {
    if (offset > statement->span.end) continue;
    const auto* module = statement->As<syntax::ModuleDecl>();
    return module != nullptr ? StatementAround(module->statements, offset) : statement->span;
  }
  return {};
}

Reach ReachOf(const sema::Reference& declaration) {
  const auto* place = std::get_if<sema::InScope>(&declaration.among);
  if (place == nullptr) return Reach::kMember;
  const sema::Symbol* symbol = place->scope->FindHere(declaration.source->Text(declaration.span));
  if (symbol == nullptr) return Reach::kFileLevel;
  if (symbol->As<sema::ClassField>() != nullptr) return Reach::kMember;
  const auto* variable = symbol->As<typed::Variable>();
  const bool is_local =
      variable != nullptr ? !variable->is_file_level : symbol->As<const Type>() != nullptr;
  return is_local ? Reach::kLocal : Reach::kFileLevel;
}

}  // namespace

Places Linked(const sema::Index& index, const Places& starts) {
  std::multimap<std::pair<const Source*, uint32_t>, Place> neighbours;
  const auto link = [&](Place a, Place b) {
    neighbours.insert({{a.source, a.span.begin}, b});
    neighbours.insert({{b.source, b.span.begin}, a});
  };
  for (const auto& [source, span, among, declared_in, declaration] : index.references) {
    if (declared_in != nullptr) link({source, span}, {declared_in, declaration});
  }
  for (const auto& [a, b] : index.namesakes) link(a, b);
  Places linked = starts;
  for (std::vector<Place> pending(starts.begin(), starts.end()); !pending.empty();) {
    auto [each, end] = neighbours.equal_range({pending.back().source, pending.back().span.begin});
    for (pending.pop_back(); each != end; ++each) {
      if (linked.insert(each->second).second) pending.push_back(each->second);
    }
  }
  return linked;
}

size_t FindWord(std::string_view text, std::string_view name, size_t from) {
  for (size_t at = text.find(name, from); at != text.npos; at = text.find(name, at + 1)) {
    const size_t end = at + name.size();
    if ((at == 0 || !IsNamePart(text[at - 1])) && (end == text.size() || !IsNamePart(text[end])))
      return at;
  }
  return text.npos;
}

Search::Search(Overlay& files, std::span<const StandardModule> modules,
               const std::filesystem::path& file, uint32_t offset)
    : analysis_(files, modules) {
  const std::string_view text = files.TextOf(file);
  const Span word = WordAt(text, offset);
  if (word.begin == word.end) return;
  index_.only_name =
      analysis_.analyzer.arena().CopyText(text.substr(word.begin, word.end - word.begin));
  analysis_.analyzer.checker().RecordInto(&index_);
  const sema::Unit& unit = *analysis_.Check(file);
  start_ = {&unit.source, word};
  statement_ = StatementAround(unit.tree.statements, offset);
  const bool is_name = std::ranges::any_of(index_.references, [&](const sema::Reference& each) {
    return each.source == start_.source && each.span.begin == word.begin;
  });
  // In a generic, only a use from another file may show what a member is.
  const bool is_member = word.begin > 0 && text[word.begin - 1] == '.';
  if (!is_name && !is_member) index_.only_name = {};
  Gather();
}

// A file that never writes the name may still use a generic that does, or bring a rival to it.
void Search::Widen(const ListScripts& list_scripts) {
  if (name().empty() || reach_ == Reach::kLocal) return;
  for (const std::filesystem::path& script : list_scripts()) analysis_.Check(script);
  Gather();
}

void Search::Gather() {
  places_ = Linked(index_, {start_});
  declarations_.clear();
  for (const sema::Reference& each : index_.references) {
    if (each.declared_in == nullptr || !places_.contains({each.source, each.span})) continue;
    declarations_.insert({each.declared_in, each.declaration});
    if (std::holds_alternative<sema::InBring>(each.among)) {
      reach_ = Reach::kModule;
    } else if (each.source == each.declared_in && each.span.begin == each.declaration.begin) {
      reach_ = ReachOf(each);
    }
  }
  for (const auto& [heir, inherited] : index_.namesakes) {
    if (places_.contains(inherited)) declarations_.insert(inherited);
  }
  if (declarations_.empty()) places_.clear();
}

}  // namespace fw::frontend
