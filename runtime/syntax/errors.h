// What the lexer and the parser can report.

#pragma once

#include <string_view>

#include "runtime/base/diagnostics.h"

namespace fw::syntax {

using Text = std::string_view;

inline constexpr Diag<Text, Text> kUnexpectedToken{"UnexpectedToken", "expected {0}, but found {1}",
                                                   "write {0} here"};
inline constexpr Diag<Text> kKeywordAsName{
    "UnexpectedToken", "'{0}' is a keyword, so it cannot be a name", "choose another name"};
inline constexpr Diag<> kSlowWithoutDecl{"UnexpectedToken", "only a C function can be slow",
                                         "write 'slow decl' in place of a body, or remove 'slow'"};
inline constexpr Diag<> kBadLibraryName{
    "UnexpectedToken", "a module's library is a name or an absolute path",
    "write one such as \"z\" or \"libz.so.1\", and put its folder in LD_LIBRARY_PATH"};
inline constexpr Diag<> kSemicolon{"UnexpectedToken", "statements do not end with ';'",
                                   "remove it; a comment starts with '/;'"};
inline constexpr Diag<Text> kStrayCharacter{"UnexpectedToken", "{0} cannot stand here",
                                            "remove it, or put it in a string or a comment"};
inline constexpr Diag<> kNotUtf8{"UnexpectedToken", "this file is UTF-16, or not text",
                                 "save it as UTF-8"};
inline constexpr Diag<uint8_t> kStrayByte{
    "UnexpectedToken", "this file is not UTF-8: no character starts with the byte 0x{0:02X} here",
    R"(save it as UTF-8; in a string, write the byte itself as \x{0:02X})"};
inline constexpr Diag<Text, Text> kUnclosed{"UnexpectedToken", "this {0} is never closed",
                                            "end it with {1}"};
inline constexpr Diag<> kBadEscape{
    "UnexpectedToken", "this is not an escape",
    R"(use \n, \r, \t, \0, \\, \", \', \xNN or \u{{...}}; a `raw string` needs none)"};
inline constexpr Diag<> kBadCharLiteral{
    "UnexpectedToken", "single quotes hold exactly one character", "put a string in double quotes"};
inline constexpr Diag<> kNestedFunction{
    "UnexpectedToken", "a named function cannot be declared inside a block",
    "move it to the top level, or write a closure: var name := fun(...) {{ ... }}"};
inline constexpr Diag<Text> kOnlyAtTopLevel{
    "UnexpectedToken", "'{0}' works only at the top level of a file", "move it there"};
inline constexpr Diag<> kBareReturn{"UnexpectedToken", "'return' needs a value here",
                                    "to return nothing, write 'return:'"};
inline constexpr Diag<> kAmbiguousReturn{
    "AmbiguousReturn", "this 'return' could be bare, or take the next line as its value",
    "write 'return:' to return nothing, or start the value on the same line"};
inline constexpr Diag<Text> kUnindentedContinuation{
    "AmbiguousContinuation", "this '{0}' could continue the line before, or start a statement",
    "indent the line to continue; to start a statement, put the value in a variable first"};
inline constexpr Diag<> kTypeWithInference{"UnexpectedToken",
                                           "':=' infers the type, so none can be written",
                                           "write '=' instead, or remove the type"};
inline constexpr Diag<> kInferenceWithoutVar{"UnexpectedToken", "':=' is only for declarations",
                                             "write 'var' before the name, or assign with '='"};
inline constexpr Diag<> kCompoundTargets{"UnexpectedToken",
                                         "a compound assignment has one target and one value",
                                         "write one statement for each"};
inline constexpr Diag<Text> kBadNumber{"UnexpectedToken", "{0} is not a number",
                                       "write digits alone, as in 1_000, 0xff, 5l, 1.5 or 1.5f"};
inline constexpr Diag<> kStrayBrace{"UnexpectedToken", "this '}}' closes nothing",
                                    "remove it, or add the '{{' that it belongs to"};
inline constexpr Diag<> kLongCase{"UnexpectedToken", "a case holds one statement",
                                  "put braces around the statements of the case"};
inline constexpr Diag<> kUnnamedRecordType{
    "UnexpectedToken", "a record type needs a name",
    "declare it with 'type Name = {{...}}', and write the name here"};
inline constexpr Diag<> kBracketContinues{
    "UnexpectedToken", "a '[' at the start of a line indexes the expression before it",
    "store the literal in a variable first"};
inline constexpr Diag<> kMemberOfNew{"UnexpectedExpression",
                                     "a field cannot be read straight after 'new'",
                                     "put the 'new' expression in parentheses"};
inline constexpr Diag<Text> kNumberTooLarge{"NumberTooLargeForInt", "{0} does not fit in an int64",
                                            "write it as a decimal: {0}.0"};
inline constexpr Diag<> kTooManyDeclarators{
    "TooManyDeclaratorsInVariableDeclaration", "this loop declares too many variables",
    "a counting loop takes one, and 'for ... in' one or two"};
inline constexpr Diag<int> kNestedTooDeeply{"NestedTooDeeply",
                                            "this is nested more than {0} levels deep",
                                            "move parts of it into variables or functions"};

inline constexpr Diag<> kLoneBrace{"UnexpectedToken", "this '}}' closes no hole",
                                   "write '}}}}' for a brace"};
inline constexpr Diag<> kEmptyHole{
    "UnexpectedToken", "this hole is empty",
    "put a value in it, as in {{name}}, or write '{{{{' for a brace"};
inline constexpr Diag<> kValueAfterOrReturn{
    "UnexpectedToken", "'or return' takes no value",
    "it returns the failure itself; to return something else, test the result with 'if'"};
inline constexpr Diag<Text> kJumpAfterOr{"UnexpectedToken", "there is no 'or {0}'",
                                         "test the result: 'if result.isErr() {{ {0} }}'"};
inline constexpr Diag<> kAmbiguousDefault{
    "AmbiguousDefault",
    "all of this is the default, so the arithmetic is skipped unless it is null",
    "write parentheses, as in '(count ?\? 0) + 1'"};
inline constexpr Diag<> kBlockAfterFatArrow{"UnexpectedToken", "'=>' takes a value, not a block",
                                            "remove the '=>', and write 'return' in the block"};
inline constexpr Diag<> kLocalGeneric{"UnexpectedToken",
                                      "a generic type cannot be declared inside a block or a class",
                                      "move it to the top level"};
inline constexpr Diag<> kUnionOfTypes{
    "UnexpectedToken", "a variant's cases are names, not types",
    "write 'Number(value: int) | Text(value: str)'; for a value or null, write 'int?'"};

// Habits from other languages.
inline constexpr Diag<> kForeignClosure{"UnexpectedToken", "a closure starts with 'fun'",
                                        "write 'fun(x) => value'"};
inline constexpr Diag<> kForeignInterpolation{"UnexpectedToken", "there are no f-strings",
                                              R"(write $"text {{value}}")"};
inline constexpr Diag<> kOptionalChain{"UnexpectedToken", "there is no '?.'",
                                       "write 'value != null ? value.name : otherwise'"};
inline constexpr Diag<> kForeignSlice{"UnexpectedToken", "an index cannot be a range",
                                      "write '.slice(start, end)'"};
inline constexpr Diag<> kComprehension{
    "UnexpectedToken", "a list cannot be made with 'for'",
    "write 'items.filter(fun(x) => condition).map(fun(x) => value)'"};
inline constexpr Diag<> kTuple{"UnexpectedToken", "there are no tuples",
                               "write a record, as in {{count: 1, name: \"a\"}}, or a list"};
inline constexpr Diag<> kNamedArgument{"UnexpectedToken", "arguments have no names",
                                       "give them in order, or pass a record of options"};
inline constexpr Diag<Text> kTypeAsFunction{
    "UnexpectedToken", "'{0}' is a type, not a function",
    "convert with String(...), Int32(...), Int64(...), Decimal(...), Bool(...) or Char(...)"};
inline constexpr Diag<> kSpacedTypeArguments{"UnexpectedToken",
                                             "this '<' compares, since a space comes before it",
                                             "for type arguments, remove the space"};
inline constexpr Diag<> kPowerOperator{"UnexpectedToken", "there is no '**' operator",
                                       "write 'math::pow(base, exponent)'"};
inline constexpr Diag<Text> kForeignComment{"UnexpectedToken", "'{0}' does not start a comment",
                                            "write '/; text', or '/# text #/'"};
inline constexpr Diag<Text, Text> kForeignWord{"UnexpectedToken", "FlowWing has no '{0}' here",
                                               "{1}"};
inline constexpr Diag<> kForeignLoop{"UnexpectedToken", "this is not how a loop counts",
                                     "write 'for var i := first to last', which includes the last"};
inline constexpr Diag<char> kIncrement{"UnexpectedToken", "there is no '{0}{0}' operator",
                                       "write '{0}= 1'"};
inline constexpr Diag<> kAssignmentAsValue{"UnexpectedToken", "an assignment cannot stand here",
                                           "to compare, write '=='"};
inline constexpr Diag<> kTypeFirst{"UnexpectedToken", "a type comes after its name",
                                   "write 'var name: type', or 'name: type' for a parameter"};
inline constexpr Diag<> kColonForArrow{"UnexpectedToken", "':' cannot follow the parameters",
                                       "write '-> type' for a result, and the body in braces"};
inline constexpr Diag<Text> kFieldWithoutVar{"UnexpectedToken", "a field is declared with 'var'",
                                             "write 'var {0}'"};
inline constexpr Diag<Text> kBracketedElement{"UnexpectedToken", "this is not a list type",
                                              "write '{0}[]', or '[{0}: type]' for a map"};
inline constexpr Diag<> kBracedMap{"UnexpectedToken", "a record's fields are names, not strings",
                                   R"(a map is written in square brackets: ["key": value])"};

}  // namespace fw::syntax
