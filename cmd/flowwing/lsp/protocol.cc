#include "cmd/flowwing/lsp/protocol.h"

#include <cstdio>
#include <filesystem>

#include "cmd/flowwing/files.h"
#include "cmd/flowwing/messages.h"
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
  MessageBuffer buffer;
  while (true) {
    if (std::optional<std::string> body = buffer.Take()) return body;
    std::string bytes(buffer.missing(), '\0');
    if (std::fread(bytes.data(), 1, bytes.size(), stdin) != bytes.size()) return std::nullopt;
    buffer.Append(bytes);
  }
}

void Send(json::object message) {
  message["jsonrpc"] = "2.0";
  Print(Framed(message));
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
