// The author chooses where an expression breaks and which blocks fit on a line. All else is fixed.

#include "runtime/syntax/format.h"

#include <algorithm>
#include <span>
#include <vector>

#include "runtime/syntax/parser.h"

namespace fw::syntax {
namespace {

using enum TokenKind;

constexpr int kIndent = 2;
constexpr int kContinuation = 4;

bool Has(const Token& token, uint8_t roles) { return (token.roles & roles) != 0; }

bool NeedsSpace(const Token& left, const Token& right, bool in_block) {
  // Two braces in a row would be an escape.
  if (left.kind == kTemplateStart || left.kind == kTemplateMiddle) return right.kind == kLeftBrace;
  if (right.kind == kTemplateMiddle || right.kind == kTemplateEnd) return left.kind == kRightBrace;
  if (left.kind == kLeftBrace) return in_block && right.kind != kRightBrace;
  if (right.kind == kRightBrace) return in_block;
  if (right.kind == kDot) return left.kind == kIntegerLiteral || left.kind == kDecimalLiteral;
  if (IsOpener(left.kind) || left.kind == kDot || left.kind == kColonColon || Has(left, kPrefix)) {
    return false;
  }
  if (right.kind == kColon) return Has(right, kInfix) || left.kind == kColon;
  return !IsCloser(right.kind) && right.kind != kComma && right.kind != kColonColon &&
         !Has(right, kSuffix);
}

// For each opener, whether a line starts before it is closed.
std::vector<bool> FindTallBrackets(std::span<const Token> tokens) {
  std::vector<bool> is_tall(tokens.size());
  std::vector<size_t> open;
  size_t line_start = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].starts_line) line_start = i;
    if (IsOpener(tokens[i].kind)) open.push_back(i);
    if (!IsCloser(tokens[i].kind)) continue;
    is_tall[open.back()] = line_start > open.back();
    open.pop_back();
  }
  return is_tall;
}

// The last is one that we write, where the first may be in a comment or a string, which stay as
// they are.
std::string_view LastLineEnd(std::string_view text) {
  return text.substr(0, text.rfind('\n') + 1).ends_with("\r\n") ? "\r\n" : "\n";
}

class Formatter {
 public:
  Formatter(const Source& source, const Tokens& lexed)
      : source_(source),
        tokens_(lexed.tokens),
        comments_(lexed.comments),
        is_tall_(FindTallBrackets(tokens_)),
        line_end_(LastLineEnd(source.text())) {}

  std::string Run() && {
    for (; token().kind != kEnd; ++at_) {
      WriteComments(token().span.begin);
      WriteToken();
    }
    WriteComments(source_.text().size());
    if (!text_.empty()) text_ += line_end_;
    return std::move(text_);
  }

 private:
  // The file, or an open bracket. The numbers are indentations.
  struct Frame {
    int closer = 0;
    int content = 0;
    int item = 0;  // Of the line that the latest statement or element started on.
    int line = 0;  // Of the latest line that started directly in it.
    bool is_block = true;
    bool is_tall = true;
  };

  [[nodiscard]] const Token& token() const { return tokens_[at_]; }
  [[nodiscard]] const Token& previous() const { return tokens_[at_ - 1]; }

  // The line ends between what was last written and `offset`.
  [[nodiscard]] int LinesBefore(uint32_t offset) const {
    const std::string_view gap = source_.Text({written_, offset});
    return std::max(std::ranges::count(gap, '\n'), std::ranges::count(gap, '\r'));
  }

  [[nodiscard]] bool StartsItem() const {
    if (Has(token(), kStartsStatement | kStartsClause) || token().kind == kEnd) return true;
    return !frames_.back().is_block && (IsOpener(previous().kind) || previous().kind == kComma);
  }

  // Where the token stands if it starts a line.
  [[nodiscard]] int Indentation() const {
    const Frame& frame = frames_.back();
    if (IsCloser(token().kind)) return frame.closer;
    if (StartsItem()) return frame.content + (frame.is_block ? token().nesting * kIndent : 0);
    return frame.item + (Has(token(), kOpensBlock) ? 0 : kContinuation);
  }

