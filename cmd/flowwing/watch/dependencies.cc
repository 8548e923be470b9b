#include "cmd/flowwing/watch/dependencies.h"

#include <sys/stat.h>

#include "runtime/frontend/analyzer.h"
#include "stdlib/modules.h"

namespace fw::cmd {

namespace fs = std::filesystem;

Dependencies::Dependencies(const Watched& watched) : watched_(watched) {
  for (const fs::path& script : Scripts()) {
    for (const char* extension : watched.extensions_beside) {
      const fs::path beside = fs::path(script).replace_extension(extension);
      stamps_.emplace(beside, StampOf(beside));
    }
    TypeTable types;
    frontend::Analyzer analyzer(types, stdlib::Modules(), frontend::StandardCode::kUsed);
    analyzer.UseFiles(*this);
    Diagnostics ignored;
    try {
      analyzer.Analyze(Read(script), ignored);
    } catch (const std::system_error&) {
      continue;  // The run itself reports it.
    }
  }
}

// A folder may be gone for a moment, as when git switches branches.
std::vector<fs::path> Dependencies::Scripts() const try {
  return watched_.scripts();
} catch (const std::system_error&) {
  return {};
}

Dependencies::Stamp Dependencies::StampOf(const fs::path& file) {
  struct stat info;
  if (stat(file.c_str(), &info) != 0) return {};
  return {static_cast<int64_t>(info.st_ino), info.st_size, info.st_ctim.tv_sec,
          info.st_ctim.tv_nsec};
}

frontend::Location Dependencies::Locate(std::string_view target, bool is_path,
                                        const fs::path& directory,
                                        std::span<const StandardModule> modules) {
  frontend::Location location = Files::Locate(target, is_path, directory, modules);
  if (location.file.empty() && location.standard == nullptr)
    not_found_.emplace(target, is_path, directory);
  return location;
}

Source Dependencies::Read(const fs::path& file) {
  stamps_.emplace(file, StampOf(file));
  return Files::Read(file);
}

std::optional<std::string> Dependencies::TakeChange() {
  std::optional<std::string> changed;
  for (auto& [file, stamp] : stamps_) {
    const Stamp now = StampOf(file);
    if (std::exchange(stamp, now) != now) changed = file;
  }
  return changed;
}

std::optional<std::string> Dependencies::SearchForNew() {
  for (const fs::path& script : Scripts()) {
    if (!stamps_.contains(script)) return script;
  }
  for (const auto& [target, is_path, directory] : not_found_) {
    const fs::path found = Files::Locate(target, is_path, directory, stdlib::Modules()).file;
    if (!found.empty()) return found;
  }
  return std::nullopt;
}

}  // namespace fw::cmd
