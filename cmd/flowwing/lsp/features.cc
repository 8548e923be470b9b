#include "cmd/flowwing/lsp/features.h"

#include "cmd/flowwing/completion.h"
#include "runtime/syntax/format.h"
#include "stdlib/modules.h"

namespace fw::cmd::lsp {
namespace {

using frontend::Candidate;

struct FrontEnd {
  frontend::Insight Inspect(const Source& source, const json::value& parameters) {
    return frontend::Inspect(analyzer, source, OffsetOf(source, parameters.at("position")))
        .value_or(frontend::Insight());
  }

  TypeTable types;
  frontend::Analyzer analyzer{types, stdlib::Modules()};
};

// The protocol's CompletionItemKind.
constexpr int kKeywordItem = 14;
int ItemKind(Candidate::Kind kind) {
  switch (kind) {
    case Candidate::Kind::kMethod: return 2;
    case Candidate::Kind::kFunction: return 3;
    case Candidate::Kind::kField: return 5;
    case Candidate::Kind::kVariable: return 6;
    case Candidate::Kind::kType: return 7;
    case Candidate::Kind::kModule: return 9;
    case Candidate::Kind::kCase: return 20;
    case Candidate::Kind::kConstant: return 21;
  }
}

}  // namespace

// The errors of a file that it brings show as one, at the `bring`.
json::value Diagnose(const Document& document) {
  constexpr int kError = 1;
  constexpr size_t kMaxPublished = 200;
  FrontEnd front_end;
  Diagnostics diagnostics;
  front_end.analyzer.Analyze(document.source, diagnostics);
  json::array found;
  for (const Diagnostic& each : diagnostics.all()) {
    std::string message = each.message + "\nhint: " + each.hint;
    for (const auto& [user, span, name] : each.uses)
      message += fmt::format("\nin {}, used at {}", name, user->Place(span));
    const auto publish = [&](const Source& source, Span span) {
      if (source.name() != document.source.name() || found.size() == kMaxPublished) return;
      found.push_back({{"range", RangeOf(source, span)},
                       {"severity", kError},
                       {"source", "flowwing"},
                       {"code", each.code},
                       {"message", message}});
    };
    publish(*each.source, each.span);
    if (!each.uses.empty()) publish(*each.uses.back().source, each.uses.back().span);
  }
  return found;
}

json::value Hover(const Document& document, const json::value& parameters) {
  FrontEnd front_end;
  const auto [span, candidates, meanings] = front_end.Inspect(document.source, parameters);
  if (meanings.empty()) return nullptr;
  std::string text;
  for (const Candidate& meaning : meanings) text += frontend::Declaration(meaning) + "\n";
  if (const std::string comment = frontend::Comment(meanings[0]); !comment.empty())
    text += "\n" + comment;
  text.pop_back();
  return {{"contents", {{"kind", "plaintext"}, {"value", text}}},
          {"range", RangeOf(document.source, span)}};
}

json::value Definition(const Document& document, const json::value& parameters) {
  FrontEnd front_end;
  const std::vector<Candidate> meanings = front_end.Inspect(document.source, parameters).meanings;
  const Source* home = meanings.empty() ? nullptr : meanings[0].source;
  if (home == nullptr || home->is_standard()) return nullptr;
  return {{"uri", home->name() == document.source.name() ? document.uri : UriOf(home->name())},
          {"range", RangeOf(*home, meanings[0].span)}};
}

json::value Completion(const Document& document, const json::value& parameters) {
  FrontEnd front_end;
  const Completions found = Complete(front_end.analyzer, document.source,
                                     OffsetOf(document.source, parameters.at("position")));
  json::array items;
  for (const Candidate& each : found.names) {
    items.push_back({{"label", each.name},
                     {"kind", ItemKind(each.kind)},
                     {"detail", frontend::Declaration(each)}});
  }
  for (const std::string_view keyword : found.keywords) {
    items.push_back({{"label", keyword}, {"kind", kKeywordItem}});
  }
  return items;
}

// A U+FFFD may stand for something else in the editor, so no edit covers one. Formatting changes
// only white space, and so keeps them in order.
json::value Formatting(const Document& document, const json::value& /*parameters*/) {
  constexpr std::string_view kStandIn = "\uFFFD";
  const std::string_view text = document.source.text();
  Diagnostics ignored;
  const std::optional<std::string> formatted = syntax::Format(document.source, ignored);
  json::array edits;
  for (size_t from = 0, to = 0; formatted && from <= text.size() && to <= formatted->size();) {
    const std::string_view before = text.substr(from, text.find(kStandIn, from) - from);
    const std::string after = formatted->substr(to, formatted->find(kStandIn, to) - to);
    const Span span{static_cast<uint32_t>(from), static_cast<uint32_t>(from + before.size())};
    if (before != after)
      edits.push_back({{"range", RangeOf(document.source, span)}, {"newText", after}});
    from += before.size() + kStandIn.size();
    to += after.size() + kStandIn.size();
  }
  return edits;
}

}  // namespace fw::cmd::lsp
