// Paths as text. None of these looks at the disk.

#include <algorithm>
#include <filesystem>

#include "runtime/io/file_identity.h"
#include "stdlib/file/file.h"

namespace fw::stdlib {
namespace {

namespace fs = std::filesystem;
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

Str Normalized(const fs::path& path) {
  return Str::From(path.empty() ? "." : WithoutEndSlashes(path.lexically_normal().native()));
}

fs::path Absolute(string_view path) {
  return fs::absolute(path.empty() ? "." : path).lexically_normal();
}

Str NormalizePath(string_view path) { return Normalized(path); }

Str AbsolutePath(string_view path) { return Normalized(Absolute(path)); }

Str RelativePath(string_view path, string_view base) {
  return Normalized(Absolute(path).lexically_relative(Absolute(base)));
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
