// The files that a command line names.

#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "runtime/io/descriptor.h"

namespace fw::cmd {

// A file stands for itself, and a folder for the .fw and .fg files below it, in order. Hidden
// folders, installed libraries and links to folders are not entered. Throws std::system_error if a
// path cannot be read.
std::vector<std::filesystem::path> FindScripts(std::span<const std::string> paths);

// The same for one folder, but what cannot be read is passed over.
std::vector<std::filesystem::path> ReadableScriptsBelow(const std::filesystem::path& folder);

// To standard output. Throws std::system_error, unless nobody reads it any more.
void Print(std::string_view text);

// Replaces it atomically. Throws UsageError.
void WriteFile(const std::string& path, std::string_view content);

// Makes one where there is none, and leaves it open. Throws std::system_error.
io::Descriptor CreateFile(const std::filesystem::path& path, std::string_view content);

// Its bytes as they are, up to kMaxSourceBytes of them. Empty if it is missing.
std::string ReadBytes(const std::filesystem::path& path);

}  // namespace fw::cmd
