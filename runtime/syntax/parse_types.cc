// Types, and the bindings and signatures that are made of them.

#include <utility>

#include "runtime/syntax/grammar.h"

namespace fw::syntax {

// After `is`, a `?` that an expression follows is that of `?:`.
bool Parser::AtOptionalMark(bool is_tested) const {
  if (!At(kQuestion) || !Touches()) return false;
  switch (Peek(1).kind) {
    case kRightParen:
    case kRightBracket:
    case kRightBrace:
    case kLeftBrace:
    case kComma:
    case kQuestion:
    case kAndAnd:
    case kOrOr:
    case kEnd: return true;
    case kLeftBracket: return !is_tested || Peek(2).kind == kRightBracket;
    default: return !is_tested || Peek(1).starts_line;
  }
}

const TypeName* Parser::ParseType(bool is_tested) {
  Level level(*this);
  const Span start = Peek().span;
  const TypeName* type = AtDimension() ? nullptr : ParseBaseType();
  while (true) {
    if (AtDimension()) {
      Few<const Expr*> sizes;
      while (AtDimension()) {
        level.Sink();
        if (type != nullptr || !sizes.empty()) {
          RequireIndentation();
          Mark(kSuffix);
        }
        Advance();
        sizes.push_back(ParseExpr());
        Expect(kRightBracket);
      }
      type = Make<ArrayType>(start, type, arena_.Copy(sizes));
    } else if (At(kLeftBracket) && Peek(1).kind == kRightBracket) {
      level.Sink();
      RequireIndentation();
      Mark(kSuffix);
      next_ += 2;
      type = Make<ListType>(start, type);
    } else if (AtOptionalMark(is_tested)) {
      level.Sink();
      Mark(kSuffix);
      Advance();
      type = Make<OptionalType>(start, type);
    } else if (At(kLeftBracket) && !Peek().starts_line) {
      Advance();
      Unexpected("a size or ']'");
    } else {
      return type;
    }
  }
}

// A '[' followed by a size, and not by a map's key type or a function's parameters.
bool Parser::AtDimension() const {
  if (!At(kLeftBracket)) return false;
  const TokenKind first = Peek(1).kind;
  if (first == kIdentifier) {
    const bool is_qualified = Peek(2).kind == kColonColon && Peek(3).kind == kIdentifier;
    const TokenKind next = Peek(is_qualified ? 4 : 2).kind;
    return next != kColon && next != kLess && next != kQuestion;
  }
  return first == kIntegerLiteral || first == kDecimalLiteral || first == kStringLiteral ||
         first == kMinus;
}

const TypeName* Parser::ParseBaseType() {
  const Span start = Peek().span;
  if (IsTypeKeyword(Peek().kind)) return Make<PrimitiveType>(start, Advance().kind);
  if (At(kIdentifier)) return ParseNamedType();
  if (At(kLeftBrace) && Peek(1).kind == kIdentifier && Peek(2).kind == kColon)
    Fail(start, kUnnamedRecordType);
  if (!At(kLeftBracket)) Unexpected("a type");
  return ParseBracketedType();
}

const NamedType* Parser::ParseNamedType() {
  const Span start = Peek().span;
  const Path path = ParsePath();
  return Make<NamedType>(start, path, ParseTypeArguments());
}

const TypeName* Parser::ParseBracketedType() {
  const Span start = Advance().span;
  if (At(kLeftParen)) {
    Signature signature;
    ParseSignature(signature, /*names_parameters=*/false);
    Expect(kRightBracket);
    return Make<FunctionType>(start, signature);
  }
  const TypeName* key = ParseType();
  if (Take(kRightBracket)) Fail(Since(start), kBracketedElement, source_.Text(key->span));
  Expect(kColon);
  const TypeName* value = ParseType();
  Expect(kRightBracket);
  return Make<MapType>(start, key, value);
}

Binding Parser::ParseBinding() {
  const Identifier name = ExpectName();
  return {name, Take(kColon) ? ParseType() : nullptr};
}

Path Parser::ParsePath() {
  const Identifier first = ExpectName();
  return Take(kColonColon) ? Path{first, ExpectName()} : Path{{}, first};
}

Function Parser::ParseFunction(bool may_be_decl) {
  Function function;
  ParseSignature(function, /*names_parameters=*/true);
  if (AtWord(kSlowWord) && !Peek().starts_line) {
    if (!may_be_decl || Peek(1).kind != kDecl) Fail(Peek().span, kSlowWithoutDecl);
    Advance();
    function.is_slow = true;
  }
  if (may_be_decl && Take(kDecl)) return function;
  if (At(kColon)) Fail(Peek().span, kColonForArrow);
  if (Take(kFatArrow)) {
    ParseShortBody(function);
    return function;
  }
  if (At(kUnreadBody)) {
    function.body = Make<Block>(Advance().span);
    function.is_unread = true;
    return function;
  }
  if (!may_be_decl) Mark(kOpensClosure);
  Function* outer = std::exchange(function_, &function);
  function.body = ParseBodyOf(function);
  function_ = outer;
  return function;
}

const Block* Parser::ParseBodyOf(const Signature& signature) {
  const auto* first =
      signature.results.empty() ? nullptr : signature.results[0]->As<PrimitiveType>();
  const Arrow outer =
      std::exchange(arrow_, signature.results.empty()                     ? Arrow::kAbsent
                            : first != nullptr && first->keyword == kNthg ? Arrow::kNothing
                                                                          : Arrow::kResults);
  const Block* body = ParseBlock();
  arrow_ = outer;
  return body;
}

// What follows `=>`. A comma ends it, so it may be an assignment of only one value.
void Parser::ParseShortBody(Function& function) {
  const Level level(*this);
  const Span start = Peek().span;
  if (At(kLeftBrace) && (Peek(1).kind == kEnd || Peek(2).kind != kColon))
    Fail(start, kBlockAfterFatArrow);
  function.value = ParseExpr();
  if (AtAssignment())
    function.value = ParseAssignment(arena_.Copy(std::array{function.value}), /*is_single=*/true);
  const Stmt* result = Make<Return>(start, arena_.Copy(std::array{function.value}));
  function.body = Make<Block>(start, arena_.Copy(std::array{result}));
  function.returns_value = true;
}

void Parser::ParseSignature(Signature& signature, bool names_parameters) {
  Mark(kSuffix);
  Expect(kLeftParen);
  signature.parameters =
      ParseCommaList(kRightParen, [&] { return ParseParameter(signature, names_parameters); });
  if (!Take(kArrow)) return;
  Few<const TypeName*> results;
  do {
    results.push_back(ParseSignatureType(signature));
  } while (Take(kComma));
  signature.results = arena_.Copy(results);
}

Parameter Parser::ParseParameter(Signature& signature, bool is_named) {
  Parameter parameter;
  while (At(kInout) || At(kConst)) {
    (Advance().kind == kInout ? parameter.is_inout : parameter.is_const) = true;
  }
  if (is_named) parameter.name = ExpectName();
  if (!is_named || Take(kColon)) parameter.type = ParseSignatureType(signature);
  if (is_named && Take(kAssign)) parameter.default_value = ParseExpr();
  return parameter;
}

const TypeName* Parser::ParseSignatureType(Signature& signature) {
  if (At(kAs)) signature.as_keyword = Advance().span;
  return ParseType();
}

}  // namespace fw::syntax
