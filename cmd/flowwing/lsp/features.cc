#include "cmd/flowwing/lsp/features.h"

#include <re2/re2.h>

#include "cmd/flowwing/completion.h"
#include "cmd/flowwing/doc/manual.h"
#include "runtime/frontend/outline.h"
#include "runtime/syntax/format.h"
#include "runtime/syntax/lexer.h"
#include "stdlib/modules.h"

namespace fw::cmd::lsp {
namespace {

using frontend::Candidate;

// The bodies of other files' functions tell nothing about this one, so they are not checked.
struct FrontEnd : frontend::Analysis {
  explicit FrontEnd(const Request& request)
      : Analysis(request.snapshot.files(), stdlib::Modules()),
        source(request.document.source),
        offset(request.offset()) {
    analyzer.Watch([this](sema::Unit& unit) {
      if (unit.source.name() != source.name()) unit.skips_function = [](Span) { return true; };
    });
  }

  frontend::Insight Inspect() {
    return frontend::Inspect(analyzer, source, offset).value_or(frontend::Insight());
  }

  const Source& source;
  uint32_t offset;
};

// Where each parameter is in a declaration, in UTF-16 units.
json::array ParametersIn(const std::string& declaration) {
  using enum syntax::TokenKind;
  const Source source("", declaration);
  Diagnostics ignored;
  json::array parameters;
  Span parameter;
  int depth = 0;
  for (const auto& [span, kind, starts_line, roles, nesting] :
       syntax::Lex(source, {}, ignored).tokens) {
    if (depth == 1 && (kind == kComma || kind == kRightParen) && parameter.end != 0) {
      const json::value range = RangeOf(source, std::exchange(parameter, {}));
      parameters.emplace_back(json::object()).get_object()["label"] = {
          range.at("start").at("character"), range.at("end").at("character")};
    } else if (depth > 1 || (depth == 1 && kind != kRightParen)) {
      parameter = parameter.end == 0 ? span : parameter.To(span);
    }
    if (depth == 1 && kind == kRightParen) break;
    if (depth == 0 && kind != kLeftParen) continue;
    depth += syntax::IsOpener(kind) || kind == kLess      ? 1
             : syntax::IsCloser(kind) || kind == kGreater ? -1
             : kind == kShiftRight                        ? -2
                                                          : 0;
  }
  return parameters;
}

json::value Signature(const Candidate& callee) {
  static const RE2 kLineBreak(R"(\s*\n\s*)");
  std::string label = frontend::Declaration(callee);
  RE2::GlobalReplace(&label, kLineBreak, " ");
  return {{"label", label},
          {"documentation", doc::Explanation(callee)},
          {"parameters", ParametersIn(label)}};
}

void AddInits(const Candidate& type, json::array& signatures) {
  const frontend::Outline outline(*type.source);
  for (const frontend::OutlineItem& item : outline.items) {
    for (const frontend::OutlineItem& member : item.members) {
      if (item.span.begin == type.span.begin && member.name == "init")
        signatures.push_back(Signature(member));
    }
  }
}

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

json::value Hover(const Request& request) {
  FrontEnd front_end(request);
  const auto [span, candidates, meanings] = front_end.Inspect();
  if (meanings.empty()) return nullptr;
  std::string text;
  for (const Candidate& meaning : meanings) text += frontend::Declaration(meaning) + "\n";
  if (const std::string comment = doc::Explanation(meanings[0]); !comment.empty())
    text += "\n" + comment;
  text.pop_back();
  return {{"contents", {{"kind", "plaintext"}, {"value", text}}},
          {"range", RangeOf(front_end.source, span)}};
}

json::value Definition(const Request& request) {
  FrontEnd front_end(request);
  const std::vector<Candidate> meanings = front_end.Inspect().meanings;
  const Source* home = meanings.empty() ? nullptr : meanings[0].source;
  if (home == nullptr || home->is_standard()) return nullptr;
  return request.snapshot.LocationOf(*home, meanings[0].span);
}

json::value Completion(const Request& request) {
  FrontEnd front_end(request);
  const Completions found = Complete(front_end.analyzer, front_end.source, front_end.offset);
  json::array items;
  for (const Candidate& each : found.names) {
    items.push_back({{"label", each.name},
                     {"kind", ItemKind(each.kind)},
                     {"detail", frontend::Declaration(each)},
                     {"documentation", doc::Explanation(each)}});
  }
  for (const std::string_view keyword : found.keywords) {
    items.push_back({{"label", keyword}, {"kind", kKeywordItem}});
  }
  return items;
}

// Of overloads, the first that has room for the argument is shown.
json::value SignatureHelp(const Request& request) {
  FrontEnd front_end(request);
  const auto [callees, argument] =
      CallAround(front_end.analyzer, front_end.source, front_end.offset);
  json::array signatures;
  for (const Candidate& callee : callees) {
    if (callee.kind == Candidate::Kind::kType) {
      AddInits(callee, signatures);
    } else if (frontend::Declaration(callee).find('(') != std::string::npos) {
      signatures.push_back(Signature(callee));
    }
  }
  if (signatures.empty()) return nullptr;
  const auto roomy = std::ranges::find_if(signatures, [&](const json::value& each) {
    return argument < each.at("parameters").get_array().size();
  });
  const size_t active = roomy != signatures.end() ? roomy - signatures.begin() : 0;
  return {{"signatures", signatures}, {"activeSignature", active}, {"activeParameter", argument}};
}

// A U+FFFD may stand for something else in the editor, so no edit covers one. Formatting changes
// only white space, and so keeps them in order.
json::value Formatting(const Request& request) {
  const Document& document = request.document;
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
