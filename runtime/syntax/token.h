// The words and symbols of the language.

#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/base/source.h"

// clang-format off
#define FW_KEYWORDS(X)                                                                             \
  X(As, "as") X(Bool, "bool") X(Break, "break") X(Bring, "bring") X(Case, "case") X(Char, "char")  \
  X(Class, "class") X(Const, "const") X(Continue, "continue") X(Deci, "deci") X(Deci32, "deci32")  \
  X(Decl, "decl") X(Default, "default") X(Dyn, "dyn") X(Else, "else") X(Expose, "expose")          \
  X(Extends, "extends") X(False, "false") X(Fill, "fill") X(For, "for") X(From, "from")            \
  X(Fun, "fun") X(If, "if") X(Inout, "inout") X(Int, "int") X(Int64, "int64") X(Int8, "int8")      \
  X(Module, "module") X(New, "new") X(Nthg, "nthg") X(Null, "null") X(Or, "or")                    \
  X(Return, "return") X(Spawn, "spawn") X(Str, "str") X(Super, "super") X(Switch, "switch")        \
  X(To, "to") X(True, "true") X(Type, "type") X(Unknown, "unknown") X(Var, "var")                  \
  X(While, "while")

// Those that start with the same character stand together, longest first.
#define FW_SYMBOLS(X)                                                                              \
  X(LeftParen, "(") X(RightParen, ")") X(LeftBracket, "[") X(RightBracket, "]")                    \
  X(LeftBrace, "{") X(RightBrace, "}") X(Comma, ",") X(Dot, ".") X(Tilde, "~")                     \
  X(QuestionQuestion, "?\?") X(Question, "?") X(ColonColon, "::") X(ColonAssign, ":=")             \
  X(Colon, ":") X(Equal, "==") X(FatArrow, "=>") X(Assign, "=") X(NotEqual, "!=") X(Bang, "!")     \
  X(PlusAssign, "+=") X(Plus, "+") X(Arrow, "->") X(MinusAssign, "-=") X(Minus, "-")               \
  X(StarAssign, "*=") X(Star, "*") X(PercentAssign, "%=") X(Percent, "%")                          \
  X(SlashSlashAssign, "//=") X(SlashSlash, "//") X(SlashAssign, "/=") X(Slash, "/")                \
  X(AndAnd, "&&") X(AmpersandAssign, "&=") X(Ampersand, "&")                                       \
  X(OrOr, "||") X(PipeAssign, "|=") X(Pipe, "|") X(CaretAssign, "^=") X(Caret, "^")                \
  X(ShiftLeftAssign, "<<=") X(ShiftLeft, "<<") X(LessEqual, "<=") X(LeftArrow, "<-") X(Less, "<")  \
  X(UnsignedShiftAssign, ">>>=") X(UnsignedShift, ">>>")                                           \
  X(ShiftRightAssign, ">>=") X(ShiftRight, ">>") X(GreaterEqual, ">=") X(Greater, ">")

#define FW_OTHER_TOKENS(X)                                                                         \
  X(Identifier, "a name") X(IntegerLiteral, "an integer") X(DecimalLiteral, "a decimal")           \
  X(CharLiteral, "a character") X(StringLiteral, "a string") X(RawStringLiteral, "a raw string")   \
  /* The text of a $"...", cut at its holes. A piece starts with the specifier of the last. */     \
  X(WholeTemplate, "a string") X(TemplateStart, "a string")                                        \
  X(TemplateMiddle, "the end of the hole") X(TemplateEnd, "the end of the hole")                   \
  X(UnreadBody, "a block") X(Invalid, "something unreadable") X(End, "the end of the file")
// clang-format on

#define FW_TOKENS(X) FW_KEYWORDS(X) FW_SYMBOLS(X) FW_OTHER_TOKENS(X)

namespace fw::syntax {

#define FW_ENUM(name, text) k##name,
enum class TokenKind : uint8_t { FW_TOKENS(FW_ENUM) };
#undef FW_ENUM

#define FW_TEXT(name, text) text,
inline constexpr std::string_view kTokenTexts[] = {FW_TOKENS(FW_TEXT)};
#undef FW_TEXT

constexpr std::string_view Spell(TokenKind kind) { return kTokenTexts[static_cast<int>(kind)]; }
constexpr bool IsTypeKeyword(TokenKind kind) {
  using enum TokenKind;
  return kind == kBool || kind == kChar || kind == kDeci || kind == kDeci32 || kind == kDyn ||
         kind == kInt || kind == kInt64 || kind == kInt8 || kind == kNthg || kind == kStr;
}
constexpr bool IsOpener(TokenKind kind) {
  using enum TokenKind;
  return kind == kLeftParen || kind == kLeftBracket || kind == kLeftBrace;
}
constexpr bool IsCloser(TokenKind kind) {
  using enum TokenKind;
  return kind == kRightParen || kind == kRightBracket || kind == kRightBrace;
}
// Keywords only where they could not be names.
inline constexpr std::string_view kDeferWord = "defer";
inline constexpr std::string_view kIsWord = "is";
inline constexpr std::string_view kPackageWord = "package";
inline constexpr std::string_view kSlowWord = "slow";

constexpr bool IsKeyword(TokenKind kind) { return kind < TokenKind::kLeftParen; }

// What the parser found a token to be, where its kind leaves that open. The formatter reads these.
enum Role : uint8_t {
  kStartsStatement = 1 << 0,  // Also a case, or a member of a class.
  kStartsClause = 1 << 1,     // The body of an `if`, loop or case; an `else`; a field of a type.
  kOpensBlock = 1 << 2,
  kOpensClosure = 1 << 3,
  kPrefix = 1 << 4,  // A unary operator, or the '<' before type arguments.
  kSuffix = 1 << 5,  // It touches what is before it, as the bracket of a call or an index does.
  kInfix = 1 << 6,   // The ':' of a ternary or of a loop's step.
};

struct Token {
  Span span;
  TokenKind kind;
  bool starts_line;
  uint8_t roles = 0;
  uint8_t nesting = 0;  // Of a statement or clause: the bodies without braces around it.
};

}  // namespace fw::syntax
