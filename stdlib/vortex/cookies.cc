#include "stdlib/vortex/cookies.h"

#include <optional>

#include "runtime/base/percent.h"
#include "stdlib/vortex/headers.h"
#include "stdlib/vortex/url.h"

namespace fw::stdlib::http {
namespace {

constexpr size_t kLargestCookie = 4096;
constexpr ByteSet kInValue = ByteSet::AlphanumericsAnd("!#$&'()*+-./:<=>?@[]^_`{|}~");
constexpr ByteSet kInPath = ByteSet::AlphanumericsAnd("-._~:/@!$&'()*+,=%");
constexpr ByteSet kInDomain = ByteSet::AlphanumericsAnd("-._");

io::Status Check(const Cookie& cookie) {
  if (!IsToken(cookie.name))
    return io::Status(EINVAL, "a cookie's name is made of letters, digits and !#$%&'*+-.^_`|~");
  if (!cookie.path.empty() && !cookie.path.starts_with('/'))
    return io::Status(EINVAL, "a cookie's path starts with a slash");
  if (!kInDomain.HasAll(cookie.domain))
    return io::Status(EINVAL, "a cookie's domain is the name of a host");
  if (!IsOneOf(cookie.same_site, {"", "Lax", "Strict", "None"}))
    return io::Status(EINVAL, "a cookie's sameSite is Lax, Strict or None");
  if (cookie.name.starts_with("__Host-") && (!cookie.domain.empty() || cookie.path.size() > 1))
    return io::Status(EINVAL, "a cookie whose name starts with __Host- has no path or domain");
  return io::kOk;
}

bool MustBeSecure(const Cookie& cookie) {
  return cookie.is_secure || EqualsIgnoringCase(cookie.same_site, "None") ||
         cookie.name.starts_with("__Host-") || cookie.name.starts_with("__Secure-");
}

}  // namespace

io::Expected<std::string> FormatCookie(const Cookie& cookie) {
  if (const io::Status status = Check(cookie); !status.ok()) return status;
  std::string text = std::string(cookie.name) + "=" + percent::Encode(cookie.value, kInValue);
  if (text.size() > kLargestCookie)
    return io::Status(EINVAL, "a cookie is over 4096 bytes once encoded; store it, and send a key");
  text += "; Path=" + (cookie.path.empty() ? "/" : percent::Encode(cookie.path, kInPath));
  if (!cookie.domain.empty()) text.append("; Domain=").append(cookie.domain);
  if (cookie.max_age != 0)
    text += "; Max-Age=" + std::to_string(std::max<int64_t>(cookie.max_age, 0));
  if (MustBeSecure(cookie)) text += "; Secure";
  if (!cookie.scripts_may_read) text += "; HttpOnly";
  return text.append("; SameSite=").append(cookie.same_site.empty() ? "Lax" : cookie.same_site);
}

std::string FindCookie(std::string_view headers, std::string_view name) {
  std::optional<std::string_view> found;
  ForEachHeader(headers, [&](std::string_view header, std::string_view pairs) {
    while (!found && !pairs.empty() && EqualsIgnoringCase(header, "Cookie")) {
      std::string_view pair = TakeUntil(pairs, ';');
      if (pair.find('=') != pair.npos && TrimBlanks(TakeUntil(pair, '=')) == name)
        found = TrimBlanks(pair);
    }
  });
  std::string_view value = found.value_or("");
  if (value.size() >= 2 && value.starts_with('"') && value.ends_with('"'))
    value = value.substr(1, value.size() - 2);
  return percent::Decode(value);
}

}  // namespace fw::stdlib::http
