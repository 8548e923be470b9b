// The files of a library, in memory and in its folder.
//
// Invariant: a library is only plain files, whose paths stay inside its folder.

#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace fw::cmd::libraries {

inline constexpr const char* kModulesFolder = "fw-modules";

using Content = std::map<std::string, std::string>;  // The bytes of each file, by its path.

// Whether a library may have a file at `path`.
bool IsSafePath(const std::string& path);

// It is of the list that `sha256sum` would print for the files, in the order of their paths.
std::string HashOf(const Content& content);

// Makes `folder`, with a receipt that says what was put there. Throws std::system_error.
void WriteContent(const Content& content, const std::filesystem::path& folder);
// Nothing if it is no folder, or holds anything but folders and plain files.
std::optional<Content> ReadContent(const std::filesystem::path& folder);

// Whether WriteContent made `folder`, and whether it is also still as that left it.
bool IsInstalled(const std::filesystem::path& folder);
bool IsAsInstalled(const std::filesystem::path& folder);
// Whether it is anywhere below such a folder.
bool IsInLibrary(std::filesystem::path file);

}  // namespace fw::cmd::libraries
