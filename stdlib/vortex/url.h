// URLs, and the text that goes into and comes out of them.
//
// Invariant: a Url's target holds no space or control byte, so it is safe in a request line.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/base/byte_set.h"
#include "runtime/io/status.h"

namespace fw::stdlib::http {

// Not a backslash, which browsers read as a slash, nor a quote.
inline constexpr ByteSet kInUrl = ByteSet::AlphanumericsAnd("-._~:/?#[]@!$&'()*+,;=%");

struct Url {
  // `[http[s]://]host[:port][/path][?query]`. A fragment is dropped.
  static io::Expected<Url> Parse(std::string_view text);

  // As in a Host header: without the scheme's usual port.
  std::string Authority() const;
  std::string Origin() const;

  bool is_tls = false;
  std::string host;
  int port = 0;
  std::string target;
};

// The parts of a request's target. It has an authority only in the form that is sent to a proxy.
struct Target {
  static Target Split(std::string_view text);

  std::string_view authority;
  std::string_view path;
  std::string_view query;
};

// Where `reference` leads from the page at `base`, as RFC 3986 has it, without the fragment.
std::string ResolveUrl(std::string_view base, std::string_view reference);

// Escapes all but letters, digits and "-._~".
std::string EncodeComponent(std::string_view text);
// As percent::Decode, and '+' is a space.
std::string DecodeQuery(std::string_view text);

// The first value for `name` in "a=1&b=2", decoded.
std::string FindQueryParameter(std::string_view query, std::string_view name);

// Matches a path against segments that are literal, `:name` for any one, or a last `*name` for the
// rest. On a match it gives what `wanted` stood for, decoded, which is empty if nothing did.
std::optional<std::string> MatchRoute(std::string_view pattern, std::string_view path,
                                      std::string_view wanted = {});

// Removes from `text`, and gives, what comes before the first `separator`; or all of it.
std::string_view TakeUntil(std::string_view& text, char separator);

}  // namespace fw::stdlib::http
