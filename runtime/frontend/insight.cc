#include "runtime/frontend/insight.h"

#include <algorithm>

namespace fw::frontend {
namespace {

using Kind = Candidate::Kind;

// A method of lists or maps that is an instruction has no declaration, so is known by its name.
std::vector<Candidate> MeaningsOf(const sema::Reference& reference, std::vector<Candidate> all) {
  std::erase_if(all, [&](const Candidate& each) {
    return each.name != reference.source->Text(reference.span);
  });
  std::ranges::stable_partition(all, [&](const Candidate& each) {
    return each.source == reference.declared_in && each.span.begin == reference.declaration.begin;
  });
  if (all.empty()) return all;
  const Kind kind = all[0].kind;
  std::erase_if(all, [&](const Candidate& each) { return each.kind != kind; });
  if (kind != Kind::kFunction && kind != Kind::kMethod) all.resize(1);
  return all;
}

std::string DeclarationOfCase(const Type* type) {
  std::string fields;
  for (const Field& field : type->fields)
    fields += fmt::format("{}{}: {}", fields.empty() ? "(" : ", ", field.name, Spell(field.type));
  return fmt::format("{}.{}{}{}", Spell(type), type->name, fields, fields.empty() ? "" : ")");
}

// A function's heading, without the first parameter if the checker gives that: the list, map or
// string of a method, or a private one.
std::string AsCalled(const Candidate& function) {
  const std::string_view heading = function.heading;
  if (function.source == nullptr || !function.source->is_standard()) return std::string(heading);
  const size_t first = heading.find('(') + 1;
  const bool is_of_collection = heading.substr(first).starts_with("self: ");
  if (!is_of_collection && function.owner != sema::kTextOwner && heading[first] != '_')
    return std::string(heading);
  std::string_view rest = heading.substr(heading.find_first_of(",)", first));
  if (rest.starts_with(", ")) rest.remove_prefix(2);
  return fmt::format("({}", rest);
}

// Unless it stands right above a declaration, whose comment it then is.
std::string CommentOfFile(const Source& source) {
  for (uint32_t line = 1; line <= source.line_count(); ++line) {
    const std::string_view text = source.Text(source.Line(line));
    if (text.starts_with("/;") || text.starts_with("#!")) continue;
    const bool is_apart = text.empty() || text.starts_with("module") || text.starts_with("bring");
    return is_apart ? source.CommentAbove(line) : "";
  }
  return "";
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
      candidates.push_back({Kind::kModule, unit.source.Text(found->span), &bring->brought->source});
    for (const StandardModule& module : analyzer.modules()) {
      if (module.name != sema::kBuiltinModule) candidates.push_back({Kind::kModule, module.name});
    }
  }
  return Insight{found->span, candidates, MeaningsOf(*found, candidates)};
}

std::string Declaration(const Candidate& candidate, std::string_view prefix) {
  const auto& [kind, own_name, source, span, type, heading, owner] = candidate;
  const std::string name = std::string(prefix).append(own_name);
  const auto typed = [&](std::string_view keyword) {
    return type != nullptr ? fmt::format("{}{}: {}", keyword, name, Spell(type))
                           : fmt::format("{}{}{}", keyword, name, heading);
  };
  switch (kind) {
    case Kind::kVariable: return typed("var ");
    case Kind::kConstant: return typed("const ");
    case Kind::kField: return typed("");
    case Kind::kType: return std::string(heading);
    case Kind::kModule: return fmt::format("module [{}]", name);
    case Kind::kCase:
      return type != nullptr ? DeclarationOfCase(type)
                             : fmt::format("{}.{}{}", owner, own_name, heading);
    case Kind::kFunction:
    case Kind::kMethod: break;
  }
  if (type != nullptr) return fmt::format("fun {}{} -> {}", name, heading, Spell(type));
  if (kind == Kind::kFunction || own_name != "init")
    return fmt::format("fun {}{}", name, AsCalled(candidate));
  return fmt::format("new {}{}", prefix.empty() ? owner : prefix.substr(0, prefix.size() - 1),
                     heading.substr(0, heading.rfind(')') + 1));
}

std::string Comment(const Candidate& candidate) {
  const Source* source = candidate.source;
  if (source == nullptr) return "";
  if (candidate.kind == Kind::kModule) return CommentOfFile(*source);
  const uint32_t line = source->PositionOf(candidate.span.begin).line;
  // The comment above a line is about what that line starts with, and not about its parts.
  const std::string_view before = source->Text({source->Line(line).begin, candidate.span.begin});
  return before.find_first_of("({=<") == before.npos ? source->CommentAbove(line) : "";
}

}  // namespace fw::frontend
