#include "stdlib/vortex/static_files.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <utility>

#include "runtime/io/file.h"
#include "stdlib/vortex/conditions.h"
#include "stdlib/vortex/date.h"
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
      return status == io::kEndOfInput
                 ? io::Status(
                       EIO,
                       "the file shrank while it was being sent; replace it with file::writeAtomic")
                 : status;
    }
  }
  connection.EndBody();
  return io::kOk;
}

io::Status SendStatus(Connection& connection, int status, std::string_view text) {
  connection.SetStatus(status);
  if (!text.empty()) connection.AddHeader("Content-Type", "text/plain");
  return connection.Send(text);
}

io::Status SendNotFound(Connection& connection) {
  return SendStatus(connection, 404, "File Not Found");
}

// A 404 would tell clients and caches that a file which exists has gone.
bool IsServersFailure(io::Status status) {
  return status.code() == EMFILE || status.code() == ENFILE || status.code() == ENOMEM ||
         status.code() == EIO;
}

// Adds the file's validators to the reply. A file that is sent as an error page has none.
Selection Negotiate(Connection& connection, const struct stat& info) {
  const uint64_t size = info.st_size;
  const Message* request = connection.request();
  if (request == nullptr || connection.status() != 200 ||
      (request->method != "GET" && request->method != "HEAD"))
    return {connection.status(), 0, size};
  const std::time_t modified = std::min(info.st_mtime, std::time(nullptr));
  connection.SuggestHeader("ETag", fmt::format(R"("{:x}-{:x}-{:x}.{:x}")", info.st_ino, size,
                                               info.st_ctim.tv_sec, info.st_ctim.tv_nsec));
  connection.SuggestHeader("Last-Modified", FormatDate(modified));
  connection.SuggestHeader("Accept-Ranges", "bytes");
  const Representation file{
      FindHeader(connection.headers(), "ETag"),
      ParseDate(FindHeader(connection.headers(), "Last-Modified")).value_or(modified), size};
  const Selection part = Select(file, request->headers, request->method == "GET");
  connection.SetStatus(part.status);
  if (part.status == 416) connection.AddHeader("Content-Range", fmt::format("bytes */{}", size));
  if (part.status == 206) {
    connection.AddHeader("Content-Range", fmt::format("bytes {}-{}/{}", part.start,
                                                      part.start + part.length - 1, size));
  }
  return part;
}

// Browsers would read a location that starts with two slashes, or with a backslash, as a host.
io::Status RedirectToFolder(Connection& connection, const Target& target) {
  std::string location = "/";
  for (const char byte : target.path) {
    if (byte == '\\') {
      location += "%5C";
    } else if (byte != '/' || location != "/") {
      location += byte;
    }
  }
  location.append(target.query.empty() ? "/" : "/?").append(target.query);
  connection.AddHeader("Location", location);
  return SendStatus(connection, 301, "");
}

}  // namespace

io::Status SendFile(Connection& connection, const std::string& path, std::string_view type) {
  auto opened = io::OpenForReading(path);
  if (IsServersFailure(opened.status())) {
    SendStatus(connection, 500, "Internal Server Error");
    return opened.status();
  }
  struct stat info;
  if (!opened.ok() || fstat(opened.value().number(), &info) != 0 || !S_ISREG(info.st_mode))
    return SendNotFound(connection);
  const Selection part = Negotiate(connection, info);
  if (part.length == 0 && part.status != 200) return connection.Send("");
  if (!type.empty()) connection.AddHeader("Content-Type", type);
  connection.SuggestHeader("Content-Type", TypeOfFile(path));
  if (part.start > 0) lseek(opened.value().number(), part.start, SEEK_SET);
  const auto file = std::make_unique<io::FileReader>(std::move(opened.value()));
  if (connection.MayCompress(part.length)) {
    // A read that fails consumes nothing, so CopyBody meets the failure again and reports it.
    if (auto whole = file->ReadExactly(part.length); whole.ok())
      return connection.Send(whole.value());
  }
  if (const io::Status status = connection.BeginBody(part.length); !status.ok()) return status;
  return CopyBody(*file, part.length, connection);
}

io::Status SendFromFolder(Connection& connection, std::string_view folder,
                          std::string_view relative) {
  const bool is_allowed =
      !io::HoldsZeroByte(folder) && !io::HoldsZeroByte(relative) && !IsHidden(relative);
  std::string root = is_allowed ? RealPath(std::string(folder)) : "";
  if (root.empty() || connection.request() == nullptr) return SendNotFound(connection);
  if (!root.ends_with('/')) root += '/';
  const std::string asked = root + std::string(relative);
  const std::string index = RealPath(asked + "/index.html");
  const std::string found = index.empty() ? RealPath(asked) : index;
  if (!found.starts_with(root)) return SendNotFound(connection);
  // The page's relative links work only from a path that ends with a slash.
  const Target target = Target::Split(connection.request()->target);
  if (!index.empty() && !target.path.ends_with('/')) return RedirectToFolder(connection, target);
  return SendFile(connection, found, "");
}

}  // namespace fw::stdlib::http
