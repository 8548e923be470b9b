#include "cmd/flowwing/completion.h"

#include <algorithm>

#include "runtime/syntax/parser.h"

namespace fw::cmd {
namespace {

using enum syntax::TokenKind;

// Makes a name of whatever is before the cursor, be that nothing or a keyword.
constexpr std::string_view kPlaceholder = "__";

// What completes the statement and closes the brackets that `tokens` end inside.
std::string Ending(const std::vector<syntax::Token>& tokens, std::string_view text) {
  constexpr std::string_view kBody = " {}";  // For a heading. Elsewhere it is an empty block.
  std::vector<std::string> closers = {std::string(kBody)};
  for (const syntax::Token& token : tokens) {
    if (syntax::IsCloser(token.kind) && closers.size() > 1) closers.pop_back();
    if (token.kind == kTemplateEnd && closers.size() > 1) closers.pop_back();
    if (token.kind == kTemplateStart)
      closers.push_back(std::string("}") + text[token.span.begin + 1]);
    if (token.kind == kLeftParen) closers.emplace_back(")");
    if (token.kind == kLeftBracket) closers.emplace_back("]");
    if (token.kind == kLeftBrace) {
      closers.push_back(std::string(token.roles & syntax::kOpensBlock ? kBody : "") + "}");
    }
  }
  std::string ending;
  for (auto closer = closers.rbegin(); closer != closers.rend(); ++closer) ending += *closer;
  return ending;
}

// The name that is called with the '(' at `bracket`, or null.
const syntax::Token* CalleeOf(const std::vector<syntax::Token>& tokens, size_t bracket) {
  int depth = 0;  // Of type arguments.
  for (size_t at = bracket; at-- > 0;) {
    const syntax::TokenKind kind = tokens[at].kind;
    if (depth == 0 && kind == kIdentifier)
      return at > 0 && tokens[at - 1].kind == kFun ? nullptr : &tokens[at];
    depth += kind == kGreater ? 1 : kind == kShiftRight ? 2 : kind == kUnsignedShift ? 3 : 0;
    if (depth == 0 || tokens[at].span.end + 1 < tokens[at + 1].span.begin) return nullptr;
    if (kind == kLess) --depth;
  }
  return nullptr;
}

}  // namespace

OpenCall CallAround(frontend::Analyzer& analyzer, const Source& source, uint32_t cursor) {
  const std::string before(source.Text({0, cursor}));
  Diagnostics ignored;
  std::vector<syntax::Token> tokens = syntax::ParseRoles({"", before}, ignored).tokens;
  OpenCall call;
  int depth = 0;
  const syntax::Token* callee = nullptr;
  for (tokens.pop_back(); !tokens.empty(); tokens.pop_back()) {
    const syntax::Token& token = tokens.back();
    if (token.kind == kComma && depth == 0) ++call.argument;
    if (syntax::IsCloser(token.kind) || token.kind == kTemplateEnd) ++depth;
    if ((!syntax::IsOpener(token.kind) && token.kind != kTemplateStart) || --depth >= 0) continue;
    if ((token.roles & (syntax::kOpensBlock | syntax::kOpensClosure)) != 0) return {};
    if (token.kind == kLeftParen) callee = CalleeOf(tokens, tokens.size() - 1);
    if (callee != nullptr) break;
    call.argument = depth = 0;
  }
  if (callee == nullptr) return {};

  // If the call does not parse as it is, it is cut short, and only later lines follow.
  const std::string_view text = source.text();
  const std::string cut = before.substr(0, tokens.back().span.end) + Ending(tokens, before);
  const std::string_view later = text.substr(std::min(text.find('\n', cursor), text.size()));
  for (const std::string& attempt : {std::string(text), cut + std::string(later)}) {
    if (const auto insight = Inspect(analyzer, {source.name(), attempt}, callee->span.begin))
      call.callees = insight->meanings;
    if (!call.callees.empty()) break;
  }
  return call;
}

Completions Complete(frontend::Analyzer& analyzer, const Source& source, uint32_t cursor,
                     frontend::Surroundings* surroundings) {
  const std::string before = std::string(source.Text({0, cursor})).append(kPlaceholder);
  Diagnostics ignored;
  const std::vector<syntax::Token> tokens = syntax::ParseRoles({"", before}, ignored).tokens;
  const syntax::Token& word = tokens[std::max<size_t>(tokens.size(), 2) - 2];
  if (word.kind != kIdentifier || word.span.end != before.size()) return {};
  const std::string_view typed = source.Text({word.span.begin, cursor});
  Completions found{.typed = static_cast<uint32_t>(typed.size())};

  // The rest of the file has names to offer, but the statement may be too unfinished to join it.
  const auto inspect = [&](std::string_view rest) {
    return Inspect(analyzer, {source.name(), std::string(before).append(rest)}, cursor,
                   surroundings);
  };
  std::optional<frontend::Insight> insight = inspect(source.text().substr(cursor));
  if (!insight) insight = inspect(Ending(tokens, before));
  if (insight) found.names = std::move(insight->candidates);
  std::erase_if(found.names, [&](const frontend::Candidate& each) {
    return !each.name.starts_with(typed) ||
           each.name.substr(typed.size()).starts_with(kPlaceholder);
  });
  std::ranges::stable_sort(found.names, {}, &frontend::Candidate::name);
  const auto repeats = std::ranges::unique(found.names, {}, &frontend::Candidate::name);
  found.names.erase(repeats.begin(), repeats.end());

  const syntax::TokenKind previous = tokens.size() > 2 ? (&word)[-1].kind : kEnd;
  if (previous == kDot || previous == kColonColon || previous == kBring) return found;
  for (const std::string_view keyword :
       std::span(syntax::kTokenTexts).first(static_cast<size_t>(kLeftParen))) {
    if (keyword.starts_with(typed) && keyword != Spell(kUnknown)) found.keywords.push_back(keyword);
  }
  if (syntax::kDeferWord.starts_with(typed)) found.keywords.push_back(syntax::kDeferWord);
  return found;
}

}  // namespace fw::cmd
