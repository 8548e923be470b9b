// What people write out of habit from other languages gets an error that says what to write here.
//
// Invariant: nothing is refused that a working program would hold. None of these words is reserved.

#include <algorithm>

#include "runtime/syntax/grammar.h"

namespace fw::syntax {
namespace {

struct Habit {
  std::string_view word;
  std::string_view advice;
};

constexpr std::string_view kUseFun = "a function starts with 'fun'";
constexpr std::string_view kUseVar = "write 'var name := value'";
constexpr std::string_view kUseBring = "write 'bring name'";
constexpr std::string_view kUseResults = "what can fail returns an Err::Result, to test with 'if'";
constexpr std::string_view kNoModifiers =
    "remove it; in a module, a name that starts with '_' is private";

constexpr Habit kHabits[] = {
    {"and", "write '&&'"},
    {"or", "write '||'"},
    {"not", "write '!'"},
    {"in", "write 'list.contains(x)', 'map.has(key)' or 'text.contains(part)'"},
    {"lambda", "write 'fun(x) => value'"},
    {"enum", "write 'type Color = Red | Green | Blue'"},
    {"interface", "write a class, and extend it"},
    {"match", "write 'switch value { case A: ... }'"},
    {"raise", "write 'Err::raise(message)', or return an Err::Result"},
    {"assert", "write 'test::check(condition)'"},
    {"let", kUseVar},
    {"val", kUseVar},
    {"auto", kUseVar},
    {"def", kUseFun},
    {"fn", kUseFun},
    {"func", kUseFun},
    {"function", kUseFun},
    {"import", kUseBring},
    {"use", kUseBring},
    {"elif", "write 'else if'"},
    {"elseif", "write 'else if'"},
    {"do", "write 'while condition { ... }'"},
    {"try", kUseResults},
    {"throw", kUseResults},
    {"struct", "write 'type Name = {field: type}'"},
    {"public", kNoModifiers},
    {"private", kNoModifiers},
    {"static", kNoModifiers},
};

const Habit* FindHabit(std::string_view word) {
  const Habit* found = std::ranges::find(kHabits, word, &Habit::word);
  return found != std::end(kHabits) ? found : nullptr;
}

}  // namespace

// A name alone would be a statement that does nothing.
void Parser::RefuseForeignStatement() {
  if (!At(kIdentifier) || Peek(1).starts_line) return;
  const TokenKind next = Peek(1).kind;
  const bool stands_alone = next == kIdentifier || next == kLeftBrace || next == kStringLiteral ||
                            next == kVar || next == kFun || next == kBang;
  if (const Habit* habit = stands_alone ? FindHabit(source_.Text(Peek().span)) : nullptr) {
    Fail(Peek().span, kForeignWord, habit->word, habit->advice);
  }
}

// `n++` at the end of a line would add the next line to `n`.
void Parser::RefuseIncrement() {
  if ((!At(kPlus) && !At(kMinus)) || Peek(1).kind != Peek().kind) return;
  if (Peek().span.end == Peek(1).span.begin && (Peek(2).starts_line || IsCloser(Peek(2).kind))) {
    Fail(Peek().span.To(Peek(1).span), kIncrement, Spell(Peek().kind)[0]);
  }
}

// The next token is on the line of `left`. Two names in a row would be statements that do nothing.
void Parser::RefuseForeignOperator(const Expr* left) {
  if (Peek().kind < kFatArrow || Peek().kind > kRawStringLiteral) return;
  if (At(kFatArrow)) Fail(left->span, kForeignClosure);
  const std::string_view before = left->Is<Name>() ? source_.Text(left->span) : "";
  if (before == "f" && At(kStringLiteral) && Touches()) Fail(left->span, kForeignInterpolation);
  if (!At(kIdentifier)) return;
  if (before == "lambda" || before == "not")
    Fail(left->span, kForeignWord, before, FindHabit(before)->advice);
  const TokenKind next = Peek(1).kind;
  const bool has_operand = (next >= kIdentifier && next <= kTemplateStart) || next == kBang ||
                           next == kTrue || next == kFalse ||
                           (next == kLeftBracket && Peek(1).span.begin > Peek().span.end);
  if (!has_operand || Peek(1).starts_line || !(AtWord("and") || AtWord("in") || AtWord("not")))
    return;
  const std::string_view word = source_.Text(Peek(AtWord("not") ? 1 : 0).span);
  if (const Habit* habit = FindHabit(word)) Fail(Peek().span, kForeignWord, word, habit->advice);
}

// The next token is known to be wrong.
void Parser::RefuseHabit(std::string_view expected) {
  const Span span = Peek().span;
  const bool starts_statement = (Peek().roles & (kStartsStatement | kStartsClause)) != 0;
  if (At(kRightBrace) && (Peek().roles & kStartsStatement) != 0) {
    Fail(span, kStrayBrace);
  }
  if (starts_statement && IsTypeKeyword(Peek().kind) && Peek(1).kind == kIdentifier) {
    Fail(span, kTypeFirst);
  }
  if (At(kStar) && next_ != lexed_.tokens.data() && next_[-1].kind == kStar)
    Fail(span, kPowerOperator);
  if (IsTypeKeyword(Peek().kind) && expected == "an expression") {
    if (Peek(1).kind == kLeftParen) Fail(span, kTypeAsFunction, Spell(Peek().kind));
    if (!starts_statement && next_[-1].kind == kLess && Peek(1).kind == kGreater)
      Fail(next_[-1].span, kSpacedTypeArguments);
  }
  if (At(kFrom) && starts_statement) Fail(span, kForeignWord, "from", kUseBring);
  if (At(kAssign) && (Peek().roles & kStartsClause) != 0) Fail(span, kAssignmentAsValue);
  const std::string_view word = source_.Text(span);
  if ((word == "and" || word == "or") && expected != "a name") {
    Fail(span, kForeignWord, word, FindHabit(word)->advice);
  }
}

}  // namespace fw::syntax
