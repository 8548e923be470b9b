#include "cmd/flowwing/libraries/folder_change.h"

namespace fw::cmd::libraries {

namespace fs = std::filesystem;

// A process that was killed may have left its staging folder.
FolderChange::FolderChange(fs::path modules)
    : modules_(std::move(modules)), staging_(modules_ / ".staging") {
  fs::remove_all(staging_);
}

FolderChange::~FolderChange() {
  std::error_code ignored;
  for (; !renamed_.empty(); renamed_.pop_back())
    fs::rename(renamed_.back().second, renamed_.back().first, ignored);
  fs::remove_all(staging_, ignored);
  if (fs::is_directory(fs::symlink_status(modules_, ignored)))
    fs::remove(modules_, ignored);  // If empty.
}

void FolderChange::Rename(const fs::path& from, const fs::path& to) {
  fs::create_directories(to.parent_path());
  fs::rename(from, to);
  renamed_.emplace_back(from, to);
}

void FolderChange::Put(const std::string& name, const Content& content) {
  WriteContent(content, staging_ / "new" / name);
  Remove(name);
  Rename(staging_ / "new" / name, modules_ / name);
}

void FolderChange::Remove(const std::string& name) {
  if (fs::exists(modules_ / name)) Rename(modules_ / name, staging_ / "old" / name);
}

}  // namespace fw::cmd::libraries
