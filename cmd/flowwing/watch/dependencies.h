// The files that scripts are made of, and whether they are still as they were.
//
// Invariant: files are known by their paths, and are looked at before they are read. So no change
// is missed, whether it is made in place or by renaming, on any kind of file system.

#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "cmd/flowwing/watch.h"
#include "runtime/frontend/locate.h"

namespace fw::cmd {

class Dependencies final : frontend::Files {
 public:
  // Scripts with errors are followed as far as they can be.
  explicit Dependencies(const Watched& watched);

  // These give the name of a file that has changed since the last call, or of one that a script
  // lacked and that is now there.
  std::optional<std::string> TakeChange();
  std::optional<std::string> SearchForNew();

 private:
  using Stamp = std::array<int64_t, 4>;  // Zeroes for a file that is missing.

  static Stamp StampOf(const std::filesystem::path& file);
  [[nodiscard]] std::vector<std::filesystem::path> Scripts() const;
  frontend::Location Locate(std::string_view target, bool is_path,
                            const std::filesystem::path& directory,
                            std::span<const StandardModule> modules) override;
  Source Read(const std::filesystem::path& file) override;

  const Watched& watched_;
  std::map<std::filesystem::path, Stamp> stamps_;
  std::set<std::tuple<std::string, bool, std::filesystem::path>> not_found_;
};

}  // namespace fw::cmd
