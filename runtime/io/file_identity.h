// Telling which file, or which entry of a directory, a path leads to.
//
// Invariant: two spellings of one place give equal results, whether or not anything is there yet.

#pragma once

#include <sys/stat.h>

#include <compare>
#include <filesystem>
#include <string_view>

namespace fw::io {

struct FileId {
  static FileId Of(const struct stat& info) { return {info.st_dev, info.st_ino}; }
  auto operator<=>(const FileId&) const = default;

  dev_t device = 0;
  ino_t inode = 0;
};

// Keeps the root's own slash.
constexpr std::string_view WithoutEndSlashes(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return path;
}

// The absolute path, with the links among its directories resolved but not its last name.
std::filesystem::path EntryPath(std::string_view path);

// Where an entry leads if it is a link, even one that dangles.
std::filesystem::path FollowLinks(std::filesystem::path entry);

inline std::filesystem::path TargetPath(std::string_view path) {
  return FollowLinks(EntryPath(path));
}

}  // namespace fw::io
