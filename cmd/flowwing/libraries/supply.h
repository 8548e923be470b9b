// Gets the content of libraries: from where it is installed, or else from their repositories.
//
// Invariant: content that is given for a library has that library's hash.

#pragma once

#include "cmd/flowwing/libraries/address.h"
#include "cmd/flowwing/libraries/git.h"
#include "cmd/flowwing/libraries/lock.h"

namespace fw::cmd::libraries {

// Its functions throw std::runtime_error.
class Supply {
 public:
  Supply(const std::filesystem::path& project, const HeldSignals& signals)
      : modules_(project / kModulesFolder), git_(project, signals) {}

  // What `address` stands for now.
  Library Resolve(const Address& address);
  const Content& ContentOf(const Library& library);
  // What the library's own lock file lists.
  Libraries NeedsOf(const Library& library);

 private:
  std::optional<Content> Fetch(Library& library);
  Content FetchLocked(const Library& library);

  std::filesystem::path modules_;
  Git git_;
  std::map<std::string, Content> by_hash_;
};

// Why it matters that the tag of `locked` now names `commit`.
std::string MovedTag(const Library& locked, const std::string& commit);

}  // namespace fw::cmd::libraries
