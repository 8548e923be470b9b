#include "stdlib/vortex/compression.h"

#include "stdlib/gzip/whole.h"
#include "stdlib/vortex/headers.h"
#include "stdlib/vortex/url.h"

namespace fw::stdlib::http {
namespace {

// Less fits in one packet anyway, and more would keep other tasks waiting for too long.
constexpr uint64_t kSmallest = 1024;
constexpr uint64_t kLargest = uint64_t{8} << 20;
// Higher levels save a few percent, in twice the time.
constexpr int kLevel = 3;

// A reply with no type is sent as plain text.
bool IsText(std::string_view type) {
  return type.empty() || EqualsIgnoringCase(type.substr(0, 5), "text/") ||
         type.ends_with("+json") || type.ends_with("+xml") ||
         IsOneOf(type, {"application/json", "application/javascript", "application/xml",
                        "application/x-ndjson", "application/wasm"});
}

bool HasZeroWeight(std::string_view parameter) {
  parameter = TrimBlanks(parameter);
  return EqualsIgnoringCase(parameter.substr(0, 2), "q=") &&
         parameter.find_first_not_of("0.", 2) == parameter.npos;
}

}  // namespace

bool AcceptsGzip(std::string_view accept_encoding) {
  const auto lists = [&](std::string_view coding, bool as_refused) {
    return AnyItem(accept_encoding, [&](std::string_view item) {
      return EqualsIgnoringCase(TrimBlanks(TakeUntil(item, ';')), coding) &&
             HasZeroWeight(item) == as_refused;
    });
  };
  return !lists("gzip", true) && (lists("gzip", false) || lists("*", false));
}

bool IsWorthCompressing(int status, std::string_view headers, uint64_t size) {
  return size >= kSmallest && size <= kLargest && status != 204 && status != 206 && status != 304 &&
         IsText(MediaType(FindHeader(headers, "Content-Type"))) &&
         FindHeader(headers, "Content-Encoding").empty() &&
         !HasToken(FindHeader(headers, "Cache-Control"), "no-transform");
}

// A strong tag, like a range, is about the plain bytes.
std::string CompressReply(std::string& headers, std::string_view body) {
  std::string compressed = Gzip(body, kLevel);
  const std::string tag = FindHeader(headers, "ETag");
  RemoveHeaders(headers, {"ETag", "Accept-Ranges"});
  if (!tag.empty()) AppendHeader(headers, "ETag", tag.starts_with("W/") ? tag : "W/" + tag);
  AppendHeader(headers, "Content-Encoding", "gzip");
  return compressed;
}

}  // namespace fw::stdlib::http
