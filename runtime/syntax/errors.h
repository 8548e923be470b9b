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
inline constexpr Diag<> kSemicolon{"UnexpectedToken", "statements do not end with ';'",
                                   "remove it; a comment starts with '/;'"};
inline constexpr Diag<Text> kStrayCharacter{"UnexpectedToken", "{0} cannot stand here",
                                            "remove it, or put it in a string or a comment"};
inline constexpr Diag<> kNotUtf8{"UnexpectedToken", "this file is UTF-16, or not text",
                                 "save it as UTF-8"};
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
inline constexpr Diag<> kSlashComment{"UnexpectedToken", "'//' is integer division",
                                      "start a comment with '/;'"};
inline constexpr Diag<> kTypeWithInference{"UnexpectedToken",
                                           "':=' infers the type, so none can be written",
                                           "write '=' instead, or remove the type"};
inline constexpr Diag<> kInferenceWithoutVar{"UnexpectedToken", "':=' is only for declarations",
                                             "write 'var' before the name, or assign with '='"};
inline constexpr Diag<> kCompoundTargets{"UnexpectedToken",
                                         "a compound assignment has one target and one value",
                                         "write one statement for each"};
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

}  // namespace fw::syntax
