// The lock file, which says exactly what libraries a project has. docs/tools.md gives its format.
//
// Invariant: a library's own lock file may be hostile, so every member is checked as it is read.

#pragma once

#include <map>
#include <string>

#include "runtime/base/source.h"

namespace fw::cmd::libraries {

inline constexpr const char* kLockName = "flowwing.lock";

struct Library {
  // As in "v1.2 (3f2a9c1)".
  [[nodiscard]] std::string Version() const;

  std::string name;  // Of its folder in fw-modules.
  std::string url;
  std::string tag;  // What was asked for, if it was one of these two.
  std::string branch;
  std::string commit;
  std::string hash;
  bool is_direct = false;  // It was added, and is not there only because another needs it.
};

using Libraries = std::map<std::string, Library>;  // By their names.

// Throws std::runtime_error, which names the file and what is wrong.
Libraries ParseLock(const Source& lock);
std::string LockText(const Libraries& libraries);

bool IsLibraryName(const std::string& name);
// Whether it is UTF-8 without control characters, and not empty.
bool IsPlainText(const std::string& text);

}  // namespace fw::cmd::libraries
