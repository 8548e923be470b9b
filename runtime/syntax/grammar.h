// The recursive-descent parser's own interface. Each parse_*.cc holds one part of the grammar.

#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>
#include <string>
#include <unordered_set>

#include "runtime/syntax/errors.h"
#include "runtime/syntax/lexer.h"
#include "runtime/syntax/parser.h"

namespace fw::syntax {

class Parser {
 public:
  Parser(const Source& source, Extent extent, Arena& arena, Diagnostics& diagnostics,
         Arena* text = nullptr);
  File Run() &&;
  const Block* ReadBody(const Function& function) &&;
  Tokens FindRoles() &&;

 private:
  using enum TokenKind;
  template <class T>
  using Few = boost::container::small_vector<T, 8>;

  // Thrown after an error, and caught where the next statement can start.
  struct Abandon {};

  // Counts one level of the tree for as long as it lives.
  class Level {
   public:
    explicit Level(Parser& parser);
    ~Level();
    // For a left-associative chain, each link of which pushes all before it one level down.
    void Sink();

   private:
    Parser& parser_;
    int outer_deepest_;
  };

  enum class Where : uint8_t { kFile, kModule, kBlock, kClass };

  // What a function has after its `->`.
  enum class Arrow : uint8_t { kAbsent, kNothing, kResults };

  // parser.cc: tokens and recovery.
  [[nodiscard]] const Token& Peek(int ahead = 0) const { return next_[ahead]; }
  [[nodiscard]] bool At(TokenKind kind) const { return next_->kind == kind; }
  [[nodiscard]] Span Since(Span start) const { return start.To(next_[-1].span); }
  const Token& Advance() { return *next_++; }
  bool Take(TokenKind kind) { return At(kind) && (Advance(), true); }
  void Mark(uint8_t role) {
    next_->roles |= role;
    next_->nesting = std::min(nesting_, UINT8_MAX);
  }
  const Token& Expect(TokenKind kind);
  [[nodiscard]] bool AtWord(std::string_view word) const {
    return At(kIdentifier) && source_.Text(Peek().span) == word;
  }
  // Whether the next token touches the one before it.
  [[nodiscard]] bool Touches() const { return next_[-1].span.end == Peek().span.begin; }
  Identifier ExpectName();
  Identifier ExpectFieldName();
  [[noreturn]] void Unexpected(std::string_view expected);
  Stmts ParseStatements(Where where);
  [[nodiscard]] bool AtEndOfStatements(Where where) const;
  void Recover(Token* start, Where where);
  void ExpectClosingBrace(Span opening);
  void RequireIndentation();

  template <class... A>
  void Report(Span span, const Diag<A...>& diag, const std::type_identity_t<A>&... arguments) {
    diagnostics_.Report(source_, span, diag, arguments...);
  }

  template <class... A>
  [[noreturn]] void Fail(Span span, const Diag<A...>& diag,
                         const std::type_identity_t<A>&... arguments) {
    Report(span, diag, arguments...);
    throw Abandon();
  }

  // The node runs from `start` to the last token taken.
  template <class T, class... A>
  const T* Make(Span start, A... parts) {
    using Base = std::conditional_t<std::is_base_of_v<Expr, T>, Expr,
                                    std::conditional_t<std::is_base_of_v<Stmt, T>, Stmt, TypeName>>;
    return arena_.New<T>(Base{{Base::template KindOf<T>()}, Since(start)}, parts...);
  }

  // Items with commas between, and perhaps one after, up to and including `closer`.
  template <class ParseItem>
  auto ParseCommaList(TokenKind closer, ParseItem parse_item) {
    Few<decltype(parse_item())> items;
    while (!Take(closer)) {
      items.push_back(parse_item());
      if (!At(closer) && !Take(kComma)) Unexpected(fmt::format("',' or '{}'", Spell(closer)));
    }
    return arena_.Copy(items);
  }

  // parse_habits.cc
  void RefuseForeignStatement();
  void RefuseIncrement();
  void RefuseForeignOperator(const Expr* left);
  void RefuseHabit(std::string_view expected);

