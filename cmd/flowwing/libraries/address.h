// What `flowwing add` is given: `GIT_URL[@REF]`.

#pragma once

#include <string>

namespace fw::cmd::libraries {

struct Address {
  // Throws UsageError.
  static Address Parse(const std::string& text);

  std::string url;  // A folder's is absolute.
  std::string ref;  // Empty for the default branch.
  std::string name;
};

// Whether they differ at most by a `.git` or a `/` at the end.
bool IsSameRepository(const std::string& url, const std::string& other);

}  // namespace fw::cmd::libraries
