#include "cmd/flowwing/test/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <vector>

namespace fw::cmd::test {
namespace {

constexpr size_t kMaxLines = 40;
constexpr size_t kMaxWidth = 500;
constexpr size_t kContext = 2;

using Lines = std::span<const std::string_view>;

// Each keeps its line end.
std::vector<std::string_view> Split(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size()) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::string Show(char mark, std::string_view line) {
  const bool is_ended = line.ends_with('\n');
  if (is_ended) line.remove_suffix(1);
  return fmt::format("{} {}{}{}\n", mark, line.substr(0, kMaxWidth),
                     line.size() > kMaxWidth ? "..." : "",
                     is_ended || mark == ' ' ? "" : " (no line end)");
}

// By the longest common subsequence, of no more lines than can be shown.
std::string Align(Lines old_lines, Lines new_lines) {
  size_t common[kMaxLines + 1][kMaxLines + 1] = {};
  for (size_t i = old_lines.size(); i-- > 0;) {
    for (size_t j = new_lines.size(); j-- > 0;) {
      common[i][j] = old_lines[i] == new_lines[j] ? common[i + 1][j + 1] + 1
                                                  : std::max(common[i + 1][j], common[i][j + 1]);
    }
  }
  std::string text;
  for (size_t i = 0, j = 0; i < old_lines.size() || j < new_lines.size();) {
    const bool has_both = i < old_lines.size() && j < new_lines.size();
    if (has_both && old_lines[i] == new_lines[j]) {
      text += Show(' ', old_lines[i++]);
      ++j;
    } else if (has_both ? common[i + 1][j] >= common[i][j + 1] : i < old_lines.size()) {
      text += Show('-', old_lines[i++]);
    } else {
      text += Show('+', new_lines[j++]);
    }
  }
  return text;
}

}  // namespace

std::string Diff(std::string_view expected, std::string_view actual) {
  const std::vector<std::string_view> a = Split(expected);
  const std::vector<std::string_view> b = Split(actual);
  const size_t head = std::ranges::mismatch(a, b).in1 - a.begin();
  const size_t tail =
      std::mismatch(a.rbegin(), a.rend() - head, b.rbegin(), b.rend() - head).first - a.rbegin();
  const size_t start = head - std::min(head, kContext);
  const size_t left_out = start + tail - std::min(tail, kContext);
  const auto shown = [&](Lines lines) {
    return lines.subspan(start, std::min(lines.size() - left_out, kMaxLines));
  };
  const bool is_cut = std::max(a.size(), b.size()) - left_out > kMaxLines;
  return fmt::format("@@ from line {}: - expected, + actual @@\n{}{}", start + 1,
                     Align(shown(a), shown(b)), is_cut ? "...\n" : "");
}

std::string Tail(std::string_view text) {
  const std::vector<std::string_view> lines = Split(text);
  std::string shown = lines.size() > kMaxLines ? "...\n" : "";
  for (const std::string_view line : Lines(lines).last(std::min(lines.size(), kMaxLines))) {
    shown += Show(' ', line);
  }
  return shown;
}

}  // namespace fw::cmd::test
