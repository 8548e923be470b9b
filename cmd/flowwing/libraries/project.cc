#include "cmd/flowwing/libraries/project.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <deque>

#include "cmd/flowwing/files.h"
#include "cmd/flowwing/libraries/folder_change.h"
#include "cmd/flowwing/session.h"

namespace fw::cmd::libraries {
namespace {

namespace fs = std::filesystem;

fs::path FindProject() {
  for (fs::path folder = fs::current_path();; folder = folder.parent_path()) {
    if (fs::exists(folder / kLockName)) return folder;
    if (fs::exists(folder / ".git") || !folder.has_relative_path()) return fs::current_path();
  }
}

// A file system that has no locks is used without one.
io::Descriptor Claim(const fs::path& folder) {
  io::Descriptor claim(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(claim.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    Complain("flowwing: waiting for another flowwing to finish with this project\n");
    flock(claim.number(), LOCK_EX);
  }
  return claim;
}

std::runtime_error Conflict(const Library& first, const std::string& first_user,
                            const Library& second, const std::string& second_user) {
  const auto describe = [](const Library& library, const std::string& user) {
    return fmt::format("\n  {} needs {} from {}", user, library.Version(), library.url);
  };
  return std::runtime_error(fmt::format(
      "conflicting versions of {}, of which a project can have only one{}{}\nAdd versions that "
      "agree, all in one command.",
      first.name, describe(first, first_user), describe(second, second_user)));
}

}  // namespace

Project::Project() : folder_(FindProject()), claim_(Claim(folder_)) {
  if (has_lock())
    locked_ = ParseLock(ReadSource((fs::proximate(folder_) / kLockName).lexically_normal()));
}

Libraries Project::WithNeeds(const Libraries& libraries) {
  Libraries all;
  std::map<std::string, std::string> first_users;
  std::deque<std::pair<Library, std::string>> pending;
  for (const auto& [name, library] : libraries) {
    if (library.is_direct) pending.emplace_back(library, "this project");
  }
  for (; !pending.empty(); pending.pop_front()) {
    const auto& [library, user] = pending.front();
    const auto [known, is_new] = all.emplace(library.name, library);
    first_users.emplace(library.name, user);
    if (known->second.commit != library.commit)
      throw Conflict(known->second, first_users[library.name], library, user);
    if (!is_new) continue;
    for (auto [name, needed] : supply_.NeedsOf(library)) {
      // The user may have pointed it at a mirror.
      const auto old = locked_.find(name);
      if (old != locked_.end() && old->second.commit == needed.commit) needed = old->second;
      needed.is_direct = false;
      pending.emplace_back(needed, fmt::format("{} {}", library.name, library.Version()));
    }
  }
  return all;
}

bool Project::Holds(const Library& library) const {
  const std::optional<Content> content = ReadContent(modules_ / library.name);
  return content && HashOf(*content) == library.hash;
}

std::vector<std::string> Project::InstalledBesides(const Libraries& wanted) const {
  std::vector<std::string> names;
  std::error_code missing;
  for (const fs::path& entry : fs::directory_iterator(modules_, missing)) {
    if (IsInstalled(entry) && !wanted.contains(entry.filename())) names.push_back(entry.filename());
  }
  std::ranges::sort(names);
  return names;
}

void Project::RequireUnchanged(const std::string& name) const {
  const fs::path folder = modules_ / name;
  if (!fs::exists(fs::symlink_status(folder)) || IsAsInstalled(folder)) return;
  throw std::runtime_error(fmt::format("{} {}; move or delete it, and try again",
                                       (fs::proximate(modules_) / name).native(),
                                       IsInstalled(folder) ? "differs from what was installed there"
                                                           : "is in the way of a library"));
}

void Project::Become(const Libraries& wanted) {
  std::vector<const Library*> missing;
  for (const auto& [name, library] : wanted) {
    if (!Holds(library)) missing.push_back(&library);
  }
  const std::vector<std::string> unwanted = InstalledBesides(wanted);
  for (const Library* library : missing) RequireUnchanged(library->name);
  for (const std::string& name : unwanted) RequireUnchanged(name);
  for (const Library* library : missing) supply_.ContentOf(*library);

  std::string report;
  FolderChange change(modules_);
  for (const Library* library : missing) {
    change.Put(library->name, supply_.ContentOf(*library));
    report += fmt::format("installed {} {} in {}\n", library->name, library->Version(),
                          (fs::proximate(modules_) / library->name).native());
  }
  for (const std::string& name : unwanted) {
    change.Remove(name);
    report += fmt::format("removed {}\n", name);
  }
  if (!signals_.Wait({})) throw std::runtime_error("interrupted");
  if (LockText(wanted) != LockText(locked_)) WriteFile(lock_path_, LockText(wanted));
  change.Keep();
  Print(report.empty() ? "the libraries are up to date\n" : report);
}

}  // namespace fw::cmd::libraries
