#include "cmd/flowwing/lsp/protocol.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <boost/json/serialize.hpp>
#include <cstdio>
#include <filesystem>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/escaping.h"
#include "cmd/flowwing/files.h"
#include "runtime/base/percent.h"
#include "runtime/base/utf8.h"

namespace fw::cmd::lsp {
namespace {

constexpr std::string_view kFileScheme = "file://";

uint32_t UnitsOf(utf8::Decoded c) { return c.code > 0xFFFF ? 2 : 1; }

json::value PositionOf(const Source& source, uint32_t offset) {
  const uint32_t line = source.PositionOf(offset).line;
  uint32_t units = 0;
  for (uint32_t at = source.Line(line).begin; at < offset;) {
    const utf8::Decoded c = utf8::Decode(source.text().substr(at));
    units += UnitsOf(c);
    at += c.size;
  }
  return {{"line", line - 1}, {"character", units}};
}

}  // namespace

std::optional<std::string> Receive() {
  static const RE2 kLength(R"((?i)Content-Length:\s*(\d+)\s*)");
  size_t length = SIZE_MAX;
  char header[BUFSIZ];
  do {
    if (std::fgets(header, sizeof header, stdin) == nullptr) return std::nullopt;
    RE2::FullMatch(header, kLength, &length);
  } while (header[0] != '\r' && header[0] != '\n');
  if (length > kMaxSourceBytes)
    throw UsageError("a message has no Content-Length, or too large a one");
  std::string body(length, '\0');
  if (std::fread(body.data(), 1, length, stdin) != length) return std::nullopt;
  return body;
}

void Send(json::object message) {
  message["jsonrpc"] = "2.0";
  const std::string body = WellFormed(json::serialize(message));
  Print(fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body));
}

uint32_t OffsetOf(const Source& source, const json::value& position) {
  const auto line = position.at("line").to_number<uint32_t>();
  if (line >= source.line_count()) return source.text().size();
  Span rest = source.Line(line + 1);
  auto units = int64_t{position.at("character").to_number<uint32_t>()};
  while (units > 0 && rest.begin < rest.end) {
    const utf8::Decoded c = utf8::Decode(source.Text(rest));
    units -= UnitsOf(c);
    rest.begin += c.size;
  }
  return rest.begin;
}

json::value RangeOf(const Source& source, Span span) {
  return {{"start", PositionOf(source, span.begin)}, {"end", PositionOf(source, span.end)}};
}

std::string PathOf(std::string_view uri) {
  if (!uri.starts_with(kFileScheme)) return std::string(uri);
  return percent::Decode(uri.substr(kFileScheme.size()));
}

std::string UriOf(const std::string& path) {
  std::string uri(kFileScheme);
  for (const std::filesystem::path& part :
       std::filesystem::absolute(path).lexically_normal().relative_path()) {
    uri += "/" + percent::Encode(part.native());
  }
  return uri;
}

}  // namespace fw::cmd::lsp
