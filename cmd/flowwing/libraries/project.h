// A folder with a lock file, and the libraries in its fw-modules.
//
// Invariant: nothing is written until all has been fetched and checked, and nothing that the user
// has changed is overwritten. One process at a time works on a project.

#pragma once

#include "cmd/flowwing/libraries/supply.h"

namespace fw::cmd::libraries {

// Its functions throw std::runtime_error.
class Project {
 public:
  // The nearest folder with a lock file, up to the top of this repository, or else this folder.
  Project();

  [[nodiscard]] bool has_lock() const { return std::filesystem::exists(lock_path_); }
  [[nodiscard]] const Libraries& locked() const { return locked_; }
  Supply& supply() { return supply_; }

  // The direct ones among `libraries`, and all that those need.
  Libraries WithNeeds(const Libraries& libraries);
  // Makes fw-modules and the lock file hold exactly these, and says what changed.
  void Become(const Libraries& wanted);

 private:
  [[nodiscard]] bool Holds(const Library& library) const;
  [[nodiscard]] std::vector<std::string> InstalledBesides(const Libraries& wanted) const;
  void RequireUnchanged(const std::string& name) const;

  std::filesystem::path folder_;
  std::filesystem::path lock_path_ = folder_ / kLockName;
  std::filesystem::path modules_ = folder_ / kModulesFolder;
  io::Descriptor claim_;
  const HeldSignals signals_;
  Supply supply_{folder_, signals_};
  Libraries locked_;
};

}  // namespace fw::cmd::libraries
