// The files that a command line names.

#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace fw::cmd {

// A file stands for itself, and a folder for the .fw and .fg files below it, in order. Hidden
// folders and links to folders are not entered. Throws std::system_error if a path cannot be read.
std::vector<std::filesystem::path> FindScripts(std::span<const std::string> paths);

// To standard output. Throws std::system_error, unless nobody reads it any more.
void Print(std::string_view text);

// Replaces it atomically. Throws UsageError.
void WriteFile(const std::string& path, std::string_view content);

}  // namespace fw::cmd
