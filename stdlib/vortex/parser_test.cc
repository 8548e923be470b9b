#include "stdlib/vortex/parser.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "stdlib/vortex/headers.h"
#include "stdlib/vortex/url.h"

namespace fw::stdlib::http {
namespace {

// Feeds requests in pieces, and describes each one that completes, or the failure.
std::string Transcribe(const std::vector<std::string>& pieces) {
  const auto parser = Parser::ForRequests({.head_bytes = 200, .body_bytes = 20});
  io::Buffer input;
  std::string transcript;
  for (const std::string& piece : pieces) {
    input.Append(piece);
    Progress progress = parser->Parse(input);
    for (; progress == Progress::kComplete; progress = parser->Parse(input)) {
      const Message& request = parser->message;
      transcript += request.method + request.target + "(" + FindHeader(request.headers, "x") + ")" +
                    request.body + ";";
      parser->Reset();
    }
    if (progress == Progress::kMalformed) return transcript + "malformed";
    if (progress == Progress::kTooLarge) return transcript + "too large";
  }
  return transcript;
}

void ExpectAtEverySplit(const std::string& bytes, const std::string& expected) {
  for (size_t first = 0; first <= bytes.size(); ++first) {
    for (size_t second = first; second <= bytes.size(); ++second) {
      ASSERT_EQ(Transcribe({bytes.substr(0, first), bytes.substr(first, second - first),
                            bytes.substr(second)}),
                expected)
          << "split at " << first << " and " << second << " of " << bytes;
    }
  }
  std::vector<std::string> single_bytes;
  for (const char byte : bytes) single_bytes.emplace_back(1, byte);
  EXPECT_EQ(Transcribe(single_bytes), expected) << bytes;
}

const char* const kChunked = "POST /a HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n";

TEST(Parser, ReadsPipelinedRequestsWhereverTheyAreSplit) {
  ExpectAtEverySplit(
      std::string(kChunked) +
          "X: 1\r\nx:2\r\n\r\n3;e=f\r\nabc\r\n2\r\nde\r\n0\r\nX: trailer\r\n\r\n"
          "PUT /b HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nhi\r\nGET /c HTTP/1.0\r\n\r\n" +
          kChunked + "\r\n0\r\n\r\n",
      "POST/a(1, 2)abcde;PUT/b()hi;GET/c();POST/a();");
}

TEST(Parser, RefusesLengthsThatCouldBeReadTwoWays) {
  for (const char* headers :
       {"Content-Length: 1\r\nContent-Length: 2", "Content-Length: -1", "Content-Length: 1x",
        "Content-Length: 99999999999999999999", "Content-Length : 1", "Transfer-Encoding: gzip",
        "Transfer-Encoding: chunked\r\nContent-Length: 1",
        "Content-Length: 1\r\nTransfer-Encoding: chunked",
        "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked", "X: a\nContent-Length: 1"}) {
    ExpectAtEverySplit(
        std::string("POST / HTTP/1.1\r\nHost: a\r\n") + headers + "\r\n\r\n0\r\n\r\n", "malformed");
  }
  for (const char* chunks : {"x\r\n\r\n", "10000000000000001\r\na\r\n", "1\r\nab\r\n0\r\n\r\n"}) {
    ExpectAtEverySplit(std::string(kChunked) + "\r\n" + chunks, "malformed");
  }
}

TEST(Parser, WantsOneValidHost) {
  for (const char* headers : {"", "Host: a\r\nhost: a\r\n", "Host: a b\r\n", "Host: a/b\r\n"})
    ExpectAtEverySplit(std::string("GET / HTTP/1.1\r\n") + headers + "\r\n", "malformed");
  ExpectAtEverySplit("GET /a HTTP/1.1\r\nHost: [::1]:80\r\n\r\nGET /b HTTP/1.1\r\nHost:\r\n\r\n",
                     "GET/a();GET/b();");
}

TEST(Parser, BoundsEveryPartOfARequest) {
  std::string many_headers = "GET / HTTP/1.1\r\nHost: a\r\n";
  while (many_headers.size() < 220) many_headers += "A: b\r\n";
  ExpectAtEverySplit(many_headers, "too large");
  ExpectAtEverySplit("GET /" + std::string(200, 'a'), "too large");
  ExpectAtEverySplit("PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: 21\r\n\r\n", "too large");
  ExpectAtEverySplit(std::string(kChunked) + "\r\nf\r\n123456789012345\r\nf\r\n", "too large");
  ExpectAtEverySplit(std::string(kChunked) + "\r\n1;" + std::string(200, 'e'), "too large");
}

// The examples of RFC 3986, section 5.4.
TEST(Url, ResolvesReferences) {
  const std::pair<const char*, const char*> kCases[] = {{"g:h", "g:h"},
                                                        {"g", "http://a/b/c/g"},
                                                        {"/g", "http://a/g"},
                                                        {"//g", "http://g"},
                                                        {"?y", "http://a/b/c/d;p?y"},
                                                        {"", "http://a/b/c/d;p?q"},
                                                        {".", "http://a/b/c/"},
                                                        {"../..", "http://a/"},
                                                        {"../../../g", "http://a/g"},
                                                        {"g/../h", "http://a/b/c/h"}};
  for (const auto& [reference, expected] : kCases)
    EXPECT_EQ(ResolveUrl("http://a/b/c/d;p?q", reference), expected);
}

TEST(Url, KeepsTextOutOfTheRequestLine) {
  EXPECT_EQ(Url::Parse("host:81/a b\r\nX: y?q=1#top").value().target, "/a%20b%0D%0AX:%20y?q=1");
  EXPECT_EQ(Url::Parse("HTTPS://[::1]:443").value().Origin(), "https://[::1]");
  for (const char* bad :
       {"", "ftp://a", "://a", "http://", "http://a:x", "http://u@a", "http://a\r\nb/"}) {
    EXPECT_FALSE(Url::Parse(bad).ok()) << bad;
  }
}

}  // namespace
}  // namespace fw::stdlib::http
