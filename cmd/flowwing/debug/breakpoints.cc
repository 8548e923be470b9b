#include "cmd/flowwing/debug/breakpoints.h"

#include <filesystem>

#include "cmd/flowwing/statement_map.h"

namespace fw::cmd::debug {

Breakpoints::SitesByLine Breakpoints::SitesIn(const std::string& path) const {
  std::unordered_map<const Source*, bool> is_that_file;
  SitesByLine sites;
  for (const codegen::Site* site : code_.sites()) {
    const Source& source = *site->function->source;
    const auto [known, is_new] = is_that_file.try_emplace(&source);
    std::error_code missing;
    if (is_new)
      known->second =
          source.name() == path || std::filesystem::equivalent(source.name(), path, missing);
    if (known->second && site->starts_line)
      sites.emplace(source.PositionOf(site->span.begin).line, site);
  }
  return sites;
}

json::object Breakpoints::Set(const Arguments& arguments) {
  const auto wanted = arguments.Find<json::array>("breakpoints").value_or(json::array());
  const auto source = arguments.Get<json::object>("source");
  const SitesByLine sites = SitesIn(Arguments(source).Get<std::string>("path"));
  traps_.resize(code_.sites().size());
  for (const auto& [line, site] : sites) traps_[site->number].clear();
  // The sites alone would move a breakpoint out of a function that nothing calls.
  const std::set<uint32_t> lines =
      sites.empty() ? std::set<uint32_t>()
                    : MapStatements(*sites.begin()->second->function->source).value().lines;
  json::array answers;
  for (const json::value& each : wanted) {
    const Arguments breakpoint(each);
    json::object answer = {{"id", ++last_id_}, {"verified", false}, {"source", source}};
    try {
      const auto asked = breakpoint.Get<uint32_t>("line");
      answer["line"] = asked;
      if (sites.empty()) throw Refusal("the program runs no code of this file");
      const auto line = lines.lower_bound(asked - numbering_.line_shift);
      if (line == lines.end()) throw Refusal("there is no statement on this line or after it");
      Place(last_id_, *line, breakpoint.Find<std::string>("condition").value_or(""), sites);
      answer["line"] = int64_t{*line} + numbering_.line_shift;
      answer["verified"] = true;
    } catch (const Refusal& refusal) {
      answer["message"] = refusal.what();
    }
    answers.push_back(std::move(answer));
  }
  return {{"breakpoints", std::move(answers)}};
}

// A condition need not make sense at every site, as where it names a closure's parameter.
void Breakpoints::Place(int64_t id, uint32_t line, const std::string& condition,
                        const SitesByLine& sites) {
  const bool has_condition = condition.find_first_not_of(" \t\r\n") != std::string::npos;
  std::string objection = "nothing in the program calls this code";
  bool is_placed = false;
  for (auto [each, end] = sites.equal_range(line); each != end; ++each) {
    const codegen::Site& site = *each->second;
    try {
      const Evaluator::Code* code =
          has_condition ? &evaluator_.Compile(condition, site, Evaluator::Wanted::kTruth) : nullptr;
      traps_[site.number].push_back({id, code});
      is_placed = true;
    } catch (const Refusal& refusal) {
      objection = refusal.what();
    }
  }
  if (!is_placed) throw Refusal(objection);
}

}  // namespace fw::cmd::debug
