// `flowwing add`, `flowwing remove` and `flowwing install`

#include <fmt/core.h>

#include <algorithm>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/libraries/project.h"

namespace fw::cmd {
namespace {

using libraries::Libraries;
using libraries::Library;

// A tag is a promise that the code stays the same, so a change is not followed unasked.
void RefuseSurprise(const Library& old, const Library& added) {
  const bool is_same = libraries::IsSameRepository(old.url, added.url);
  if (!is_same && old.is_direct && old.commit != added.commit) {
    throw std::runtime_error(fmt::format(
        "{0} is already the name of the library from {1}; to replace it, first run `flowwing "
        "remove {0}`",
        old.name, old.url));
  }
  if (is_same && !old.tag.empty() && old.tag == added.tag && old.commit != added.commit) {
    throw std::runtime_error(fmt::format("{}; if you trust the change, run `flowwing add {}@{}`",
                                         libraries::MovedTag(old, added.commit), added.url,
                                         added.commit));
  }
}

}  // namespace

int AddLibraries(const std::vector<std::string>& addresses) {
  std::vector<libraries::Address> parsed;
  std::ranges::transform(addresses, std::back_inserter(parsed), libraries::Address::Parse);
  libraries::Project project;
  Libraries chosen = project.locked();
  for (const libraries::Address& address : parsed) {
    const Library added = project.supply().Resolve(address);
    if (chosen.contains(added.name)) RefuseSurprise(chosen[added.name], added);
    chosen[added.name] = added;
  }
  project.Become(project.WithNeeds(chosen));
  return 0;
}

int RemoveLibraries(const std::vector<std::string>& names) {
  libraries::Project project;
  Libraries chosen = project.locked();
  for (const std::string& name : names) {
    if (!project.locked().contains(name))
      throw UsageError(fmt::format("this project has no library named '{}'", name));
    if (!project.locked().at(name).is_direct)
      throw UsageError(fmt::format("{} is here only because another library needs it", name));
    chosen.erase(name);
  }
  project.Become(project.WithNeeds(chosen));
  return 0;
}

int InstallLibraries() {
  libraries::Project project;
  if (!project.has_lock()) {
    throw UsageError(
        fmt::format("there is no {} in this folder or above it; `flowwing add` makes one",
                    libraries::kLockName));
  }
  project.Become(project.locked());
  return 0;
}

}  // namespace fw::cmd
