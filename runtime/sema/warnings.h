// What the linter can report: code that runs, but probably not as it was meant to.

#pragma once

#include "runtime/sema/errors.h"

namespace fw::sema {

inline constexpr Diag<Words> kUnreadVariable{"UnusedName", "'{0}' is assigned to, but never read",
                                             "read it, or remove it and its assignments"};
inline constexpr Diag<Words> kUnusedVariable{"UnusedName", "the variable '{0}' is never used",
                                             "remove it, or name it '_{0}' to keep it"};
inline constexpr Diag<Words> kUnusedDeclaration{"UnusedName", "'{0}' is never used",
                                                "remove it, or use it"};
inline constexpr Diag<Words> kUnusedBring{"UnusedName", "'{0}' is brought, but never used",
                                          "remove it"};
inline constexpr Diag<uint32_t> kUnreachable{"UnreachableCode", "this code never runs",
                                             "remove it; nothing gets past line {0}"};
inline constexpr Diag<> kMissingReturn{
    "MissingReturn", "this function can reach its end without a 'return'",
    "return a value on every path, or call Err::raise where there is none"};
inline constexpr Diag<Words> kSelfAssignment{"SelfAssignment", "this assigns '{0}' to itself",
                                             "remove it, or assign what was meant"};
inline constexpr Diag<Words> kFieldHidden{"SelfAssignment",
                                          "this assigns '{0}' to itself, and not to the field",
                                          "write 'self.{0}' for the field"};
inline constexpr Diag<> kDivisionAsComment{
    "DivisionAsComment", "this '//' looks like a comment, but it divides",
    "write '/;' for a comment; to divide, put it after the dividend, between single spaces"};

// The doubtful uses of three rules that differ from most languages'.
inline constexpr Diag<Words, Words> kSharedArray{
    "SharedArray", "'{0}' shares the array of '{1}', so a later write changes both",
    "a file-level variable takes no copy: declare it in a block, or use lists and 'copy()'"};
inline constexpr Diag<> kBreakInSwitch{"BreakInSwitch",
                                       "this 'break' leaves the loop, and not only the switch",
                                       "remove it; a case never falls through to the next"};
inline constexpr Diag<Words> kQuotedText{"QuotedText",
                                         "'{0}' is a dyn that holds text, so it prints in quotes",
                                         R"(give it the type str, or write '$"{{{0}}}"')"};

}  // namespace fw::sema
