#include "cmd/flowwing/lsp/findings.h"

#include "cmd/flowwing/lsp/fixes.h"
#include "runtime/sema/linter.h"
#include "stdlib/modules.h"

namespace fw::cmd::lsp {
namespace {

// The protocol's DiagnosticSeverity and DiagnosticTag.
constexpr int kError = 1;
constexpr int kWarning = 2;
constexpr int kUnnecessary = 1;

json::object Published(const Diagnostic& diagnostic, const Source& source, Span span) {
  std::string message = diagnostic.message + "\nhint: " + diagnostic.hint;
  for (const auto& [user, where, name] : diagnostic.uses)
    message += fmt::format("\nin {}, used at {}", name, user->Place(where));
  json::object published = {{"range", RangeOf(source, span)},
                            {"severity", diagnostic.is_warning ? kWarning : kError},
                            {"source", "flowwing"},
                            {"code", diagnostic.code},
                            {"message", message}};
  if (diagnostic.code == "UnusedName" || diagnostic.code == "UnreachableCode")
    published["tags"].emplace_array().push_back(kUnnecessary);
  return published;
}

json::object Action(const Fix& fix, const Document& document, const json::value& diagnostic) {
  json::object changes;
  changes[document.uri].emplace_array().push_back(
      {{"range", RangeOf(document.source, fix.span)}, {"newText", fix.text}});
  json::object action = {{"title", fix.title}, {"kind", "quickfix"}, {"isPreferred", true}};
  action["diagnostics"].emplace_array().push_back(diagnostic);
  action["edit"].emplace_object()["changes"] = std::move(changes);
  return action;
}

uint32_t LineOf(const json::value& range, std::string_view end) {
  return range.at(end).at("line").to_number<uint32_t>();
}

}  // namespace

// The errors of a file that a document brings show there as one, at the `bring`.
std::map<std::string, Findings> Diagnose(const Workspace& workspace) {
  constexpr size_t kMaxPublished = 200;
  Snapshot snapshot(workspace);
  frontend::Analysis analysis(snapshot.files(), stdlib::Modules());
  std::map<std::string, sema::Linter> linters;
  analysis.analyzer.Watch([&](sema::Unit& unit) {
    if (const Document* document = snapshot.DocumentOf(unit.source))
      linters.try_emplace(document->uri, unit);
  });
  std::map<std::string, Findings> all;
  for (const auto& [uri, document] : workspace.documents) {
    analysis.Check(document.source.name());
    all[uri];
  }
  const auto publish = [&](const Diagnostic& diagnostic, const Source& source, Span span) {
    const Document* document = snapshot.DocumentOf(source);
    if (document == nullptr) return;
    auto& [diagnostics, fixes] = all[document->uri];
    if (diagnostics.size() == kMaxPublished) return;
    diagnostics.push_back(Published(diagnostic, source, span));
    if (&source != diagnostic.source || span.begin != diagnostic.span.begin) return;
    if (const std::optional<Fix> fix = FixFor(diagnostic))
      fixes.push_back(Action(*fix, *document, diagnostics.back()));
  };
  for (const Diagnostic& error : analysis.errors.all()) {
    publish(error, *error.source, error.span);
    if (!error.uses.empty()) publish(error, *error.uses.back().source, error.uses.back().span);
  }
  frontend::MayBeBrought may_be_brought(snapshot.files(),
                                        [&] { return snapshot.Scripts(nullptr); });
  for (auto& [uri, linter] : linters) {
    if (!all[uri].diagnostics.empty()) continue;
    const Diagnostics warnings = linter.Finish(std::ref(may_be_brought));
    for (const Diagnostic& warning : warnings.all())
      publish(warning, *warning.source, warning.span);
  }
  return all;
}

json::array FixesIn(const Findings& findings, const json::value& range) {
  json::array fixes;
  for (const json::value& fix : findings.fixes) {
    const json::value& about = fix.at("diagnostics").at(0).at("range");
    if (LineOf(about, "start") <= LineOf(range, "end") &&
        LineOf(range, "start") <= LineOf(about, "end"))
      fixes.push_back(fix);
  }
  return fixes;
}

}  // namespace fw::cmd::lsp
