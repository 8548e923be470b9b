#include "stdlib/regex/shortcut.h"

#include <gtest/gtest.h>
#include <re2/re2.h>

#include <random>
#include <string>

namespace fw::stdlib {
namespace {

using Groups = std::vector<re2::StringPiece>;

std::string Jumble(std::mt19937& dice, std::span<const std::string_view> parts, size_t most) {
  std::string text;
  for (size_t count = dice() % (most + 1); count > 0; --count) text += parts[dice() % parts.size()];
  return text;
}

// Each as its start and its length. One that took no part starts at -1.
std::vector<std::pair<ptrdiff_t, size_t>> Places(const Groups& groups, const std::string& text) {
  std::vector<std::pair<ptrdiff_t, size_t>> places;
  for (const re2::StringPiece group : groups) {
    places.emplace_back(group.data() == nullptr ? -1 : group.data() - text.data(), group.size());
  }
  return places;
}

TEST(ShortcutTest, WhatItSettlesIsWhatRe2Finds) {
  constexpr std::string_view kSyntax[] = {
      "a",      "a",     "b",         "b",      "1",    " ",     ".",    "é",         "-",
      ",",      "*",     "+",         "?",      "|",    "|",     "^",    "$",         "(",
      ")",      "(?:",   "[",         "]",      "[^",   "{",     "}",    "{2}",       "{1,2}",
      "{0,}",   "{01}",  "(?P<n>a*)", "\\d",    "\\W",  "\\s",   "\\S",  "\\w",       "\\b",
      "\\B",    "\\.",   "\\n",       "(a|ab)", "(?i)", "[a-b]", "[^a]", "[:alpha:]", "(b?)",
      "(\\w+)", "(.*?)", "(?:a|(b))", "\\",     "Q"};
  constexpr std::string_view kLetters[] = {"a", "a", "a", "b", "b",    "1", " ", "\n", "\v",
                                           ".", "-", "A", "é", "\xFF", "]", "{", "_"};
  std::mt19937 dice(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat.
  int found = 0;
  for (int round = 0; round < 20'000; ++round) {
    const std::string pattern = Jumble(dice, kSyntax, 6);
    const RE2 regex(pattern, RE2::Quiet);
    if (!regex.ok()) continue;
    const Shortcut shortcut(pattern);
    for (int sample = 0; sample < 10; ++sample) {
      const std::string text = Jumble(dice, kLetters, sample == 0 ? 300 : 8);
      SCOPED_TRACE(testing::Message() << pattern << " in " << text);
      const size_t start = dice() % 4 == 0 ? dice() % (text.size() + 1) : 0;
      const int count = 1 + regex.NumberOfCapturingGroups();
      Groups expected(count);
      Groups actual(count);
      const auto search = [&](size_t from, Groups& groups) {
        return regex.Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), count);
      };
      size_t reached = start;
      const Verdict verdict = shortcut.Search(text, reached, actual);
      const bool matches = search(start, expected);
      ASSERT_EQ(verdict == Verdict::kUnsure ? search(reached, actual) : verdict == Verdict::kYes,
                matches);
      if (!matches) continue;
      ASSERT_EQ(Places(actual, text), Places(expected, text));
      found += static_cast<int>(verdict == Verdict::kYes);
    }
  }
  EXPECT_GT(found, 10'000);
}

TEST(ShortcutTest, LeavesLongWorkToRe2) {
  size_t start = 0;
  EXPECT_EQ(Shortcut("a*a*a*a*a*a*a*a*b").Search(std::string(40, 'a'), start, {}),
            Verdict::kUnsure);
  EXPECT_EQ(Shortcut("b").Search(std::string(100'000, 'a'), start, {}), Verdict::kUnsure);
  EXPECT_LT(start, 10'000);
}

}  // namespace
}  // namespace fw::stdlib
