// Finds the file or standard module that a `bring` names.

#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "runtime/base/source.h"
#include "runtime/object/native.h"

namespace fw::frontend {

// Both are empty if there is none.
struct Location {
  std::filesystem::path file;
  const StandardModule* standard = nullptr;
};

// The file system. A built program has another in its place.
class Files {
 public:
  virtual ~Files() = default;

  // `target` is a path, or else a module's name. `directory` holds the file with the `bring`.
  virtual Location Locate(std::string_view target, bool is_path,
                          const std::filesystem::path& directory,
                          std::span<const StandardModule> modules);
  // The same for every path to one file.
  virtual std::string Identify(const std::filesystem::path& file);
  // Throws std::system_error.
  virtual Source Read(const std::filesystem::path& file) { return ReadSource(file); }
};

const StandardModule* FindStandardModule(std::string_view name,
                                         std::span<const StandardModule> modules);

}  // namespace fw::frontend
