#include "runtime/frontend/locate.h"

#include <algorithm>
#include <deque>
#include <string>
#include <vector>

#include "runtime/sema/symbols.h"

namespace fw::frontend {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<fs::path>;

fs::path FindIn(const fs::path& directory, const Names& names) {
  std::error_code ignored;
  for (const fs::path& name : names) {
    if (fs::is_regular_file(directory / name, ignored))
      return (directory / name).lexically_normal();
  }
  return {};
}

// Breadth first, in the order of names, and not through links. It gives up on a tree so large that
// the script cannot have meant it, such as a home folder.
fs::path FindBelow(const fs::path& root, Names names) {
  constexpr int kMaxEntries = 100'000;
  for (fs::path& name : names) name = name.filename();
  std::deque<fs::path> queue = {root / "."};
  for (int entries = 0; !queue.empty() && entries < kMaxEntries; queue.pop_front()) {
    if (fs::path found = FindIn(queue.front(), names); !found.empty()) return found;
    std::error_code error;
    std::vector<fs::path> folders;
    for (fs::directory_iterator entry(queue.front(), error); !error && entry != end(entry);
         entry.increment(error), ++entries) {
      std::error_code ignored;
      if (!entry->is_symlink(ignored) && entry->is_directory(ignored)) folders.push_back(*entry);
    }
    std::ranges::sort(folders);
    queue.insert(queue.end(), folders.begin(), folders.end());
  }
  return {};
}

// `directory` itself, then each folder named fw-modules in it or above it.
std::vector<fs::path> SearchRoots(const fs::path& directory) {
  std::vector<fs::path> roots = {directory};
  std::error_code ignored;
  for (fs::path above = fs::absolute(directory / ".", ignored).lexically_normal().parent_path();;
       above = above.parent_path()) {
    if (fs::is_directory(above / "fw-modules", ignored)) roots.push_back(above / "fw-modules");
    if (above == above.parent_path()) return roots;
  }
}

// A module that became standard later must not displace a program's own, wherever that is.
bool WasAlwaysStandard(const StandardModule& module) {
  constexpr std::string_view kNames[] = {"Err",  "csv",  "file",    "io",    "json",   "map",
                                         "math", "net",  "process", "regex", "sqlite", "sys",
                                         "task", "test", "text",    "time",  "vec",    "vortex"};
  return std::ranges::count(kNames, module.name) > 0;
}

Location LocateModule(const Names& names, const StandardModule* standard,
                      const fs::path& directory) {
  const std::vector<fs::path> roots = SearchRoots(directory);
  for (const fs::path& root : roots) {
    if (fs::path found = FindIn(root, names); !found.empty()) return {found};
  }
  if (standard != nullptr && WasAlwaysStandard(*standard)) return {.standard = standard};
  for (const fs::path& root : roots) {
    if (fs::path found = FindBelow(root, names); !found.empty()) return {found};
  }
  return {.standard = standard};
}

Location LocatePath(const fs::path& path, const fs::path& directory) {
  if (fs::path found = FindIn(directory, {path}); !found.empty() || path.is_absolute())
    return {found};
  for (const fs::path& root : SearchRoots(directory)) {
    if (fs::path found = FindIn(root, {path}); !found.empty()) return {found};
    if (fs::path found = FindBelow(root, {path}); !found.empty()) return {found};
  }
  return {};
}

}  // namespace

const StandardModule* FindStandardModule(std::string_view name,
                                         std::span<const StandardModule> modules) {
  const auto found = std::ranges::find(modules, name, &StandardModule::name);
  return found != modules.end() ? &*found : nullptr;
}

std::string Files::Identify(const fs::path& file) {
  std::error_code error;
  const fs::path canonical = fs::canonical(file, error);
  return error ? file : canonical;
}

Location Files::Locate(std::string_view target, bool is_path, const fs::path& directory,
                       std::span<const StandardModule> modules) {
  if (target.find('\0') != std::string_view::npos) return {};
  const std::string name(is_path ? target.substr(0, target.rfind("-module.f")) : target);
  const Names names = {name + "-module.fw", name + "-module.fg"};
  const StandardModule* standard =
      name == sema::kBuiltinModule ? nullptr : FindStandardModule(name, modules);
  if (!is_path) return LocateModule(names, standard, directory);
  if (standard != nullptr && std::ranges::count(names, fs::path(target)) > 0) {
    return LocateModule({target}, standard, directory);
  }
  return LocatePath(target, directory);
}

}  // namespace fw::frontend
