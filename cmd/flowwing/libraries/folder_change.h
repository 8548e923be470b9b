// Changes the folders in fw-modules, all or none.
//
// Invariant: each folder is whole at every moment, since it is written elsewhere and then renamed.

#pragma once

#include <filesystem>
#include <utility>
#include <vector>

#include "cmd/flowwing/libraries/content.h"

namespace fw::cmd::libraries {

// Unless it is kept, it is undone when it ends. Its functions throw std::system_error.
class FolderChange {
 public:
  explicit FolderChange(std::filesystem::path modules);
  FolderChange(const FolderChange&) = delete;
  ~FolderChange();

  void Put(const std::string& name, const Content& content);
  void Remove(const std::string& name);
  void Keep() { renamed_.clear(); }

 private:
  void Rename(const std::filesystem::path& from, const std::filesystem::path& to);

  std::filesystem::path modules_;
  std::filesystem::path staging_;
  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> renamed_;
};

}  // namespace fw::cmd::libraries
