#include <fmt/core.h>
#include <gtest/gtest.h>

#include "runtime/base/diagnostics.h"
#include "runtime/base/source.h"
#include "runtime/base/utf8.h"

namespace fw {
namespace {

TEST(Utf8, EveryCodePointSurvivesARoundTrip) {
  for (char32_t c = 0; c <= 0x10FFFF; ++c) {
    char bytes[utf8::kMaxBytes];
    const size_t size = utf8::Encode(c, bytes);
    const utf8::Decoded back = utf8::Decode({bytes, size});
    ASSERT_TRUE(back.valid && back.size == size &&
                back.code == (utf8::IsScalar(c) ? c : utf8::kReplacement));
  }
}

TEST(Utf8, AMalformedSequenceIsOneBadByte) {
  for (const char* text : {"\x80", "\xC0\x80", "\xE2\x82", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) {
    EXPECT_FALSE(utf8::Decode(text).valid);
    EXPECT_EQ(utf8::Decode(text).size, 1U);
  }
}

TEST(Source, PlacesCountCharactersFromOne) {
  const Source source("a.fw", "\xEF\xBB\xBFone\r\n\u00e9x\n");
  EXPECT_EQ(source.Place({0, 0}), "a.fw:1:1");
  EXPECT_EQ(source.Place({7, 8}), "a.fw:2:2");
  EXPECT_EQ(source.Place({9, 9}), "a.fw:3:1");
  EXPECT_EQ(source.Text(source.Line(1)), "one");
}

TEST(Source, AnExcerptCannotDriveTheTerminal) {
  EXPECT_EQ(Source("", "\t\x1b[2Jab").Excerpt({5, 7}), "    1 |  \uFFFD[2Jab\n      |      ^^\n");
}

TEST(Diagnostics, AreAdoptedInOrderAndOnce) {
  constexpr Diag<int> kWrong{"Wrong", "number {0}", "fix {0}"};
  const Source source("a.fw", "abc");
  Diagnostics found;
  for (const uint32_t at : {2, 0, 2}) found.Report(source, {at, at + 1}, kWrong, at);
  Diagnostics all;
  all.Adopt(found);
  EXPECT_EQ(all.Render(/*colour=*/false, 1),
            "a.fw:1:1: error[Wrong]: number 0\n    1 | abc\n      | ^\n  hint: fix 0\n"
            "Stopped after 1 error.\n");
  EXPECT_EQ(all.count(), 2U);
}

TEST(Utf8, FindsTheFirstBadByteWhereverItIs) {
  for (size_t before = 0; before < 100; ++before) {
    for (const size_t after : {0, 1, 31, 70}) {
      const std::string start(before, 'a');
      const std::string end(after, 'z');
      EXPECT_EQ(utf8::ValidPrefixSize(fmt::format("{}€{}", start, end)), before + 3 + after);
      EXPECT_EQ(utf8::ValidPrefixSize(fmt::format("{}€\xE2{}", start, end)), before + 3);
    }
  }
}

}  // namespace
}  // namespace fw
