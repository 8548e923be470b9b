#include "stdlib/vortex/url.h"

#include <algorithm>
#include <charconv>

#include "runtime/base/percent.h"
#include "runtime/io/address.h"
#include "stdlib/vortex/headers.h"

namespace fw::stdlib::http {
namespace {

constexpr ByteSet kInScheme = ByteSet::AlphanumericsAnd("+-.");
constexpr ByteSet kInHostName = ByteSet::AlphanumericsAnd("-._");
constexpr ByteSet kInIpv6 = ByteSet::AlphanumericsAnd(":.");
constexpr ByteSet kInTarget = ByteSet::AlphanumericsAnd("-._~:/?[]@!$&'()*+,;=%");

bool IsMadeOf(std::string_view text, const ByteSet& allowed) {
  return !text.empty() && allowed.HasAll(text);
}

// Each part keeps its punctuation, so that together they are the text again.
struct Parts {
  explicit Parts(std::string_view text) {
    const auto take = [&](size_t count) {
      const std::string_view taken = text.substr(0, count);
      text.remove_prefix(taken.size());
      return taken;
    };
    text = text.substr(0, text.find('#'));
    const size_t colon = text.find(':');
    if (colon != text.npos && IsMadeOf(text.substr(0, colon), kInScheme)) scheme = take(colon + 1);
    if (text.starts_with("//")) authority = take(text.find_first_of("/?", 2));
    path = take(text.find('?'));
    query = text;
  }

  std::string_view scheme;
  std::string_view authority;
  std::string_view path;
  std::string_view query;
};

std::string RemoveDotSegments(std::string_view path) {
  if (!path.starts_with('/')) return std::string(path);
  std::string kept;
  while (!path.empty()) {
    const std::string_view segment = path.substr(0, path.find('/', 1));
    path.remove_prefix(segment.size());
    if (segment == "/.." && !kept.empty()) kept.resize(kept.rfind('/'));
    if (segment != "/." && segment != "/..") {
      kept += segment;
    } else if (path.empty()) {
      kept += '/';
    }
  }
  return kept;
}

io::Status ParseAuthority(std::string_view text, Url& url) {
  if (text.find('@') != text.npos)
    return io::Status(EINVAL, "credentials go in a header, not the URL");
  const size_t colon = text.rfind(':');
  if (colon != text.npos && !text.ends_with(']')) {
    const auto [end, failure] = std::from_chars(text.begin() + colon + 1, text.end(), url.port);
    if (failure != std::errc() || end != text.end())
      return io::Status(EINVAL, "the URL's port is not a number");
    text = text.substr(0, colon);
  }
  const bool is_ipv6 = text.starts_with('[') && text.ends_with(']');
  url.host = is_ipv6 ? text.substr(1, text.size() - 2) : text;
  return IsMadeOf(url.host, is_ipv6 ? kInIpv6 : kInHostName)
             ? io::kOk
             : io::Status(EINVAL, "the URL has no valid host");
}

}  // namespace

io::Expected<Url> Url::Parse(std::string_view text) {
  const bool has_scheme = text.substr(0, text.find('/') + 2).ends_with("://");
  const std::string whole = (has_scheme ? "" : "http://") + std::string(text);
  const Parts parts(whole);
  Url url{.is_tls = EqualsIgnoringCase(parts.scheme, "https:")};
  if (!url.is_tls && !EqualsIgnoringCase(parts.scheme, "http:")) {
    return io::Status(EINVAL, "the URL's scheme is not http or https");
  }
  url.port = url.is_tls ? 443 : 80;
  if (const io::Status status = ParseAuthority(parts.authority.substr(2), url); !status.ok())
    return status;
  url.target = percent::Encode(parts.path.empty() ? "/" : parts.path, kInTarget) +
               percent::Encode(parts.query, kInTarget);
  return url;
}

std::string Url::Authority() const {
  const std::string both = io::JoinHostAndPort(host, port);
  return port == (is_tls ? 443 : 80) ? both.substr(0, both.rfind(':')) : both;
}

std::string Url::Origin() const { return (is_tls ? "https://" : "http://") + Authority(); }

Target Target::Split(std::string_view text) {
  std::string_view authority;
  if (!text.starts_with('/') && text.find("://") != text.npos) {
    text.remove_prefix(text.find("://") + 3);
    authority = text.substr(0, text.find_first_of("/?"));
    text.remove_prefix(authority.size());
  }
  const std::string_view path = TakeUntil(text, '?');
  return {authority, path.empty() ? "/" : path, text};
}

std::string ResolveUrl(std::string_view base_text, std::string_view reference) {
  const Parts base(base_text);
  Parts url(reference);
  std::string path(url.path);
  if (url.scheme.empty() && url.authority.empty()) {
    url.authority = base.authority;
    if (path.empty()) {
      path = base.path;
      if (url.query.empty()) url.query = base.query;
    } else if (!path.starts_with('/')) {
      path.insert(0, base.path.empty() ? "/" : base.path.substr(0, base.path.rfind('/') + 1));
    }
  }
  std::string resolved(url.scheme.empty() ? base.scheme : url.scheme);
  return resolved.append(url.authority).append(RemoveDotSegments(path)).append(url.query);
}

std::string EncodeComponent(std::string_view text) { return percent::Encode(text); }

std::string DecodeQuery(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  return percent::Decode(spaced);
}

std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::string FindQueryParameter(std::string_view query, std::string_view name) {
  while (!query.empty()) {
    std::string_view pair = TakeUntil(query, '&');
    if (DecodeQuery(TakeUntil(pair, '=')) == name) return DecodeQuery(pair);
  }
  return "";
}

std::optional<std::string> MatchRoute(std::string_view pattern, std::string_view path,
                                      std::string_view wanted) {
  std::string_view value;
  while (!pattern.empty()) {
    const std::string_view expected = TakeUntil(pattern, '/');
    const bool is_rest = expected.starts_with('*');
    const std::string_view segment = is_rest ? std::exchange(path, {}) : TakeUntil(path, '/');
    if (is_rest || expected.starts_with(':')) {
      if (segment.empty() && !is_rest) return std::nullopt;
      if (expected.substr(1) == wanted) value = segment;
    } else if (segment != expected &&
               (segment.find('%') == segment.npos || percent::Decode(segment) != expected)) {
      return std::nullopt;
    }
  }
  return path.empty() ? std::optional(percent::Decode(value)) : std::nullopt;
}

}  // namespace fw::stdlib::http
