#include <algorithm>
#include <utility>

#include "runtime/syntax/grammar.h"

namespace fw::syntax {

const Stmt* Parser::ParseStatement(Where where) {
  const Level level(*this);
  if (where == Where::kFile) Take(kExpose);
  const Span start = Peek().span;
  const bool is_misplaced = At(kExpose) || (At(kModule) && where != Where::kFile) ||
                            (At(kBring) && where == Where::kBlock);
  if (is_misplaced) Fail(start, kOnlyAtTopLevel, Spell(Peek().kind));
  switch (Peek().kind) {
    case kLeftBrace: return ParseBlock();
    case kVar:
    case kConst: return ParseVarDecl();
    case kIf: return ParseIf();
    case kWhile: {
      Advance();
      const Expr* condition = ParseExpr();
      return Make<While>(start, condition, ParseBody());
    }
    case kFor: return ParseFor();
    case kSwitch: return ParseSwitch();
    case kBreak: return Make<Break>(Advance().span);
    case kContinue: return Make<Continue>(Advance().span);
    case kReturn: return ParseReturn();
    case kSpawn: Advance(); return Make<Spawn>(start, ParseExpr());
    case kType: return ParseTypeDecl(where);
    case kClass: return ParseClassDecl(where);
    case kBring: return ParseBring();
    case kModule: return ParseModule();
    case kFun:
      if (Peek(1).kind == kLeftParen) return ParseExprStmt();
      if (where == Where::kBlock) Fail(start, kNestedFunction);
      return ParseFunDecl();
    default:
      if (AtDefer()) {
        Advance();
        return Make<Defer>(start, ParseBody());
      }
      RefuseForeignStatement();
      return ParseExprStmt();
  }
}

const Stmt* Parser::ParseBody() {
  const int outer = nesting_;
  if (!At(kLeftBrace)) ++nesting_;
  Mark(kStartsClause);
  const Token* outer_statement = statement_;
  if (Peek().starts_line) statement_ = next_;
  const Stmt* body = ParseStatement();
  nesting_ = outer;
  statement_ = outer_statement;
  return body;
}

const Block* Parser::ParseBlock() {
  Mark(kOpensBlock);
  const Span start = Expect(kLeftBrace).span;
  const Stmts statements = ParseStatements(Where::kBlock);
  ExpectClosingBrace(start);
  return Make<Block>(start, statements);
}

const VarDecl* Parser::ParseVarDecl() {
  const Token& keyword = Advance();
  Few<Binding> bindings;
  do {
    bindings.push_back(ParseBinding());
  } while (Take(kComma));
  const bool is_inferred = At(kColonAssign);
  for (const Binding& binding : bindings) {
    if (is_inferred && binding.type != nullptr) Fail(Peek().span, kTypeWithInference);
  }
  const bool has_values = Take(kAssign) || Take(kLeftArrow) || Take(kColonAssign);
  const Exprs values = has_values ? ParseAssignedValues() : Exprs();
  return Make<VarDecl>(keyword.span, keyword.kind == kConst, is_inferred, arena_.Copy(bindings),
                       values);
}

const Stmt* Parser::ParseExprStmt() {
  const Span start = Peek().span;
  Few<const Expr*> targets;
  bool must_assign = false;
  do {
    targets.push_back(ParseExpr());
    // A type after a target is allowed, and means nothing.
    if (targets.back()->Is<Name>() && Take(kColon)) must_assign = ParseType() != nullptr;
  } while (Take(kComma));
  if (At(kColonAssign)) Fail(Peek().span, kInferenceWithoutVar);
  if (AtAssignment()) return Make<ExprStmt>(start, ParseAssignment(arena_.Copy(targets)));
  if (must_assign || targets.size() > 1) Unexpected("'='");
  return Make<ExprStmt>(start, targets[0]);
}

// `else if` joins the same list as `or if`, so that a long chain is not a deep tree.
const Stmt* Parser::ParseIf() {
  const Span start = Peek().span;
  Few<Branch> branches;
  do {
    Expect(kIf);
    const Expr* condition = ParseExpr();
    branches.push_back({condition, ParseBody()});
    if (At(kOr) || At(kElse)) Mark(kStartsClause);
  } while (Take(kOr) || (At(kElse) && Peek(1).kind == kIf && Take(kElse)));
  if (Take(kElse)) branches.push_back({nullptr, ParseBody()});
  return Make<If>(start, arena_.Copy(branches));
}

const Stmt* Parser::ParseFor() {
  const Span start = Advance().span;
  const bool is_parenthesized = Take(kLeftParen);
  const auto parse_body = [&] {
    if (is_parenthesized) Expect(kRightParen);
    return ParseBody();
  };
  if (!At(kVar) && !(At(kIdentifier) && Peek(1).kind == kAssign)) Unexpected("'var'");
  const Stmt* first = At(kVar) ? ParseVarDecl() : ParseExprStmt();
  const auto* declared = first->As<VarDecl>();
  if (declared != nullptr && declared->values.empty() && AtWord("in")) {
    if (declared->bindings.size() > 2) Fail(declared->span, kTooManyDeclarators);
    Advance();
    const Expr* source = ParseExpr();
    return Make<ForIn>(start, declared->bindings, source, parse_body());
  }
  if (source_.text()[next_[-1].span.end] == ';') Fail(start, kForeignLoop);
  if (!Take(kTo))
    Unexpected(declared != nullptr && declared->values.empty() ? "'in' or '='" : "'to'");
  if (declared != nullptr && declared->bindings.size() > 1)
    Fail(declared->span, kTooManyDeclarators);
  const bool excludes_bound = Take(kLess);
  const Expr* bound = ParseExpr();
  if (At(kColon)) Mark(kInfix);
  const Expr* step = Take(kColon) ? ParseExpr() : nullptr;
  return Make<For>(start, first, bound, step, parse_body(), excludes_bound);
}

const Stmt* Parser::ParseSwitch() {
  const Span start = Advance().span;
  const Expr* subject = ParseExpr();
  Mark(kOpensBlock);
  Expect(kLeftBrace);
  const int outer_nesting = std::exchange(nesting_, 0);
  const Token* outer_statement = statement_;
  Few<Case> cases;
  while (!Take(kRightBrace)) {
    if (!At(kCase) && !At(kDefault)) {
      if (!cases.empty() && Peek().kind < kInvalid) Fail(Peek().span, kLongCase);
      Unexpected("'case', 'default' or '}'");
    }
    Mark(kStartsStatement);
    statement_ = next_;
    const Token& keyword = Advance();
    const Exprs values = keyword.kind == kCase ? ParseExprs() : Exprs();
    Expect(kColon);
    cases.push_back({keyword.span, values, ParseBody()});
  }
  nesting_ = outer_nesting;
  statement_ = outer_statement;
  return Make<Switch>(start, subject, arena_.Copy(cases));
}

const Stmt* Parser::ParseReturn() {
  const Span start = Advance().span;
  const bool ends_line = Peek().starts_line;
  if (Take(kColon) || At(kRightBrace) || (ends_line && arrow_ == Arrow::kNothing))
    return Make<Return>(start, Exprs());
  if (ends_line && arrow_ == Arrow::kAbsent && !At(kEnd)) Fail(start, kAmbiguousReturn);
  if (At(kVar) || At(kIf) || At(kFor) || At(kWhile) || At(kSwitch) || At(kReturn) || At(kCase) ||
      At(kDefault) || At(kElse)) {
    Fail(start, kBareReturn);
  }
  const Exprs values = ParseExprs();
  if (ends_line && AtAssignment()) Fail(start, kBareReturn);
  if (function_ != nullptr) {
    function_->returns_value = true;
    function_->returns_only_calls &= values.size() == 1 && values[0]->Is<Call>();
  }
  return Make<Return>(start, values);
}

// What follows must start a statement, and be unable to continue one that uses `defer` as a name.
bool Parser::AtDefer() const {
  if (!AtWord(kDeferWord)) return false;
  constexpr TokenKind kStarters[] = {kIdentifier, kIf,  kWhile, kFor,   kSwitch, kSpawn,   kNew,
                                     kSuper,      kFun, kVar,   kBreak, kReturn, kContinue};
  const Token& next = Peek(1);
  return next.kind == kLeftBrace ||
         (!next.starts_line && std::ranges::count(kStarters, next.kind) > 0);
}

}  // namespace fw::syntax
