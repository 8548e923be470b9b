#include "runtime/sema/instantiation_errors.h"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace fw::sema {
namespace {

// From the nearest outwards. The middle of a long chain is left out.
std::vector<Diagnostic::Use> UsesLeadingTo(std::span<const Reached> reached, size_t last) {
  constexpr size_t kMaxShown = 4;
  constexpr size_t kMaxNameBytes = 80;
  std::vector<Diagnostic::Use> uses;
  for (size_t at = last; at != SIZE_MAX; at = reached[at].user) {
    const auto [used, source, span] = reached[at].use;
    if (source->is_standard()) continue;
    if (uses.size() == kMaxShown) uses.pop_back();
    const bool is_long = used->name.size() > kMaxNameBytes;
    uses.push_back({source, span, used->name.substr(0, kMaxNameBytes) + (is_long ? "..." : "")});
  }
  return uses;
}

// Nobody has the source of a standard module at hand, so the error is shown at the script's use.
void MoveToFirstUse(Diagnostic& error) {
  const Diagnostic::Use use = error.uses.front();
  error.uses.erase(error.uses.begin());
  error.source = use.source;
  error.span = use.span;
  error.message = fmt::format("{} cannot be used: {}", use.name, error.message);
  error.hint = "see the manual for the types that it takes";
}

}  // namespace

std::vector<Reached> Reach(std::span<const Instantiation::Use> uses) {
  std::vector<Reached> reached;
  std::unordered_set<const Instantiation*> seen;
  const auto add = [&](std::span<const Instantiation::Use> next, size_t user) {
    for (const Instantiation::Use& use : next) {
      if (seen.insert(use.used).second) reached.push_back({use, user});
    }
  };
  add(uses, SIZE_MAX);
  for (size_t at = 0; at < reached.size(); ++at) add(reached[at].use.used->uses, at);
  return reached;
}

void ReportInstantiationErrors(Unit& unit, std::span<const Instantiation* const> trials) {
  std::set<std::pair<const Source*, uint32_t>> places;
  const auto report = [&](Diagnostic error) {
    if (places.emplace(error.source, error.span.begin).second)
      unit.diagnostics.Add(std::move(error));
  };
  // Any other error may come from not knowing the types.
  for (const Instantiation* trial : trials) {
    for (const Diagnostic& error : trial->diagnostics.all()) {
      if (error.code.ends_with("NotFound")) report(error);
    }
  }
  const std::vector<Reached> reached = Reach(unit.uses);
  for (size_t at = 0; at < reached.size(); ++at) {
    for (Diagnostic error : reached[at].use.used->diagnostics.all()) {
      error.uses = UsesLeadingTo(reached, at);
      if (error.source->is_standard() && !error.uses.empty()) MoveToFirstUse(error);
      report(std::move(error));
    }
  }
}

}  // namespace fw::sema
