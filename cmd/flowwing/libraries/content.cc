#include "cmd/flowwing/libraries/content.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <sodium.h>

#include "cmd/flowwing/files.h"
#include "cmd/flowwing/libraries/lock.h"

namespace fw::cmd::libraries {
namespace {

namespace fs = std::filesystem;

// It holds the hash of the other files. So one that the user has changed is never overwritten.
constexpr const char* kReceipt = ".flowwing-installed";

std::string Sha256(std::string_view bytes) {
  unsigned char digest[crypto_hash_sha256_BYTES];
  crypto_hash_sha256(digest, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  char hex[2 * sizeof digest + 1];
  return sodium_bin2hex(hex, sizeof hex, digest, sizeof digest);
}

}  // namespace

// A folder named .git would have git obey the library's settings, which can name programs to run.
bool IsSafePath(const std::string& path) {
  static const RE2 kUnsafePart(R"((?i)(^|/)(|\.|\.\.|\.git)(/|$))");
  return IsPlainText(path) && !RE2::PartialMatch(path, kUnsafePart) &&
         *fs::path(path).begin() != kReceipt;
}

std::string HashOf(const Content& content) {
  std::string list;
  for (const auto& [path, bytes] : content) list += fmt::format("{}  {}\n", Sha256(bytes), path);
  return "sha256:" + Sha256(list);
}

void WriteContent(const Content& content, const fs::path& folder) {
  fs::create_directories(folder);
  for (const auto& [path, bytes] : content) {
    fs::create_directories((folder / path).parent_path());
    CreateFile(folder / path, bytes);
  }
  CreateFile(folder / kReceipt, HashOf(content));
}

std::optional<Content> ReadContent(const fs::path& folder) {
  if (!fs::is_directory(folder)) return std::nullopt;
  Content content;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const fs::file_type type = entry.symlink_status().type();
    const std::string path = entry.path().lexically_relative(folder);
    if (type == fs::file_type::directory || path == kReceipt) continue;
    if (type != fs::file_type::regular) return std::nullopt;
    content[path] = ReadBytes(entry.path());
  }
  return content;
}

bool IsInstalled(const fs::path& folder) {
  std::error_code ignored;
  return fs::is_regular_file(folder / kReceipt, ignored);
}

bool IsAsInstalled(const fs::path& folder) {
  const std::optional<Content> content = IsInstalled(folder) ? ReadContent(folder) : std::nullopt;
  return content && HashOf(*content) == ReadBytes(folder / kReceipt);
}

bool IsInLibrary(fs::path file) {
  while (file.has_relative_path()) {
    if (IsInstalled(file = file.parent_path())) return true;
  }
  return false;
}

}  // namespace fw::cmd::libraries