  // parse_statements.cc
  const Stmt* ParseBody();
  const Stmt* ParseStatement(Where where = Where::kBlock);
  const Block* ParseBlock();
  const VarDecl* ParseVarDecl();
  const Stmt* ParseExprStmt();
  const Stmt* ParseIf();
  const Stmt* ParseFor();
  const Stmt* ParseSwitch();
  const Stmt* ParseReturn();
  [[nodiscard]] bool AtDefer() const;

  // parse_declarations.cc
  const Stmt* ParseClassMember();
  const Stmt* ParseFunDecl();
  const Stmt* ParseTypeDecl(Where where);
  [[nodiscard]] bool AtCases() const;
  std::span<CaseDecl> ParseCases();
  FieldDecl ParseField();
  const Stmt* ParseClassDecl(Where where);
  const Stmt* ParseBring();
  const Stmt* ParseModule();

  // parse_types.cc
  const TypeName* ParseType(bool is_tested = false);
  [[nodiscard]] bool AtOptionalMark(bool is_tested) const;
  const TypeName* ParseBaseType();
  const NamedType* ParseNamedType();
  const TypeName* ParseBracketedType();
  [[nodiscard]] bool AtDimension() const;
  Binding ParseBinding();
  Path ParsePath();
  Function ParseFunction(bool may_be_decl);
  const Block* ParseBodyOf(const Signature& signature);
  void ParseShortBody(Function& function);
  Parameter ParseParameter(Signature& signature, bool is_named);
  const TypeName* ParseSignatureType(Signature& signature);
  void ParseSignature(Signature& signature, bool names_parameters);

  // parse_generics.cc
  TypeParameters ParseTypeParameters();
  TypeNames ParseTypeArguments();
  TypeNames ParseTypeArgumentsOfCall();
  [[nodiscard]] bool AtTypeArgumentsOfCall();
  [[nodiscard]] bool NamesVariable(const Token& name);
  void OpenAngle();
  void CloseAngle();

  // parse_expressions.cc
  Exprs ParseExprs();
  Exprs ParseAssignedValues();
  [[nodiscard]] bool AtAssignment() const;
  const Expr* ParseAssignment(Exprs targets, bool is_single = false);
  const Expr* ParseExpr();
  const Expr* ParseFallback(const Expr* attempt);
  const Expr* ParseTernary();
  const Expr* ParseBinary(int lowest_precedence);
  [[nodiscard]] bool AtTypeTest() const;
  const Expr* ParseTypeTest(const Expr* value);
  const Expr* ParseUnary();
  const Expr* ParseNew();
  const Expr* ParsePostfix(const Expr* operand, Level& level);
  Exprs ParseArguments();
  const Expr* ParsePrimary();
  const Expr* ParseParenthesized();
  const Expr* ParseBrackets();

  // parse_literals.cc
  const Expr* ParseInteger(Span start, bool is_negative);
  const Expr* ParseDecimal();
  const Expr* ParseChar();
  std::string_view ParseString();
  std::string_view TextOf(Span contents, bool is_raw);
  const Expr* ParseInterpolation();
  Hole ParseHole(uint32_t& text_start);
  std::string_view TemplateText(Span contents, bool is_raw);
  std::string Unescape(Span contents, bool bytes_are_code_points);

  const Source& source_;
  Arena& arena_;
  Arena& text_arena_;
  Diagnostics& diagnostics_;
  Tokens lexed_;
  Token* next_;
  File file_;
  int depth_ = 0;
  int nesting_ = 0;                    // Bodies without braces, since the last brace.
  int deepest_ = 0;                    // Of any node under the current Level.
  Function* function_ = nullptr;       // The one being parsed.
  Arrow arrow_ = Arrow::kResults;      // Of that function.
  const Token* statement_ = nullptr;   // It is on the line where the innermost statement starts.
  bool lacks_closing_braces_ = false;  // The file has more '{' than '}'.
  size_t angles_closed_ = 0;           // By the next token, which may be `>>`.
  std::optional<std::unordered_set<std::string_view>> variable_names_;  // Found on first use.
  const Token* unclosed_at_ = nullptr;  // Where a missing '}' was last reported.
};

}  // namespace fw::syntax
