#include "runtime/frontend/insight.h"

#include <algorithm>

namespace fw::frontend {
namespace {

// A method of lists or maps that is an instruction has no declaration, so is known by its name.
std::vector<Candidate> MeaningsOf(const sema::Reference& reference, std::vector<Candidate> all) {
  std::erase_if(all, [&](const Candidate& each) {
    return each.name != reference.source->Text(reference.span);
  });
  std::ranges::stable_partition(all, [&](const Candidate& each) {
    return each.source == reference.declared_in && each.span.begin == reference.declaration.begin;
  });
  if (all.empty()) return all;
  const Candidate::Kind kind = all[0].kind;
  std::erase_if(all, [&](const Candidate& each) { return each.kind != kind; });
  if (kind != Candidate::Kind::kFunction && kind != Candidate::Kind::kMethod) all.resize(1);
  return all;
}

}  // namespace

std::optional<Insight> Inspect(Analyzer& analyzer, Source source, uint32_t offset,
                               Surroundings* surroundings) {
  sema::Unit& unit = analyzer.Parse(std::move(source), surroundings);
  Diagnostics ignored;
  sema::Index index;
  analyzer.Check(unit, ignored, &index);
  const auto found = std::ranges::find_if(index.references, [&](const sema::Reference& each) {
    return each.source == &unit.source && each.span.begin <= offset && offset <= each.span.end;
  });
  if (found == index.references.end()) return std::nullopt;
  std::vector<Candidate> candidates = Candidates(found->among, analyzer.checker().declarations());
  if (const auto* bring = std::get_if<sema::InBring>(&found->among)) {
    if (bring->brought != nullptr)
      candidates.push_back(
          {Candidate::Kind::kModule, unit.source.Text(found->span), &bring->brought->source});
    for (const StandardModule& module : analyzer.modules()) {
      if (module.name != sema::kBuiltinModule)
        candidates.push_back({Candidate::Kind::kModule, module.name});
    }
  }
  return Insight{found->span, candidates, MeaningsOf(*found, candidates)};
}

std::string Declaration(const Candidate& candidate) {
  using Kind = Candidate::Kind;
  const auto& [kind, name, source, span, type, heading] = candidate;
  switch (kind) {
    case Kind::kVariable: return fmt::format("var {}: {}", name, Spell(type));
    case Kind::kConstant: return fmt::format("const {}: {}", name, Spell(type));
    case Kind::kField: return fmt::format("{}: {}", name, Spell(type));
    case Kind::kType: return std::string(heading);
    case Kind::kModule: return fmt::format("module [{}]", name);
    case Kind::kCase: {
      std::string fields;
      for (const Field& field : type->fields)
        fields +=
            fmt::format("{}{}: {}", fields.empty() ? "(" : ", ", field.name, Spell(field.type));
      return fmt::format("{}.{}{}{}", Spell(type), name, fields, fields.empty() ? "" : ")");
    }
    default: break;
  }
  // A method of lists and maps is declared as a function of `self`.
  constexpr std::string_view kSelf = "(self: ";
  const size_t self = source != nullptr && source->is_standard() ? heading.find(kSelf) : SIZE_MAX;
  if (self == SIZE_MAX) return fmt::format("fun {}{}", name, heading);
  std::string_view rest = heading.substr(heading.find_first_of(",)", self));
  if (rest.starts_with(", ")) rest.remove_prefix(2);
  return fmt::format("fun {}({}", name, rest);
}

std::string Comment(const Candidate& candidate) {
  const Source* source = candidate.source;
  if (source == nullptr) return "";
  return source->CommentAbove(source->PositionOf(candidate.span.begin).line);
}

}  // namespace fw::frontend
