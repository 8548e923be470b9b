#include "cmd/flowwing/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/libraries/content.h"
#include "runtime/base/source.h"
#include "runtime/object/output.h"
#include "stdlib/file/replacement.h"

namespace fw::cmd {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> ScriptsBelow(const fs::path& folder, fs::directory_options options = {}) {
  std::vector<fs::path> scripts;
  for (fs::recursive_directory_iterator entry(folder, options); entry != end(entry); ++entry) {
    const fs::path& path = entry->path();
    std::error_code ignored;
    if (path.filename().native().starts_with('.') ||
        (entry->is_directory(ignored) && libraries::IsInstalled(path))) {
      entry.disable_recursion_pending();
    } else if ((path.extension() == ".fw" || path.extension() == ".fg") &&
               entry->is_regular_file(ignored)) {
      scripts.push_back(path.lexically_normal());
    }
  }
  std::ranges::sort(scripts);
  return scripts;
}

}  // namespace

std::vector<fs::path> FindScripts(std::span<const std::string> paths) {
  std::vector<fs::path> scripts;
  for (const std::string& path : paths) {
    std::error_code error;
    if (path != "-" && fs::is_directory(path, error)) {
      std::ranges::move(ScriptsBelow(path), std::back_inserter(scripts));
    } else if (error) {
      throw std::system_error(error, "cannot read " + path);
    } else {
      scripts.emplace_back(path);
    }
  }
  return scripts;
}

std::vector<fs::path> ReadableScriptsBelow(const fs::path& folder) {
  std::error_code ignored;
  if (!fs::is_directory(folder, ignored)) return {};
  return ScriptsBelow(folder, fs::directory_options::skip_permission_denied);
}

void Print(std::string_view text) {
  const int error = WriteAll(STDOUT_FILENO, text);
  if (error == 0 || error == EPIPE) return;
  throw std::system_error(error, std::generic_category(), "cannot write to standard output");
}

void WriteFile(const std::string& path, std::string_view content) {
  const io::Status status = stdlib::ReplaceAtomically(path, content);
  if (!status.ok()) throw UsageError(fmt::format("cannot write {}: {}", path, status.reason()));
}

io::Descriptor CreateFile(const fs::path& path, std::string_view content) {
  io::Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  const int error = file.is_open() ? WriteAll(file.number(), content) : errno;
  if (error == 0) return file;
  throw std::system_error(error, std::generic_category(), "cannot write " + path.native());
}

std::string ReadBytes(const fs::path& path) {
  std::error_code missing;
  const uintmax_t size = fs::file_size(path, missing);
  std::string bytes(missing ? 0 : std::min(size, kMaxSourceBytes), '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

}  // namespace fw::cmd
