// Asks git for a library.
//
// Invariant: nothing is checked out. Git only fetches into a bare repository of our own and prints
// its objects, so no hook, filter, submodule or link of a library has any effect. No shell is
// involved, and text that is not ours only ever follows a `--`.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cmd/flowwing/children.h"
#include "cmd/flowwing/libraries/content.h"
#include "runtime/io/process_tree.h"

namespace fw::cmd::libraries {

// Git could not do what was asked, and the message gives its reason.
struct GitError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Its functions throw GitError, or another std::runtime_error if a signal asks us to stop.
class Git {
 public:
  // A URL that is a relative path starts from `folder`.
  Git(std::filesystem::path folder, const HeldSignals& signals);

  // The commit of each of these that `url` has, such as "HEAD" or "refs/tags/v1".
  std::map<std::string, std::string> FindRefs(const std::string& url,
                                              const std::vector<std::string>& refs);
  // Gives the whole of `commit`, which is hexadecimal digits, or nothing if `url` lacks it.
  std::optional<std::string> Fetch(const std::string& url, const std::string& commit);
  // Of the commit that was fetched last. It adds to `left_out` the links and submodules.
  Content FilesOf(const std::string& commit, std::vector<std::string>& left_out);

 private:
  std::string Run(std::vector<std::string> arguments, std::string_view input = {});
  std::optional<std::string> Try(std::vector<std::string> arguments);
  int AwaitEnd(pid_t git, const io::ProcessTree& tree);

  std::filesystem::path folder_;
  const HeldSignals& signals_;
  ScratchFolder scratch_{"fetch"};
};

}  // namespace fw::cmd::libraries
