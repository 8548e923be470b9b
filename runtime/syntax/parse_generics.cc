// Type parameters and type arguments, whose brackets are also operators.

#include <algorithm>

#include "runtime/syntax/grammar.h"

namespace fw::syntax {
namespace {

using enum TokenKind;

// How many lists of type arguments the token ends.
int AnglesClosedBy(TokenKind kind) {
  return kind == kGreater ? 1 : kind == kShiftRight ? 2 : kind == kUnsignedShift ? 3 : 0;
}

bool CanBeInType(const Token& token, int open_brackets) {
  constexpr TokenKind kAnywhere[] = {kIdentifier, kColonColon,  kComma,       kQuestion,
                                     kLess,       kLeftBracket, kRightBracket};
  constexpr TokenKind kInBrackets[] = {kColon, kLeftParen, kRightParen,
                                       kArrow, kInout,     kIntegerLiteral};
  return IsTypeKeyword(token.kind) || AnglesClosedBy(token.kind) > 0 ||
         std::ranges::count(kAnywhere, token.kind) > 0 ||
         (open_brackets > 0 && std::ranges::count(kInBrackets, token.kind) > 0);
}

}  // namespace

TypeParameters Parser::ParseTypeParameters() {
  if (!At(kLess)) return {};
  OpenAngle();
  Few<TypeParameter> parameters;
  do {
    parameters.push_back({ExpectName()});
    if (Take(kAssign)) parameters.back().default_type = ParseType();
  } while (Take(kComma));
  CloseAngle();
  return arena_.Copy(parameters);
}

// The '<' must touch the name, so that `x as T < y` compares.
TypeNames Parser::ParseTypeArguments() {
  if (!At(kLess) || !Touches()) return {};
  OpenAngle();
  Few<const TypeName*> arguments;
  do {
    arguments.push_back(ParseType());
  } while (Take(kComma));
  CloseAngle();
  return arena_.Copy(arguments);
}

TypeNames Parser::ParseTypeArgumentsOfCall() {
  return At(kLess) && Touches() && AtTypeArgumentsOfCall() ? ParseTypeArguments() : TypeNames();
}

// Whether types follow, then a '>', and then a '(' or a '.'. `f(a<b, c>(d))` could also be two
// comparisons, which it is if it names a variable.
bool Parser::AtTypeArgumentsOfCall() {
  constexpr int kMaxTokens = 256;
  int angles = 1;
  int brackets = 0;
  int end = 1;
  bool has_several = false;
  for (; angles > 0; ++end) {
    const Token& token = Peek(end);
    if (end == kMaxTokens || !CanBeInType(token, brackets)) return false;
    angles += token.kind == kLess ? 1 : -AnglesClosedBy(token.kind);
    brackets += IsOpener(token.kind) ? 1 : IsCloser(token.kind) ? -1 : 0;
    has_several |= token.kind == kComma && brackets == 0;
    if (brackets < 0) return false;
  }
  if (angles < 0 || brackets > 0 || (Peek(end).kind != kLeftParen && Peek(end).kind != kDot))
    return false;
  const std::span<const Token> between(next_, end);
  const auto is_certain = [](const Token& token) { return IsTypeKeyword(token.kind); };
  const auto is_doubtful = [&](const Token& token) { return NamesVariable(token); };
  return !has_several || std::ranges::any_of(between, is_certain) ||
         std::ranges::none_of(between, is_doubtful);
}

// Whether the file, anywhere, seems to declare a variable or a parameter of that name. A name that
// starts with a small letter is taken for one too, since another file may declare it.
bool Parser::NamesVariable(const Token& name) {
  if (name.kind != kIdentifier || (&name)[1].kind == kColonColon) return false;
  if (!variable_names_) {
    variable_names_.emplace();
    bool is_declaring = false;  // After `var` or `const`, with only names and commas since.
    for (size_t i = 1; i + 1 < lexed_.tokens.size(); ++i) {
      const TokenKind before = lexed_.tokens[i - 1].kind;
      const TokenKind after = lexed_.tokens[i + 1].kind;
      is_declaring = before == kVar || before == kConst ||
                     (is_declaring && (before == kComma || lexed_.tokens[i].kind == kComma));
      if (is_declaring || (after == kColon && before != kLeftBracket))
        variable_names_->insert(source_.Text(lexed_.tokens[i].span));
    }
  }
  const std::string_view text = source_.Text(name.span);
  return (text[0] >= 'a' && text[0] <= 'z') || variable_names_->contains(text);
}

void Parser::OpenAngle() {
  Mark(kPrefix | kSuffix);
  Advance();
}

void Parser::CloseAngle() {
  if (AnglesClosedBy(Peek().kind) == 0)
    Unexpected(Spell(Peek().kind).starts_with('>') ? "'>' and then a space" : "',' or '>'");
  Mark(kSuffix);
  if (++angles_closed_ < Spell(Peek().kind).size()) return;
  angles_closed_ = 0;
  Advance();
}

}  // namespace fw::syntax
