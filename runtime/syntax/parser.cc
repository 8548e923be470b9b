#include <algorithm>
#include <utility>

#include "runtime/syntax/grammar.h"

namespace fw::syntax {
namespace {

constexpr size_t kMaxSkipped = 100;
constexpr size_t kMaxQuotedBytes = 40;

bool StartsStatement(TokenKind kind) {
  using enum TokenKind;
  constexpr TokenKind kStarters[] = {kVar,    kConst, kIf,       kWhile, kFor,   kSwitch,
                                     kReturn, kBreak, kContinue, kType,  kClass, kBring,
                                     kSpawn,  kFun,   kModule,   kExpose};
  return std::ranges::count(kStarters, kind) > 0;
}

// Of the line that `offset` is on, in columns.
size_t IndentationAt(std::string_view text, size_t offset) {
  constexpr size_t kTabStop = 8;
  size_t columns = 0;
  for (size_t at = text.find_last_of("\r\n", offset) + 1; text[at] == ' ' || text[at] == '\t'; ++at)
    columns += text[at] == ' ' ? 1 : kTabStop - columns % kTabStop;
  return columns;
}

}  // namespace

File Parse(const Source& source, Arena& arena, Diagnostics& diagnostics, Arena* text) {
  return Parser(source, {.skips_bodies = source.is_standard()}, arena, diagnostics, text).Run();
}

const Block* ParseBody(const Function& function, const Source& source, Arena& arena,
                       Diagnostics& diagnostics) {
  return Parser(source, {function.body->span}, arena, diagnostics).ReadBody(function);
}

Tokens ParseRoles(const Source& source, Diagnostics& diagnostics) {
  Arena arena;
  return Parser(source, {}, arena, diagnostics).FindRoles();
}

Parser::Parser(const Source& source, Extent extent, Arena& arena, Diagnostics& diagnostics,
               Arena* text)
    : source_(source),
      arena_(arena),
      text_arena_(text != nullptr ? *text : arena),
      diagnostics_(diagnostics),
      lexed_(Lex(source, extent, diagnostics)),
      next_(lexed_.tokens.data()) {
  const auto count = [&](TokenKind kind) {
    return std::ranges::count(lexed_.tokens, kind, &Token::kind);
  };
  lacks_closing_braces_ = count(kLeftBrace) > count(kRightBrace);
}

File Parser::Run() && {
  file_.statements = ParseStatements(Where::kFile);
  file_.comments = std::move(lexed_.comments);
  file_.ends_early |= lexed_.ends_early;
  std::ranges::sort(file_.skipped_names);
  return std::move(file_);
}

const Block* Parser::ReadBody(const Function& function) && { return ParseBodyOf(function); }

Tokens Parser::FindRoles() && {
  ParseStatements(Where::kFile);
  return std::move(lexed_);
}

Parser::Level::Level(Parser& parser) : parser_(parser), outer_deepest_(parser.deepest_) {
  if (parser.depth_ == kMaxDepth) parser.Fail(parser.Peek().span, kNestedTooDeeply, kMaxDepth);
  parser.deepest_ = ++parser.depth_;
}

Parser::Level::~Level() {
  --parser_.depth_;
  parser_.deepest_ = std::max(parser_.deepest_, outer_deepest_);
}

void Parser::Level::Sink() {
  if (++parser_.deepest_ <= kMaxDepth) return;
  parser_.deepest_ = 0;
  parser_.Fail(parser_.Peek().span, kNestedTooDeeply, kMaxDepth);
}

const Token& Parser::Expect(TokenKind kind) {
  if (!At(kind)) Unexpected(fmt::format("'{}'", Spell(kind)));
  return Advance();
}

Identifier Parser::ExpectName() {
  if (IsKeyword(Peek().kind) && !Peek().starts_line) {
    if (IsTypeKeyword(Peek().kind) && Peek(1).kind == kIdentifier) Fail(Peek().span, kTypeFirst);
    Fail(Peek().span, kKeywordAsName, Spell(Peek().kind));
  }
  if (!At(kIdentifier)) Unexpected("a name");
  const Span span = Advance().span;
  return {source_.Text(span), span};
}

// A field may be named by a keyword.
Identifier Parser::ExpectFieldName() {
  const bool is_field =
      Peek(At(kEnd) ? 0 : 1).kind == kColon || (next_[-1].kind == kDot && !Peek().starts_line);
  if (!IsKeyword(Peek().kind) || !is_field) return ExpectName();
  next_->kind = kIdentifier;
  return ExpectName();
}

void Parser::Unexpected(std::string_view expected) {
  file_.ends_early |= At(kEnd);
  if (At(kInvalid) || (At(kEnd) && lexed_.ends_early)) throw Abandon();  // The lexer reported it.
  RefuseHabit(expected);
  const std::string_view text = source_.Text(Peek().span);
  const bool is_quotable = Peek().kind <= kDecimalLiteral && text.size() <= kMaxQuotedBytes;
  // A symbol that is missing from the end of a line is shown there.
  const bool is_overdue = Peek().starts_line && expected.starts_with('\'');
  const Span place = is_overdue ? Span{next_[-1].span.end, next_[-1].span.end} : Peek().span;
  Fail(place, kUnexpectedToken, expected,
       is_quotable ? fmt::format("'{}'", text) : std::string(Spell(Peek().kind)));
}

Stmts Parser::ParseStatements(Where where) {
  Few<const Stmt*> statements;
  const int outer_nesting = nesting_;
  const Token* outer_statement = statement_;
  Function* function = function_;
  while (!AtEndOfStatements(where)) {
    Token* start = next_;
    nesting_ = 0;
    statement_ = start;
    Mark(kStartsStatement);
    try {
      statements.push_back(where == Where::kClass ? ParseClassMember() : ParseStatement(where));
    } catch (const Abandon&) {
      function_ = function;
      Recover(start, where);
    }
  }
  nesting_ = outer_nesting;
  statement_ = outer_statement;
  return arena_.Copy(statements);
}

bool Parser::AtEndOfStatements(Where where) const {
  if (At(kEnd)) return true;
  if (where == Where::kFile || where == Where::kModule) return false;
  if (At(kRightBrace)) return true;
  // Where a brace is missing, a function that is not indented shows where it should have been.
  return lacks_closing_braces_ && At(kFun) && Peek(1).kind == kIdentifier &&
         source_.text()[Peek().span.begin - 1] == '\n';
}

void Parser::ExpectClosingBrace(Span opening) {
  if (Take(kRightBrace)) return;
  file_.ends_early |= At(kEnd);
  if (std::exchange(unclosed_at_, next_) != next_ && !lexed_.ends_early) {
    Report(opening, kUnclosed, "'{'", "'}'");
  }
}

// The next token could continue the statement or start another, so the layout must tell which.
void Parser::RequireIndentation() {
  const auto indentation = [&](const Token& token) {
    return IndentationAt(source_.text(), token.span.begin);
  };
  if (Peek().starts_line && indentation(Peek()) <= indentation(*statement_))
    Fail(Peek().span, kUnindentedContinuation, Spell(Peek().kind));
}

// Skips to the first line past the error that is outside the brackets that the statement opened.
void Parser::Recover(Token* start, Where where) {
  const Token* error = std::max(next_, start + 1);
  const bool gives_up = file_.skipped.size() >= kMaxSkipped;
  angles_closed_ = 0;
  int braces = 0;
  int brackets = 0;
  for (next_ = start; !At(kEnd); Advance()) {
    if (next_ >= error && braces == 0 && !gives_up) {
      if (At(kRightBrace) && where >= Where::kBlock) break;
      const bool starts_anew =
          At(kIdentifier) || At(kLeftBrace) ? brackets <= 0 : StartsStatement(Peek().kind);
      if (Peek().starts_line && starts_anew) break;
    }
    if (At(kIdentifier)) file_.skipped_names.push_back(source_.Text(Peek().span));
    if (At(kLeftBrace)) ++braces;
    if (At(kRightBrace) && braces > 0) --braces;
    if (At(kLeftParen) || At(kLeftBracket)) ++brackets;
    if (At(kRightParen) || At(kRightBracket)) --brackets;
  }
  if (At(kEnd) && (gives_up || braces > 0)) unclosed_at_ = next_;
  file_.ends_early |= At(kEnd) && braces > 0;
  if (next_ == start) return;
  const uint32_t line_start = source_.Line(source_.PositionOf(start->span.begin).line).begin;
  file_.skipped.push_back({line_start, next_[-1].span.end});
}

}  // namespace fw::syntax
