// Paths as text. None of these looks at the disk.

#include <fmt/format.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <filesystem>

#include "runtime/io/file_identity.h"
#include "stdlib/file/file.h"

namespace fw::stdlib {
namespace {

using io::WithoutEndSlashes;
using std::string_view;

// A `name` that starts with a slash stays below `directory`.
Str JoinPath(string_view directory, string_view name) {
  if (directory.empty()) return Str::From(name);
  name.remove_prefix(std::min(name.find_first_not_of('/'), name.size()));
  return Str::From(std::string(directory).append(directory.ends_with('/') ? "" : "/").append(name));
}

string_view BaseName(string_view path) {
  path = WithoutEndSlashes(path);
  return path == "/" ? path : path.substr(path.rfind('/') + 1);
}

string_view DirName(string_view path) {
  const size_t slash = WithoutEndSlashes(path).rfind('/');
  return slash == string_view::npos ? "." : WithoutEndSlashes(path.substr(0, slash + 1));
}

// A dot that starts a name does not start an extension.
string_view Extension(string_view path) {
  const string_view name = BaseName(path);
  const size_t dot = name.rfind('.');
  return dot == string_view::npos || dot == 0 || name == ".." ? "" : name.substr(dot);
}

string_view Stem(string_view path) {
  const string_view name = BaseName(path);
  return name.substr(0, name.size() - Extension(name).size());
}

// A path with no empty name and no `.`, in which `..` can only come first.
struct Normal {
  void Follow(string_view path) {
    is_absolute |= path.starts_with('/');
    while (!path.empty()) {
      const string_view name = path.substr(0, path.find('/'));
      path.remove_prefix(std::min(name.size() + 1, path.size()));
      if (name == ".." && !names.empty() && names.back() != "..") {
        names.pop_back();
      } else if (!name.empty() && name != "." && (name != ".." || !is_absolute)) {
        names.push_back(name);
      }
    }
  }

  [[nodiscard]] Str Text() const {
    if (names.empty()) return Str::From(is_absolute ? "/" : ".");
    fmt::memory_buffer text;
    for (const string_view name : names) {
      if (is_absolute || text.size() > 0) text.push_back('/');
      text.append(name);
    }
    return Str::From({text.data(), text.size()});
  }

  bool is_absolute = false;
  boost::container::small_vector<string_view, 16> names;
};

Normal Resolve(string_view directory, string_view path) {
  Normal normal;
  if (!path.starts_with('/')) normal.Follow(directory);
  normal.Follow(path);
  return normal;
}

std::string DirectoryFor(string_view path, string_view other = "/") {
  return path.starts_with('/') && other.starts_with('/') ? "" : std::filesystem::current_path();
}

Str NormalizePath(string_view path) { return Resolve("", path).Text(); }

Str AbsolutePath(string_view path) { return Resolve(DirectoryFor(path), path).Text(); }

Str RelativePath(string_view path, string_view base) {
  const std::string directory = DirectoryFor(path, base);
  const Normal to = Resolve(directory, path);
  const Normal from = Resolve(directory, base);
  const auto [down, up] = std::ranges::mismatch(to.names, from.names);
  Normal way;
  way.names.assign(from.names.end() - up, "..");
  way.names.insert(way.names.end(), down, to.names.end());
  return way.Text();
}

}  // namespace

void DefinePaths(Module& m) {
  m.Def<JoinPath>("joinPath", {"directory", "name"});
  m.Def<BaseName>("baseName", {"path"});
  m.Def<DirName>("dirName", {"path"});
  m.Def<Extension>("extension", {"path"});
  m.Def<Stem>("stem", {"path"});
  m.Def<NormalizePath>("normalizePath", {"path"});
  m.Def<AbsolutePath>("absolutePath", {"path"});
  m.Def<RelativePath>("relativePath", {"path", "base"});
}

}  // namespace fw::stdlib
