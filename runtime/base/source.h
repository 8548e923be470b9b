// A file of FlowWing text, and places in it.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fw {

inline constexpr size_t kMaxSourceBytes = size_t{256} << 20;

// Bytes `begin` up to `end` of a source.
struct Span {
  uint32_t begin = 0;
  uint32_t end = 0;

  [[nodiscard]] Span To(Span last) const { return {begin, last.end}; }
};

// Both count from 1, and columns count characters.
struct Position {
  uint32_t line;
  uint32_t column;
};

class Source {
 public:
  // Drops a leading byte order mark.
  Source(std::string name, std::string text, bool is_standard = false);

  [[nodiscard]] const std::string& name() const { return name_; }
  // Followed in memory by a zero byte.
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::string_view Text(Span span) const;
  // Whether it is one of the modules embedded in the binary.
  [[nodiscard]] bool is_standard() const { return is_standard_; }

  [[nodiscard]] Position PositionOf(uint32_t offset) const;
  [[nodiscard]] size_t line_count() const { return LineStarts().size(); }
  // Without its line end.
  [[nodiscard]] Span Line(uint32_t line) const;
  // The text of the `/;` lines just above `line`, each with a line feed.
  [[nodiscard]] std::string CommentAbove(uint32_t line) const;

  // "name:line:column".
  [[nodiscard]] std::string Place(Span span) const;
  // The line that `span` starts on, clipped if it is long, with carets under the span.
  [[nodiscard]] std::string Excerpt(Span span) const;

 private:
  [[nodiscard]] const std::vector<uint32_t>& LineStarts() const;

  std::string name_;
  std::string text_;
  bool is_standard_;
  mutable std::vector<uint32_t> line_starts_;  // Found on first use: most runs report no place.
};

// Reads the file at `path`, or standard input for "-". Throws std::system_error, which names the
// path and the reason, also if there are more than kMaxSourceBytes.
Source ReadSource(const std::string& path);

}  // namespace fw
