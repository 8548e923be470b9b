#include "cmd/flowwing/lsp/fixes.h"

#include <re2/re2.h>

#include <deque>

#include "runtime/syntax/parser.h"

namespace fw::cmd::lsp {
namespace {

// A hint, and what takes the place of the code that it is about.
constexpr std::pair<const char*, const char*> kReplacements[] = {
    {R"(did you mean '(\w+)'\?)", R"(\1)"},
    {R"(write '([\w:.]+|&&|\|\||!|else if|var \w+)')", R"(\1)"},
    {R"(write '(self\.\w+)' for the field.*)", R"(\1)"},
    {R"(write '([-+]= 1)')", R"( \1)"},
    {R"(write '(/;)(?:' for| text').*)", R"(\1)"},
    {R"(write '(=)' instead.*)", R"(\1)"},
    {R"(to compare, write '(==)')", R"(\1)"},
    {R"((?:to return nothing, )?write '(return:)'.*)", R"(\1)"},
    {R"(a function starts with '(fun)')", R"(\1)"},
    {R"(remove it, or name it '(\w+)'.*)", R"(\1)"},
    {R"(give it the type str, or write '(.*)')", R"(\1)"}};

std::optional<std::string> ReplacementFor(const std::string& hint) {
  static const std::deque<RE2> kPatterns = [] {
    std::deque<RE2> patterns;
    for (const auto& [pattern, text] : kReplacements)
      patterns.emplace_back(fmt::format("^{}$", pattern));
    return patterns;
  }();
  std::string text;
  for (size_t i = 0; i < kPatterns.size(); ++i) {
    if (RE2::Extract(hint, kPatterns[i], kReplacements[i].second, &text)) return text;
  }
  return std::nullopt;
}

uint32_t StartOfLine(const Source& source, uint32_t offset) {
  return source.Line(source.PositionOf(offset).line).begin;
}

uint32_t StartOfNextLine(const Source& source, uint32_t offset) {
  return std::min(source.text().find('\n', offset), source.text().size() - 1) + 1;
}

std::string_view LineBefore(const Source& source, uint32_t offset) {
  return source.Text({StartOfLine(source, offset), offset});
}

// With its whole lines, if nothing else is on them.
Fix Removal(const Source& source, Span span) {
  const std::string_view before = LineBefore(source, span.begin);
  const uint32_t next = StartOfNextLine(source, span.end);
  const bool is_first = before.find_first_not_of(" \t") == before.npos;
  const bool is_last = source.Text({span.end, next}).find_first_not_of(" \t\r\n") == before.npos;
  const std::string_view above = source.Text({0, span.begin});
  const size_t previous = above.find_last_not_of(" \t\r\n");
  // A case needs a statement.
  if (source.Text(span) != ";" && previous != above.npos && above[previous] == ':')
    return {"Remove it", span, "{}"};
  if (is_first && is_last) return {"Remove it", {StartOfLine(source, span.begin), next}};
  return {"Remove it", is_first ? span : Span{static_cast<uint32_t>(previous + 1), span.end}};
}

// The statements among which a `bring` stands.
syntax::Stmts FileLevel(const Source& source, Arena& arena) {
  Diagnostics ignored;
  const syntax::Stmts all = syntax::Parse(source, arena, ignored).statements;
  const auto* module = all.empty() ? nullptr : all.back()->As<syntax::ModuleDecl>();
  return module != nullptr ? module->statements : all;
}

std::optional<Fix> WithoutBrought(const Source& source, Span name) {
  Arena arena;
  for (const syntax::Stmt* statement : FileLevel(source, arena)) {
    const auto* bring = statement->As<syntax::Bring>();
    if (bring == nullptr || name.begin < bring->span.begin || name.end > bring->span.end) continue;
    if (bring->names.size() < 2) return Removal(source, bring->span);
    const auto it = std::ranges::find(bring->names, name.begin,
                                      [](const auto& each) { return each.span.begin; });
    return Fix{"Remove it", it == bring->names.begin() ? Span{name.begin, it[1].span.begin}
                                                       : Span{it[-1].span.end, name.end}};
  }
  return std::nullopt;
}

// After the last of the brings that open the file, or else above its first statement.
Fix WithBring(const Source& source, const std::string& bring) {
  Arena arena;
  const syntax::Stmts statements = FileLevel(source, arena);
  const auto other = std::ranges::find_if_not(statements, &syntax::Stmt::Is<syntax::Bring>);
  uint32_t at = 0;
  if (other != statements.begin()) {
    at = StartOfNextLine(source, other[-1]->span.end);
  } else if (other != statements.end()) {
    const uint32_t line = source.PositionOf((*other)->span.begin).line;
    at = source.Line(line - std::ranges::count(source.CommentAbove(line), '\n')).begin;
  }
  const bool has_crlf = source.text().find("\r\n") != std::string_view::npos;
  return {fmt::format("Add '{}'", bring), {at, at}, bring + (has_crlf ? "\r\n" : "\n")};
}

}  // namespace

std::optional<Fix> FixFor(const Diagnostic& diagnostic) {
  static const RE2 kBring(R"(write '(bring \w+)' at the top of the file)");
  static const RE2 kRemove(R"(remove it(?:;.*|, or assign.*)?)");
  static const RE2 kTargets(R"(\s*(\w+(?:\s*,\s*\w+)*\s*))");
  const Source& source = *diagnostic.source;
  const std::string& hint = diagnostic.hint;
  const Span span = diagnostic.span;
  std::string found;
  if (RE2::FullMatch(hint, kBring, &found)) return WithBring(source, found);
  if (RE2::FullMatch(hint, kRemove))
    return diagnostic.code == "UnusedName" ? WithoutBrought(source, span) : Removal(source, span);
  if (hint.starts_with("write 'var' before the name") &&
      RE2::FullMatch(std::string(LineBefore(source, span.begin)), kTargets, &found)) {
    const auto at = static_cast<uint32_t>(span.begin - found.size());
    return Fix{"Add 'var'", {at, at}, "var "};
  }
  const std::optional<std::string> text = ReplacementFor(hint);
  // The end of a block comment would stay as it is.
  if (!text || source.Text(span) == "/*") return std::nullopt;
  return Fix{fmt::format("Write '{}'", text->substr(text->find_first_not_of(' '))), span, *text};
}

}  // namespace fw::cmd::lsp
