// Finds the file or standard module that a `bring` names.

#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "runtime/object/native.h"

namespace fw::sema {

// Both are empty if there is none.
struct Location {
  std::filesystem::path file;
  const StandardModule* standard = nullptr;
};

// `target` is a path, or else a module's name. `directory` holds the file with the `bring`.
Location Locate(std::string_view target, bool is_path, const std::filesystem::path& directory,
                std::span<const StandardModule> modules);

const StandardModule* FindStandardModule(std::string_view name,
                                         std::span<const StandardModule> modules);

// The module that holds the methods of lists and maps. Scripts cannot bring it.
inline constexpr std::string_view kCollectionsModule = "collections";

}  // namespace fw::sema