  [[nodiscard]] bool StartsLine() const {
    const Frame& frame = frames_.back();
    const bool is_broken = LinesBefore(token().span.begin) > 0;
    const bool stands_alone = Has(token(), kStartsStatement) || token().kind == kRightBrace;
    if (follows_comment_ && is_broken) return true;
    if (stands_alone && frame.is_block && frame.is_tall) return true;
    if (Has(token(), kOpensBlock) && !Has(token(), kStartsStatement)) return false;
    const bool is_else =
        Has(token(), kStartsClause) && (token().kind == kElse || token().kind == kOr);
    return is_broken && !(is_else && follows_tall_block_);
  }

  void BreakLine(int indentation, bool leaves_blank) {
    if (text_.empty()) return;
    const bool opens = !follows_comment_ && IsOpener(previous().kind);
    text_ += line_end_;
    if (leaves_blank && !opens) text_ += line_end_;
    text_.append(indentation, ' ');
  }

  void WriteComments(uint32_t limit) {
    for (; !comments_.empty() && comments_[0].begin < limit; comments_ = comments_.subspan(1)) {
      const Span span = comments_[0];
      const std::string_view comment = source_.Text(span);
      if (const int lines = LinesBefore(span.begin); lines > 0) {
        BreakLine(IsCloser(token().kind) ? frames_.back().content : Indentation(), lines > 1);
      } else if (!text_.empty()) {
        text_ += comment.starts_with("/;") ? "  " : " ";
      }
      text_ += comment.substr(0, comment.find_last_not_of(" \t") + 1);
      written_ = span.end;
      follows_comment_ = true;
    }
  }

  void WriteToken() {
    Frame& frame = frames_.back();
    const bool is_closer = IsCloser(token().kind);
    if (StartsLine()) {
      BreakLine(frame.line = Indentation(), LinesBefore(token().span.begin) > 1 && !is_closer);
    } else if (follows_comment_ || NeedsSpace(previous(), token(), frame.is_block)) {
      text_ += ' ';
    }
    if (Has(token(), kStartsStatement) || (StartsItem() && StartsLine())) frame.item = frame.line;
    text_ += source_.Text(token().span);
    written_ = token().span.end;
    follows_comment_ = false;
    follows_tall_block_ = is_closer && frame.is_block && frame.is_tall;
    if (is_closer) frames_.pop_back();
    if (IsOpener(token().kind)) Open();
  }

  // Elements that start on the opener's own line go on further in, to stand apart from a body.
  void Open() {
    const Frame& outer = frames_.back();
    const bool is_block = Has(token(), kOpensBlock);
    const int base = is_block && !Has(token(), kOpensClosure) ? outer.item : outer.line;
    const bool hangs = !is_block && !tokens_[at_ + 1].starts_line;
    frames_.push_back({.closer = base,
                       .content = base + (hangs ? kContinuation : kIndent),
                       .item = base,
                       .line = base,
                       .is_block = is_block,
                       .is_tall = is_tall_[at_]});
  }

  const Source& source_;
  std::span<const Token> tokens_;
  std::span<const Span> comments_;  // Those not yet written.
  std::vector<bool> is_tall_;
  std::string_view line_end_;

  size_t at_ = 0;
  uint32_t written_ = 0;  // Where in the source what was last written ends.
  bool follows_comment_ = false;
  bool follows_tall_block_ = false;
  std::vector<Frame> frames_ = {{}};
  std::string text_;
};

}  // namespace

std::optional<std::string> Format(const Source& source, Diagnostics& diagnostics) {
  Diagnostics found;
  const Tokens lexed = ParseRoles(source, found);
  if (found.count() == 0) return Formatter(source, lexed).Run();
  diagnostics.Adopt(found);
  return std::nullopt;
}

}  // namespace fw::syntax
