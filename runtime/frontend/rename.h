// Whether a name can be changed in all its places.
//
// Invariant: a change is allowed only after the changed files have been checked, and every name in
// them has been found to mean what it did.

#pragma once

#include <stdexcept>

#include "runtime/frontend/references.h"

namespace fw::frontend {

struct RenameRefused : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws RenameRefused if what was found cannot have another name at all.
void RequireRenamable(const Search& search);

// Throws RenameRefused unless `name` can stand in each of the places of `search`, which has been
// widened. `files` is left with the changed texts.
void TryRename(const Search& search, std::string_view name, Overlay& files);

}  // namespace fw::frontend
