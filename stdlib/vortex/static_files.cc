#include "stdlib/vortex/static_files.h"

#include <sys/stat.h>

#include <cstdlib>
#include <memory>
#include <utility>

#include "runtime/io/file.h"
#include "stdlib/vortex/headers.h"
#include "stdlib/vortex/url.h"

namespace fw::stdlib::http {
namespace {

constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
    {"html", "text/html; charset=utf-8"},
    {"htm", "text/html; charset=utf-8"},
    {"css", "text/css; charset=utf-8"},
    {"js", "text/javascript; charset=utf-8"},
    {"mjs", "text/javascript; charset=utf-8"},
    {"txt", "text/plain; charset=utf-8"},
    {"md", "text/markdown; charset=utf-8"},
    {"csv", "text/csv; charset=utf-8"},
    {"json", "application/json"},
    {"xml", "application/xml"},
    {"pdf", "application/pdf"},
    {"wasm", "application/wasm"},
    {"svg", "image/svg+xml"},
    {"png", "image/png"},
    {"jpg", "image/jpeg"},
    {"jpeg", "image/jpeg"},
    {"gif", "image/gif"},
    {"webp", "image/webp"},
    {"ico", "image/x-icon"},
    {"woff2", "font/woff2"},
    {"mp3", "audio/mpeg"},
    {"mp4", "video/mp4"},
};

std::string_view TypeOfFile(std::string_view path) {
  const std::string_view extension = path.substr(path.rfind('.') + 1);
  for (const auto& [known, type] : kTypes) {
    if (EqualsIgnoringCase(extension, known)) return type;
  }
  return "application/octet-stream";
}

// Empty if there is no such file.
std::string RealPath(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> real(realpath(path.c_str(), nullptr), std::free);
  return real != nullptr ? real.get() : "";
}

bool IsHidden(std::string_view relative) {
  while (!relative.empty()) {
    const std::string_view name = TakeUntil(relative, '/');
    if (name.starts_with('.') && name != ".well-known") return true;
  }
  return false;
}

io::Status CopyBody(io::Reader& file, uint64_t length, Connection& connection) {
  while (length > 0 && connection.wants_body()) {
    auto block = file.Read(length);
    length -= block.value().size();
    const io::Status status = block.ok() ? connection.WriteBody(block.value()) : block.status();
    if (!status.ok()) {
      connection.Abort();
      return status == io::kCancelled ? status : io::kOk;
    }
  }
  connection.EndBody();
  return io::kOk;
}

}  // namespace

io::Status SendFile(Connection& connection, const std::string& path, std::string_view type) {
  auto opened = io::OpenForReading(path);
  struct stat info;
  if (!opened.ok() || fstat(opened.value().number(), &info) != 0 || !S_ISREG(info.st_mode)) {
    connection.SetStatus(404);
    return connection.Send("File Not Found");
  }
  connection.SuggestType(type.empty() ? TypeOfFile(path) : type);
  if (const io::Status status = connection.BeginBody(info.st_size); !status.ok()) return status;
  return CopyBody(*std::make_unique<io::FileReader>(std::move(opened.value())), info.st_size,
                  connection);
}

std::string FindStaticFile(std::string_view folder, std::string_view relative) {
  if (io::HoldsZeroByte(folder) || io::HoldsZeroByte(relative) || IsHidden(relative)) return "";
  std::string root = RealPath(std::string(folder));
  if (root.empty()) return "";
  if (!root.ends_with('/')) root += '/';
  const std::string asked = root + std::string(relative);
  std::string found = RealPath(asked + "/index.html");
  if (found.empty()) found = RealPath(asked);
  return found.starts_with(root) ? found : "";
}

}  // namespace fw::stdlib::http
