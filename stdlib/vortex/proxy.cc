#include "stdlib/vortex/proxy.h"

#include <arpa/inet.h>
#include <openssl/evp.h>

#include <charconv>
#include <cstdlib>

#include "runtime/base/percent.h"
#include "stdlib/vortex/headers.h"

namespace fw::stdlib::http {
namespace {

using std::string_view;

string_view FirstSet(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return value;
  }
  return {};
}

// Under CGI, a client's Proxy header arrives as HTTP_PROXY.
string_view ChosenFor(const Url& url) {
  if (url.is_tls) return FirstSet({"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"});
  if (std::getenv("REQUEST_METHOD") != nullptr)
    return FirstSet({"http_proxy", "all_proxy", "ALL_PROXY"});
  return FirstSet({"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"});
}

// Four or sixteen bytes, or none for a name.
std::string AddressBytes(string_view host) {
  const std::string text(host);
  char bytes[sizeof(in6_addr)];
  if (inet_pton(AF_INET, text.c_str(), bytes) == 1) return {bytes, sizeof(in_addr)};
  return {bytes, inet_pton(AF_INET6, text.c_str(), bytes) == 1 ? sizeof bytes : 0};
}

std::optional<size_t> NumberIn(string_view digits) {
  size_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc() && end == digits.end() ? std::optional(number) : std::nullopt;
}

// `network` is an address, perhaps with the length of a prefix.
bool IsInNetwork(const std::string& address, string_view network) {
  const std::string base = AddressBytes(TakeUntil(network, '/'));
  const size_t all = 8 * address.size();
  const size_t bits = network.empty() ? all : NumberIn(network).value_or(SIZE_MAX);
  if (base.size() != address.size() || bits > all) return false;
  for (size_t bit = 0; bit < bits; ++bit) {
    if (((address[bit / 8] ^ base[bit / 8]) & (0x80 >> bit % 8)) != 0) return false;
  }
  return true;
}

bool IsInDomain(string_view host, string_view domain) {
  if (domain.starts_with("*.")) domain.remove_prefix(1);
  if (domain.starts_with('.')) domain.remove_prefix(1);
  if (domain.ends_with('.')) domain.remove_suffix(1);
  if (host.ends_with('.')) host.remove_suffix(1);
  if (host.size() > domain.size() && host[host.size() - domain.size() - 1] == '.')
    host = host.substr(host.size() - domain.size());
  return EqualsIgnoringCase(host, domain);
}

bool Covers(string_view entry, const Url& url) {
  if (entry == "*") return true;
  const size_t colon = entry.rfind(':');
  if (colon != entry.npos && (entry.find(':') == colon || entry[colon - 1] == ']')) {
    if (NumberIn(entry.substr(colon + 1)) != static_cast<size_t>(url.port)) return false;
    entry = entry.substr(0, colon);
  }
  if (entry.starts_with('[') && entry.ends_with(']')) entry = entry.substr(1, entry.size() - 2);
  const std::string address = AddressBytes(url.host);
  return address.empty() ? IsInDomain(url.host, entry) : IsInNetwork(address, entry);
}

std::string BasicCredentials(string_view user_and_password) {
  std::string plain = percent::Decode(user_and_password);
  if (user_and_password.find(':') == string_view::npos) plain += ':';
  std::string encoded((plain.size() + 2) / 3 * 4 + 1, '\0');
  encoded.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(encoded.data()),
                                 reinterpret_cast<const unsigned char*>(plain.data()),
                                 static_cast<int>(plain.size())));
  return "Basic " + encoded;
}

}  // namespace

bool IsExempt(const Url& url, string_view no_proxy) {
  return AnyItem(no_proxy, [&](string_view entry) { return Covers(entry, url); });
}

io::Expected<std::optional<Proxy>> Proxy::For(const Url& url) {
  constexpr io::Status kUnusable(
      EINVAL, "the proxy in the environment is not of the form http://[user:password@]host:port");
  string_view text = ChosenFor(url);
  if (text.empty() || IsExempt(url, "localhost, 127.0.0.0/8, ::1, 0.0.0.0") ||
      IsExempt(url, FirstSet({"no_proxy", "NO_PROXY"}))) {
    return std::optional<Proxy>();
  }
  if (const size_t end = text.find("://"); end != text.npos) {
    if (!EqualsIgnoringCase(text.substr(0, end), "http")) return kUnusable;
    text.remove_prefix(end + 3);
  }
  Proxy proxy;
  if (const size_t at = text.rfind('@'); at != text.npos) {
    AppendHeader(proxy.headers, "Proxy-Authorization", BasicCredentials(text.substr(0, at)));
    text.remove_prefix(at + 1);
  }
  io::Expected<Url> address = Url::Parse("http://" + std::string(text));
  if (!address.ok()) return kUnusable;
  proxy.address = std::move(address.value());
  return std::optional(std::move(proxy));
}

}  // namespace fw::stdlib::http
