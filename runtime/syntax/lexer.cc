#include "runtime/syntax/lexer.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/base/utf8.h"
#include "runtime/syntax/errors.h"

namespace fw::syntax {
namespace {

constexpr bool IsHexDigit(char c) { return IsDigit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f'); }
constexpr bool IsNotAscii(char c) { return static_cast<uint8_t>(c) >= 0x80; }

// For each character, the first keyword or symbol that starts with it.
constexpr auto kFirstStartingWith = [] {
  std::array<TokenKind, 256> table{};
  table.fill(TokenKind::kInvalid);
  for (int kind = static_cast<int>(TokenKind::kIdentifier) - 1; kind >= 0; --kind) {
    table[kTokenTexts[kind][0]] = static_cast<TokenKind>(kind);
  }
  return table;
}();

// The first keyword or symbol starting with `first` that `matches`, or else kInvalid.
template <class Matches>
TokenKind FindSpelling(char first, Matches matches) {
  for (TokenKind kind = kFirstStartingWith[static_cast<uint8_t>(first)];
       kind < TokenKind::kIdentifier && Spell(kind)[0] == first;
       kind = static_cast<TokenKind>(static_cast<int>(kind) + 1)) {
    if (matches(Spell(kind))) return kind;
  }
  return TokenKind::kInvalid;
}

// Spellings are a few bytes, and their first is known to match, so a call of memcmp would not pay.
bool StartsWith(std::string_view text, std::string_view spelling) {
  size_t same = 1;
  while (same < spelling.size() && same < text.size() && text[same] == spelling[same]) ++same;
  return same == spelling.size();
}

TokenKind KindOfWord(std::string_view word) {
  const TokenKind keyword = FindSpelling(
      word[0], [&](Text text) { return text.size() == word.size() && StartsWith(word, text); });
  return keyword == TokenKind::kInvalid ? TokenKind::kIdentifier : keyword;
}

// Reads one byte past what it takes, which is safe because a zero byte follows the text.
class Lexer {
 public:
  Lexer(const Source& source, Extent extent, Diagnostics& diagnostics)
      : source_(source),
        diagnostics_(diagnostics),
        text_(source.text()),
        end_(std::min<size_t>(extent.span.end, text_.size())),
        at_(extent.span.begin),
        skips_bodies_(extent.skips_bodies) {}

  Tokens Run() && {
    result_.tokens.reserve((end_ - at_) / (skips_bodies_ ? 6 : 3) + 1);
    if (text_.starts_with("#!")) SkipLineComment();
    if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF")) {
      Report(kNotUtf8);
      at_ = text_.size();
    } else if (const size_t valid = at_ + utf8::ValidPrefixSize(text_.substr(at_, end_ - at_));
               valid < end_) {
      start_ = valid;
      at_ = start_ + 1;
      Report(kStrayByte, text_[valid]);
      at_ = text_.size();
    }
    bool starts_line = true;
    for (SkipBlanks(starts_line); at_ < end_ && errors_ < kMaxErrors; SkipBlanks(starts_line)) {
      start_ = at_;
      TokenKind kind = templates_.empty() ? Scan() : ScanInHole(starts_line);
      if (skips_bodies_) kind = SkipIfBody(kind, starts_line);
      result_.tokens.push_back({{start_, at_}, kind, std::exchange(starts_line, false)});
    }
    while (!templates_.empty()) AbandonTemplate();
    const uint32_t end = result_.tokens.empty() ? 0 : result_.tokens.back().span.end;
    result_.tokens.push_back({{end, end}, TokenKind::kEnd, true});
    return std::move(result_);
  }

 private:
  static constexpr int kMaxErrors = 100;

  // A `$"..."` that is being read.
  struct Template {
    uint32_t start;
    char quote;
    int errors;         // Those before it.
    int brackets = 0;   // Open in the hole.
    int ternaries = 0;  // Those in the hole that still lack their ':'.
    bool is_in_specifier = false;
  };

  [[nodiscard]] char Peek(uint32_t ahead = 0) const { return *(text_.data() + at_ + ahead); }

  bool Take(char c) {
    if (Peek() != c) return false;
    ++at_;
    return true;
  }

  template <class Accepts>
  void TakeWhile(Accepts accepts) {
    const char* next = text_.data() + at_;
    while (accepts(*next)) ++next;
    at_ = next - text_.data();
  }

  template <class... A>
  TokenKind Report(const Diag<A...>& diag, const std::type_identity_t<A>&... arguments) {
    diagnostics_.Report(source_, {start_, at_}, diag, arguments...);
    ++errors_;
    return TokenKind::kInvalid;
  }

  void SkipBlanks(bool& starts_line) {
    while (true) {
      const char c = Peek();
      if (c == ' ' || (c >= '\t' && c <= '\r')) {
        starts_line |= c == '\n' || c == '\r';
        ++at_;
      } else if (c == '/' && Peek(1) == ';') {
        SkipLineComment();
      } else if (c == '/' && Peek(1) == '#') {
        start_ = at_++;
        SkipPast("#/", "comment");
        result_.comments.push_back({start_, at_});
        starts_line |= source_.Text({start_, at_}).find('\n') != std::string_view::npos;
      } else if (!SkipForeignText(c)) {
        return;
      }
    }
  }

  // Reports a ';' or another language's comment, and leaves the statement around it whole.
  bool SkipForeignText(char c) {
    if ((c != '/' && c != '#' && c != ';') || errors_ >= kMaxErrors) return false;
    const bool is_block = c == '/' && Peek(1) == '*';
    if (c == '/' && !is_block && !(Peek(1) == '/' && IsProse(at_ + 2))) return false;
    start_ = at_;
    at_ += c == '/' ? 2 : 1;
    c == ';' ? Report(kSemicolon) : Report(kForeignComment, source_.Text({start_, at_}));
    if (is_block) {
      at_ = std::min(text_.find("*/", at_), text_.size() - 2) + 2;
    } else if (c != ';') {
      SkipLineComment();
    }
    return true;
  }

  // Whether two words follow that could not be a divisor and the start of a statement.
  [[nodiscard]] bool IsProse(size_t at) const {
    for (int words = 0; words < 2; ++words) {
      const size_t start = std::min(text_.find_first_not_of(' ', at), text_.size());
      for (at = start; IsNamePart(text_.data()[at]);) ++at;
      if (at == start || KindOfWord(text_.substr(start, at - start)) != TokenKind::kIdentifier) {
        return false;
      }
    }
    const std::string_view rest = text_.substr(at);
    return rest.empty() || rest[0] == '\n' || rest[0] == '\r' || rest[0] == '\'' ||
           (rest[0] == ' ' && IsLetter(rest.data()[1]));
  }

  void SkipLineComment() {
    start_ = at_;
    const std::string_view line = text_.substr(at_, text_.find('\n', at_) - at_);
    at_ += std::min(line.size(), line.find('\r'));
    result_.comments.push_back({start_, at_});
  }

  bool SkipPast(std::string_view closer, std::string_view what) {
    const size_t found = text_.find(closer, ++at_);
    if (found == std::string_view::npos) {
      Report(kUnclosed, what, fmt::format("'{}'", closer));
      result_.ends_early = true;
    }
    at_ = result_.ends_early ? text_.size() : found + closer.size();
    return !result_.ends_early;
  }

  TokenKind Scan() {
    const char c = Peek();
    if (IsLetter(c)) return Word();
    if (IsDigit(c)) return WholeNumber();
    if (c == '"') return Quoted(TokenKind::kStringLiteral, "string");
    if (c == '\'') return Quoted(TokenKind::kCharLiteral, "character");
    if (c == '$' && (Peek(1) == '"' || Peek(1) == '`')) {
      templates_.push_back({at_, Peek(1), errors_});
      at_ += 2;
      return TemplateText(TokenKind::kTemplateStart, TokenKind::kWholeTemplate);
    }
    if (c == '`') {
      return SkipPast("`", "raw string") ? TokenKind::kRawStringLiteral : TokenKind::kInvalid;
    }
    const std::string_view rest = text_.substr(at_);
    const TokenKind symbol = FindSpelling(c, [&](Text text) { return StartsWith(rest, text); });
    if (symbol == TokenKind::kInvalid) return Stray();
    at_ += Spell(symbol).size();
    return symbol;
  }

  // A body is the first '{' after a `->` outside brackets. It ends on that line, or else at the
  // first '}' that is indented as its declaration is.
  TokenKind SkipIfBody(TokenKind kind, bool starts_line) {
    if (starts_line && signature_.brackets == 0) signature_ = {.start = start_};
    if (kind == TokenKind::kLeftParen || kind == TokenKind::kLeftBracket) ++signature_.brackets;
    if (kind == TokenKind::kRightParen || kind == TokenKind::kRightBracket) --signature_.brackets;
    signature_.has_arrow |= kind == TokenKind::kArrow && signature_.brackets == 0;
    if (kind != TokenKind::kLeftBrace || !std::exchange(signature_.has_arrow, false)) return kind;
    const size_t line = text_.rfind('\n', signature_.start);
    const std::string closer = std::string(text_.substr(line, signature_.start - line)) + "}";
    const size_t on_line = text_.substr(at_, text_.find('\n', at_) - at_).rfind('}');
    at_ = on_line != std::string_view::npos ? at_ + on_line + 1
                                            : text_.find(closer, at_) + closer.size();
    return TokenKind::kUnreadBody;
  }

  TokenKind ScanInHole(bool starts_line) {
    while (starts_line && !templates_.empty() && templates_.back().quote == '"') AbandonTemplate();
    if (templates_.empty()) return Scan();
    const size_t level = templates_.size() - 1;
    const bool starts_specifier =
        Peek() == ':' && !IsPathSeparator() && templates_[level].ternaries == 0;
    if (templates_[level].brackets == 0 && (Peek() == '}' || starts_specifier)) {
      templates_[level].is_in_specifier |= starts_specifier;
      templates_[level].ternaries = 0;
      ++at_;
      return TemplateText(TokenKind::kTemplateMiddle, TokenKind::kTemplateEnd);
    }
    const TokenKind kind = Scan();
    Template& open = templates_[level];
    open.brackets = std::max(0, open.brackets + (IsOpener(kind) ? 1 : IsCloser(kind) ? -1 : 0));
    if (open.brackets == 0)
      open.ternaries += kind == TokenKind::kQuestion ? 1 : kind == TokenKind::kColon ? -1 : 0;
    return kind;
  }

  [[nodiscard]] bool IsPathSeparator() const { return Peek(1) == ':' && IsLetter(Peek(2)); }

  // Reads up to the next hole, or to the end. The parser reads the escapes.
  TokenKind TemplateText(TokenKind before_hole, TokenKind at_end) {
    Template& open = templates_.back();
    const bool is_raw = open.quote == '`';
    const auto is_at_end = [&] {
      return at_ >= text_.size() || (!is_raw && (Peek() == '\n' || Peek() == '\r'));
    };
    while (!is_at_end()) {
      const char c = text_[at_++];
      if (c == open.quote) {
        if (open.is_in_specifier) break;
        templates_.pop_back();
        return at_end;
      }
      if (c == '{' && (open.is_in_specifier || !Take('{'))) return before_hole;
      if (c == '}') open.is_in_specifier = false;
      if (c != '\\' || is_raw || is_at_end()) continue;
      if (text_[at_++] == 'u') Take('{');
    }
    AbandonTemplate();
    return TokenKind::kInvalid;
  }

  void AbandonTemplate() {
    const Template open = templates_.back();
    templates_.pop_back();
    result_.ends_early |= open.quote == '`' && at_ >= text_.size();
    if (errors_ > open.errors) return;
    ++errors_;
    diagnostics_.Report(source_, {open.start, open.start + 2}, kUnclosed, "string",
                        fmt::format("{}, after a '}}' for each hole", open.quote));
  }

  TokenKind Word() {
    TakeWhile(IsNamePart);
    return KindOfWord(text_.substr(start_, at_ - start_));
  }

  // Whether what follows a name makes it the start of a call or an assignment.
  bool ContinuesStatement(uint32_t after_name) const {
    const size_t next = text_.find_first_not_of(" \t", after_name);
    return next != std::string_view::npos &&
           std::string_view("(=.[:").find(text_[next]) != std::string_view::npos;
  }

  // The next statement may touch a number, but any other name is a suffix.
  TokenKind WholeNumber() {
    const TokenKind kind = Number();
    const uint32_t end = at_;
    TakeWhile(IsNamePart);
    if (at_ > end && KindOfWord(source_.Text({end, at_})) == TokenKind::kIdentifier &&
        !ContinuesStatement(at_)) {
      return Report(kBadNumber, source_.Text({start_, at_}));
    }
    at_ = end;
    return kind;
  }

  TokenKind Number() {
    if (Peek() == '0' && (Peek(1) | 0x20) == 'x' && IsHexDigit(Peek(2))) {
      at_ += 2;
      TakeDigits(IsHexDigit);
    } else {
      TakeDigits(IsDigit);
      const bool has_point = Take('.');
      if (IsDigit(Peek())) TakeDigits(IsDigit);
      if (TakeExponent() || has_point) {
        Take('f');
        return TokenKind::kDecimalLiteral;
      }
    }
    Take('l');
    return TokenKind::kIntegerLiteral;
  }

  // An underscore may stand between two.
  void TakeDigits(bool (*is_digit)(char)) {
    do {
      TakeWhile(is_digit);
    } while (Peek() == '_' && is_digit(Peek(1)) && Take('_'));
  }

  bool TakeExponent() {
    if ((Peek() | 0x20) != 'e') return false;
    const uint32_t first_digit = Peek(1) == '+' || Peek(1) == '-' ? 2 : 1;
    if (!IsDigit(Peek(first_digit))) return false;
    at_ += first_digit;
    TakeWhile(IsDigit);
    return true;
  }

  // Finds the end; the parser reads the escapes.
  TokenKind Quoted(TokenKind kind, std::string_view what) {
    const char quote = text_[at_++];
    for (bool escaped = false; at_ < text_.size() && Peek() != '\n' && Peek() != '\r';) {
      const char c = text_[at_++];
      if (c == quote && !escaped) return kind;
      escaped = c == '\\' && !escaped;
    }
    return Report(kUnclosed, what, fmt::format("{} on the same line", quote));
  }

  TokenKind Stray() {
    const utf8::Decoded c = utf8::Decode(text_.substr(at_));
    at_ += c.size;
    TakeWhile(IsNotAscii);
    if (c.code > ' ' && c.code < 0x7F)
      return Report(kStrayCharacter, fmt::format("'{}'", text_[start_]));
    return Report(kStrayCharacter, fmt::format("the character U+{:04X}", uint32_t{c.code}));
  }

  const Source& source_;
  Diagnostics& diagnostics_;
  std::string_view text_;
  uint32_t end_;
  uint32_t start_ = 0;
  uint32_t at_;
  bool skips_bodies_;
  struct Signature {
    uint32_t start = 0;
    int brackets = 0;
    bool has_arrow = false;
  };
  Signature signature_;
  int errors_ = 0;
  std::vector<Template> templates_;
  Tokens result_;
};

}  // namespace

Tokens Lex(const Source& source, Extent extent, Diagnostics& diagnostics) {
  return Lexer(source, extent, diagnostics).Run();
}

}  // namespace fw::syntax
