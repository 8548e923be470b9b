#include <optional>

#include "runtime/syntax/grammar.h"

namespace fw::syntax {
namespace {

constexpr int kTypeTestPrecedence = 7;

// Higher binds tighter; 0 is not a binary operator.
int Precedence(TokenKind kind) {
  using enum TokenKind;
  switch (kind) {
    case kOrOr: return 1;
    case kAndAnd: return 2;
    case kPipe: return 3;
    case kCaret: return 4;
    case kAmpersand: return 5;
    case kEqual:
    case kNotEqual: return 6;
    case kLess:
    case kLessEqual:
    case kGreater:
    case kGreaterEqual: return kTypeTestPrecedence;
    case kQuestionQuestion: return 8;
    case kShiftLeft:
    case kShiftRight:
    case kUnsignedShift: return 9;
    case kPlus:
    case kMinus: return 10;
    case kStar:
    case kSlash:
    case kSlashSlash:
    case kPercent: return 11;
    default: return 0;
  }
}

// For `+=`, the `+`.
std::optional<TokenKind> CompoundOperator(TokenKind kind) {
  using enum TokenKind;
  switch (kind) {
    case kPlusAssign: return kPlus;
    case kMinusAssign: return kMinus;
    case kStarAssign: return kStar;
    case kSlashAssign: return kSlash;
    case kSlashSlashAssign: return kSlashSlash;
    case kPercentAssign: return kPercent;
    case kAmpersandAssign: return kAmpersand;
    case kPipeAssign: return kPipe;
    case kCaretAssign: return kCaret;
    case kShiftLeftAssign: return kShiftLeft;
    case kShiftRightAssign: return kShiftRight;
    case kUnsignedShiftAssign: return kUnsignedShift;
    default: return std::nullopt;
  }
}

bool IsScalarLiteral(const Expr* expr) { return expr->kind <= Expr::KindOf<BoolLiteral>(); }

// As in `count ?? 0 + 1`, where the sum was surely meant to apply to both.
bool StartsWithNumber(const Expr* default_value) {
  const auto* arithmetic = default_value->As<Binary>();
  return arithmetic != nullptr && arithmetic->left->kind <= Expr::KindOf<DecimalLiteral>();
}

}  // namespace

Exprs Parser::ParseExprs() {
  Few<const Expr*> exprs;
  do {
    exprs.push_back(ParseExpr());
  } while (Take(kComma));
  return arena_.Copy(exprs);
}

// What follows an '=', which may be another assignment.
Exprs Parser::ParseAssignedValues() {
  const Exprs values = ParseExprs();
  return AtAssignment() ? arena_.Copy(std::array{ParseAssignment(values)}) : values;
}

bool Parser::AtAssignment() const {
  return At(kAssign) || At(kLeftArrow) || CompoundOperator(Peek().kind).has_value();
}

const Expr* Parser::ParseAssignment(Exprs targets, bool is_single) {
  const Level level(*this);
  Token operation = Advance();
  const Exprs values = is_single ? arena_.Copy(std::array{ParseExpr()}) : ParseAssignedValues();
  if (const std::optional<TokenKind> binary = CompoundOperator(operation.kind)) {
    if (targets.size() > 1 || values.size() > 1) Fail(operation.span, kCompoundTargets);
    operation.kind = *binary;
  }
  return Make<Assignment>(targets[0]->span, targets, operation, values);
}

const Expr* Parser::ParseExpr() {
  const Expr* value = ParseTernary();
  return At(kOr) && Peek(1).kind != kIf ? ParseFallback(value) : value;
}

const Expr* Parser::ParseFallback(const Expr* attempt) {
  const Level level(*this);
  const Span keyword = Advance().span;
  if (At(kBreak) || At(kContinue)) Fail(Peek().span, kJumpAfterOr, Spell(Peek().kind));
  if (!Take(kReturn)) return Make<Fallback>(attempt->span, attempt, keyword, ParseExpr());
  const bool has_value = At(kNew) || At(kNull) || At(kTrue) || At(kFalse) || At(kMinus) ||
                         (Peek().kind >= kIdentifier && Peek().kind <= kTemplateStart);
  if (has_value && !Peek().starts_line) Fail(Peek().span, kValueAfterOrReturn);
  return Make<Fallback>(attempt->span, attempt, keyword, nullptr);
}

const Expr* Parser::ParseTernary() {
  const Expr* condition = ParseBinary(1);
  if (!Take(kQuestion)) return condition;
  if (At(kDot)) Fail(Peek().span, kOptionalChain);
  const Level level(*this);
  const Expr* if_true = ParseExpr();
  Mark(kInfix);
  Expect(kColon);
  return Make<Ternary>(condition->span, condition, if_true, ParseTernary());
}

const Expr* Parser::ParseBinary(int lowest_precedence) {
  Level level(*this);
  const Expr* left = ParsePostfix(ParseUnary(), level);
  for (;; level.Sink()) {
    if (Precedence(Peek().kind) >= lowest_precedence) {
      RefuseIncrement();
      if (At(kMinus)) RequireIndentation();
      const Token& operation = Advance();
      const Expr* right = ParseBinary(Precedence(operation.kind) + 1);
      if (operation.kind == kQuestionQuestion && StartsWithNumber(right))
        Fail(right->span, kAmbiguousDefault);
      left = Make<Binary>(left->span, operation, left, right);
    } else if (Peek().starts_line) {
      return left;
    } else if (lowest_precedence <= kTypeTestPrecedence && AtTypeTest()) {
      left = ParseTypeTest(left);
    } else {
      RefuseForeignOperator(left);
      return left;
    }
  }
}

// A statement that used `is` as a name could not go on with a type.
bool Parser::AtTypeTest() const {
  if (At(kAs)) return true;
  if (!AtWord(kIsWord) || Peek(1).starts_line) return false;
  const Token& next = Peek(1);
  return IsTypeKeyword(next.kind) || next.kind == kIdentifier || next.kind == kNull ||
         (next.kind == kLeftBracket && next.span.begin > Peek().span.end);
}

const Expr* Parser::ParseTypeTest(const Expr* value) {
  const bool converts = Advance().kind == kAs;
  const std::string_view tested = source_.Text(Peek(AtWord("not") ? 1 : 0).span);
  if (!converts && (tested == "null" || tested == "None"))
    Fail(Peek().span, kForeignWord, "is null", "write '== null' or '!= null'");
  const TypeName* type = ParseType(/*is_tested=*/!converts);
  const Identifier case_name = !converts && Take(kDot) ? ExpectName() : Identifier();
  const Exprs names = !converts && At(kLeftParen) && Touches() ? ParseArguments() : Exprs();
  return Make<TypeTest>(value->span, value, type, case_name, converts, names);
}

const Expr* Parser::ParseUnary() {
  if (At(kNew)) return ParseNew();
  if (!At(kPlus) && !At(kMinus) && !At(kBang) && !At(kTilde)) return ParsePrimary();
  Mark(kPrefix);
  const Token& operation = Advance();
  if (operation.kind == kMinus && At(kIntegerLiteral)) return ParseInteger(operation.span, true);
  Level level(*this);
  return Make<Unary>(operation.span, operation.kind, ParsePostfix(ParseUnary(), level));
}

const Expr* Parser::ParseNew() {
  const Span start = Advance().span;
  const NamedType* type = ParseNamedType();
  const bool has_parentheses = At(kLeftParen);
  const Exprs arguments = has_parentheses ? ParseArguments() : Exprs();
  if (At(kDot) && Peek(1).kind == kIdentifier && Peek(2).kind != kLeftParen) {
    Fail(Peek(1).span, kMemberOfNew);
  }
  return Make<New>(start, type, arguments, has_parentheses);
}

const Expr* Parser::ParsePostfix(const Expr* operand, Level& level) {
  // A unary operator has taken its operand's postfixes, all but a '(' that calls nothing.
  if (operand->Is<Unary>()) return operand;
  for (;; level.Sink()) {
    if (At(kLeftParen) && !(Peek().starts_line && IsScalarLiteral(operand))) {
      operand = Make<Call>(operand->span, operand, ParseArguments());
    } else if (At(kLeftBracket)) {
      RequireIndentation();
      Mark(kSuffix);
      const Token& opening = Advance();
      if (At(kColon)) Fail(Peek().span, kForeignSlice);
      const Expr* index = ParseExpr();
      if (opening.starts_line && At(kComma)) Fail(opening.span, kBracketContinues);
      if (At(kColon)) Fail(Peek().span, kForeignSlice);
      Expect(kRightBracket);
      operand = Make<Index>(operand->span, operand, index);
    } else if (At(kDot)) {
      if (source_.text()[Peek().span.begin - 1] == '.' || Peek(1).kind == kDot) {
        Fail(Peek().span, kForeignLoop);
      }
      Advance();
      const Identifier name = ExpectFieldName();
      operand = Make<Member>(operand->span, operand, name, ParseTypeArgumentsOfCall());
    } else {
      return operand;
    }
  }
}

Exprs Parser::ParseArguments() {
  RequireIndentation();
  Mark(kSuffix);
  Advance();
  return ParseCommaList(kRightParen, [&] {
    if (At(kIdentifier) && (Peek(1).kind == kAssign || Peek(1).kind == kColon))
      Fail(Peek().span, kNamedArgument);
    return ParseExpr();
  });
}

const Expr* Parser::ParsePrimary() {
  const Span start = Peek().span;
  switch (Peek().kind) {
    case kIdentifier: {
      const Path path = ParsePath();
      return Make<Name>(start, path, ParseTypeArgumentsOfCall());
    }
    case kWholeTemplate:
    case kTemplateStart: return ParseInterpolation();
    case kIntegerLiteral: return ParseInteger(start, false);
    case kDecimalLiteral: return ParseDecimal();
    case kCharLiteral: return ParseChar();
    case kStringLiteral:
    case kRawStringLiteral: return Make<StringLiteral>(start, ParseString());
    case kTrue:
    case kFalse: return Make<BoolLiteral>(start, Advance().kind == kTrue);
    case kNull: return Make<NullLiteral>(Advance().span);
    case kSuper: return Make<Super>(Advance().span);
    case kLeftParen: return ParseParenthesized();
    case kLeftBracket: return ParseBrackets();
    case kLeftBrace:
      Advance();
      return Make<RecordLiteral>(start, ParseCommaList(kRightBrace, [&] {
                                   if (At(kStringLiteral)) Fail(start, kBracedMap);
                                   const Identifier name = ExpectFieldName();
                                   Expect(kColon);
                                   return FieldValue{name, ParseExpr()};
                                 }));
    case kFun: Advance(); return Make<ClosureLiteral>(start, ParseFunction(/*may_be_decl=*/false));
    case kSlashSlash: Fail(start, kForeignComment, "//");
    default: Unexpected("an expression");
  }
}

const Expr* Parser::ParseParenthesized() {
  const Span start = Advance().span;
  if (At(kRightParen) && Peek(1).kind == kFatArrow) Fail(start, kForeignClosure);
  const Exprs inside = ParseAssignedValues();
  if (At(kRightParen) && Peek(1).kind == kFatArrow) Fail(start, kForeignClosure);
  if (inside.size() > 1 && At(kRightParen)) Fail(start, kTuple);
  if (inside.size() > 1) Unexpected("'='");
  Expect(kRightParen);
  return Make<Parenthesized>(start, inside[0]);
}

const Expr* Parser::ParseBrackets() {
  const Span start = Advance().span;
  if (Take(kRightBracket)) return Make<BracketLiteral>(start, Exprs());
  if (Take(kColon)) {
    Expect(kRightBracket);
    return Make<MapLiteral>(start, Exprs());
  }
  Few<const Expr*> items = {ParseExpr()};
  if (Take(kFill)) {
    const Expr* element = ParseExpr();
    Expect(kRightBracket);
    return Make<Fill>(start, items[0], element);
  }
  if (At(kFor)) Fail(Peek().span, kComprehension);
  const bool is_map = At(kColon);
  while (true) {
    if (is_map) {
      Expect(kColon);
      items.push_back(ParseExpr());
    }
    if (!At(kRightBracket) && !Take(kComma)) Unexpected("',' or ']'");
    if (Take(kRightBracket)) break;
    items.push_back(ParseExpr());
  }
  if (is_map) return Make<MapLiteral>(start, arena_.Copy(items));
  return Make<BracketLiteral>(start, arena_.Copy(items));
}

}  // namespace fw::syntax
