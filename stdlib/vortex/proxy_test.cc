#include "stdlib/vortex/proxy.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace fw::stdlib::http {
namespace {

bool Exempts(std::string_view no_proxy, std::string_view url) {
  return IsExempt(Url::Parse(url).value(), no_proxy);
}

std::string ProxyFor(std::string_view url) {
  auto proxy = Proxy::For(Url::Parse(url).value());
  if (!proxy.ok()) return "refused";
  return proxy.value() ? proxy.value()->address.Authority() : "direct";
}

TEST(NoProxy, ANameCoversThoseBelowIt) {
  for (const char* list : {"a.test", ".a.test", "*.a.test", "b.test , A.TEST.", "a.test:80", "*"}) {
    EXPECT_TRUE(Exempts(list, "a.test")) << list;
    EXPECT_TRUE(Exempts(list, "www.a.test")) << list;
  }
  for (const char* list : {"", ",", ":", "a.test:81", "www.a.test", "est", "a"})
    EXPECT_FALSE(Exempts(list, "a.test")) << list;
  EXPECT_FALSE(Exempts("a.test", "data.test"));
}

TEST(NoProxy, AnAddressIsComparedAsANumber) {
  EXPECT_TRUE(Exempts("192.0.2.128/25", "192.0.2.200"));
  EXPECT_FALSE(Exempts("192.0.2.128/25", "192.0.2.100"));
  EXPECT_FALSE(Exempts("2.1, 192.0.2.1/33, 192.0.2.1/x, ::/0", "192.0.2.1"));
  EXPECT_TRUE(Exempts("2001:db8::/32", "[2001:db8::7]"));
  EXPECT_TRUE(Exempts("[2001:db8:0::7]:443", "https://[2001:db8::7]"));
}

TEST(Proxy, IsChosenByTheEnvironment) {
  clearenv();
  EXPECT_EQ(ProxyFor("a.test"), "direct");
  setenv("ALL_PROXY", "all.test:1", 1);
  setenv("HTTP_PROXY", "http://upper.test:2/", 1);
  EXPECT_EQ(ProxyFor("a.test"), "upper.test:2");
  EXPECT_EQ(ProxyFor("https://a.test"), "all.test:1");
  setenv("REQUEST_METHOD", "GET", 1);
  EXPECT_EQ(ProxyFor("a.test"), "all.test:1");
  setenv("http_proxy", "socks5://lower.test:3", 1);
  EXPECT_EQ(ProxyFor("a.test"), "refused");
  setenv("NO_PROXY", "a.test", 1);
  for (const char* url : {"a.test", "localhost:1", "127.0.0.2", "[::1]"})
    EXPECT_EQ(ProxyFor(url), "direct") << url;
}

}  // namespace
}  // namespace fw::stdlib::http
