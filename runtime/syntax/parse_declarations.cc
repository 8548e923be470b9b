// Functions, types, classes and modules.

#include "runtime/syntax/grammar.h"

namespace fw::syntax {

const Stmt* Parser::ParseFunDecl() {
  const Span start = Peek().span;
  Take(kFun);
  const Identifier name = ExpectName();
  const TypeParameters type_parameters = ParseTypeParameters();
  return Make<FunDecl>(start, name, type_parameters, ParseFunction(/*may_be_decl=*/true));
}

const Stmt* Parser::ParseTypeDecl(Where where) {
  const Span start = Advance().span;
  const Identifier name = ExpectName();
  if (At(kLess) && where >= Where::kBlock) Fail(Peek().span, kLocalGeneric);
  const TypeParameters type_parameters = ParseTypeParameters();
  Expect(kAssign);
  if (AtCases())
    return Make<TypeDecl>(start, name, type_parameters, std::span<FieldDecl>(), ParseCases());
  if (!Take(kLeftBrace)) {
    const TypeName* target = ParseType();
    if (At(kPipe)) Fail(target->span, kUnionOfTypes);
    return Make<TypeDecl>(start, name, type_parameters, std::span<FieldDecl>(),
                          std::span<CaseDecl>(), target);
  }
  Few<FieldDecl> fields;
  while (!Take(kRightBrace)) {
    Mark(kStartsClause);
    fields.push_back(ParseField());
    Take(kComma);
  }
  return Make<TypeDecl>(start, name, type_parameters, arena_.Copy(fields));
}

// A name alone is an alias, so a variant with one case gives it fields, or a '|' before it.
bool Parser::AtCases() const {
  return At(kPipe) || (At(kIdentifier) && (Peek(1).kind == kPipe ||
                                           (Peek(1).kind == kLeftParen && !Peek(1).starts_line)));
}

std::span<CaseDecl> Parser::ParseCases() {
  Few<CaseDecl> cases;
  Take(kPipe);
  do {
    if (IsTypeKeyword(Peek().kind) || At(kNull)) Fail(Peek().span, kUnionOfTypes);
    cases.push_back({ExpectName()});
    if (!At(kLeftParen) || Peek().starts_line) continue;
    Mark(kSuffix);
    Advance();
    cases.back().fields = ParseCommaList(kRightParen, [&] { return ParseField(); });
  } while (Take(kPipe));
  return arena_.Copy(cases);
}

FieldDecl Parser::ParseField() {
  if (IsTypeKeyword(Peek().kind) && (Peek(1).kind == kComma || Peek(1).kind == kRightParen))
    Unexpected("a field's name");
  FieldDecl field{{ExpectFieldName()}};
  if (!Take(kColon)) Unexpected("':' and a type");
  field.type = ParseType();
  if (At(kAs) && Peek(1).kind == kStringLiteral) {
    Advance();
    field.outer_name = ParseString();
  }
  if (Take(kAssign)) field.default_value = ParseExpr();
  return field;
}

const Stmt* Parser::ParseClassDecl(Where where) {
  const Span start = Advance().span;
  const Identifier name = ExpectName();
  if (At(kLess) && where >= Where::kBlock) Fail(Peek().span, kLocalGeneric);
  const TypeParameters type_parameters = ParseTypeParameters();
  const NamedType* parent = Take(kExtends) ? ParseNamedType() : nullptr;
  Mark(kOpensBlock);
  const Span opening = Expect(kLeftBrace).span;
  const Stmts members = ParseStatements(Where::kClass);
  ExpectClosingBrace(opening);
  return Make<ClassDecl>(start, name, type_parameters, parent, members);
}

const Stmt* Parser::ParseClassMember() {
  if (At(kVar) || At(kConst)) return ParseVarDecl();
  if (At(kType)) return ParseTypeDecl(Where::kClass);
  if (!At(kFun) && !At(kIdentifier)) Unexpected("a field or a method");
  RefuseForeignStatement();
  if (At(kIdentifier) && (Peek(1).kind == kColon || Peek(1).kind == kAssign)) {
    Fail(Peek().span, kFieldWithoutVar, source_.Text(Peek().span));
  }
  return ParseFunDecl();
}

const Stmt* Parser::ParseBring() {
  const Span start = Advance().span;
  std::span<Identifier> names;
  if (Take(kLeftBrace)) {
    names = ParseCommaList(kRightBrace, [&] { return ExpectName(); });
    Take(kFrom);
  }
  if (!At(kStringLiteral)) return Make<Bring>(start, ExpectName(), false, names);
  const Span span = Peek().span;
  return Make<Bring>(start, Identifier{ParseString(), span}, true, names);
}

const Stmt* Parser::ParseModule() {
  const Span start = Advance().span;
  Expect(kLeftBracket);
  const Identifier name = ExpectName();
  Expect(kRightBracket);
  std::string_view library;
  std::string_view package;
  if (Take(kFrom)) {
    if (!At(kStringLiteral)) Unexpected("a library's name in quotes");
    const Span span = Peek().span;
    library = ParseString();
    const bool is_relative = library.find('/') != library.npos && !library.starts_with('/');
    if (library.empty() || is_relative || library.find('\0') != library.npos)
      Fail(span, kBadLibraryName);
    if (AtWord(kPackageWord) && !Peek().starts_line) {
      Advance();
      if (!At(kStringLiteral)) Unexpected("a package's name in quotes");
      package = ParseString();
    }
  }
  return Make<ModuleDecl>(start, name, library, package, ParseStatements(Where::kModule));
}

}  // namespace fw::syntax
