// What can be wrong with a `decl` that a program calls.

#pragma once

#include "runtime/base/diagnostics.h"

namespace fw::foreign {

using Words = std::string_view;

inline constexpr Diag<Words, Words> kCannotCross{
    "UnsupportedForeignType", "'{0}' cannot be a C function: {1}",
    "C takes numbers, bool, char, str, records of those, and arrays and lists of numbers"};
inline constexpr Diag<Words, Words> kLibraryNotFound{
    "LibraryNotFound", "'{0}' needs a library that cannot be loaded: {1}",
    "give -l the path of a shared library, or NAME for libNAME.so"};
inline constexpr Diag<Words> kSymbolNotFound{"ForeignFunctionNotFound",
                                             "there is no C function '{0}'",
                                             "name the library that has it with -l LIBRARY"};

}  // namespace fw::foreign
