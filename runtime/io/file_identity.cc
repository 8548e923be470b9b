#include "runtime/io/file_identity.h"

namespace fw::io {

namespace fs = std::filesystem;

// A path that cannot be resolved is left as it is, for the call that uses it to refuse.
fs::path EntryPath(std::string_view path) {
  std::error_code error;
  fs::path absolute = fs::absolute(WithoutEndSlashes(path), error);
  if (error) return path;
  const fs::path name = absolute.filename();
  const fs::path entry = name == "." || name == ".."
                             ? fs::weakly_canonical(absolute, error)
                             : fs::weakly_canonical(absolute.parent_path(), error) / name;
  if (error) return absolute;
  return WithoutEndSlashes(entry.native());
}

fs::path FollowLinks(fs::path entry) {
  constexpr int kMostLinks = 40;  // As in Linux.
  for (int links = 0; links < kMostLinks; ++links) {
    std::error_code error;
    const fs::path next = fs::read_symlink(entry, error);
    if (error) break;
    entry = EntryPath((entry.parent_path() / next).native());
  }
  return entry;
}

}  // namespace fw::io
