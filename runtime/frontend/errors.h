// What the loader can report.

#pragma once

#include <string_view>

#include "runtime/base/diagnostics.h"

namespace fw::frontend {

using Words = std::string_view;

inline constexpr Diag<Words> kFileNotFound{
    "FileNotFound", "there is no file or module '{0}'",
    "put it beside this file or in a folder named fw-modules, or run 'flowwing install'"};
inline constexpr Diag<Words> kFileUnreadable{"FileNotFound", "{0}", "check the file's permissions"};
inline constexpr Diag<Words> kCircularReference{
    "CircularReference", "bringing '{0}' leads to a file that brings itself",
    "move what the files share into one that brings neither"};
inline constexpr Diag<int> kBroughtTooDeeply{
    "NestedTooDeeply", "files bring one another more than {0} deep", "bring them from one file"};
inline constexpr Diag<Words> kFileContainsErrors{"FileContainsErrors", "'{0}' has errors",
                                                 "fix those first"};

}  // namespace fw::frontend
