#include "runtime/base/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

#include "runtime/base/utf8.h"

namespace fw {
namespace {

constexpr uint32_t kContextBefore = 60;
constexpr uint32_t kExcerptWidth = 120;

// One column for each character, so that carets line up and nothing drives the terminal.
std::string Printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const utf8::Decoded c = utf8::Decode(text);
    if (c.code == '\t') {
      shown += ' ';
    } else if (!c.valid || c.code < ' ' || c.code == 0x7F) {
      shown += "\uFFFD";
    } else {
      shown += text.substr(0, c.size);
    }
    text.remove_prefix(c.size);
  }
  return shown;
}

}  // namespace

Source::Source(std::string name, std::string text, bool is_standard)
    : name_(std::move(name)), text_(std::move(text)), is_standard_(is_standard) {
  if (text_.starts_with(utf8::kByteOrderMark)) text_.erase(0, utf8::kByteOrderMark.size());
}

Source ReadSource(const std::string& path) {
  const auto failure = [&](int error) {
    return std::system_error(error, std::generic_category(), "cannot read " + path);
  };
  const bool is_input = path == "-";
  const std::unique_ptr<FILE, int (*)(FILE*)> file(
      is_input ? stdin : std::fopen(path.c_str(), "rbe"), is_input ? std::feof : std::fclose);
  if (file == nullptr) throw failure(errno);
  std::string text;
  char block[BUFSIZ];
  while (const size_t size = std::fread(block, 1, sizeof block, file.get())) {
    if (text.append(block, size).size() > kMaxSourceBytes) throw failure(EFBIG);
  }
  if (std::ferror(file.get()) != 0) throw failure(errno);
  return {is_input ? "<stdin>" : path, std::move(text)};
}

std::string_view Source::Text(Span span) const {
  return text().substr(span.begin, span.end - span.begin);
}

const std::vector<uint32_t>& Source::LineStarts() const {
  if (line_starts_.empty()) {
    line_starts_.push_back(0);
    // As for the lexer and for editors, a carriage return alone ends a line too.
    for (size_t at = 0; at < text_.size(); ++at) {
      if (text_[at] == '\n' || (text_[at] == '\r' && text_[at + 1] != '\n'))
        line_starts_.push_back(at + 1);
    }
  }
  return line_starts_;
}

Position Source::PositionOf(uint32_t offset) const {
  const std::vector<uint32_t>& starts = LineStarts();
  const auto line =
      static_cast<uint32_t>(std::ranges::upper_bound(starts, offset) - starts.begin());
  const size_t before = utf8::CountCharacters(Text({starts[line - 1], offset}));
  return {.line = line, .column = static_cast<uint32_t>(before + 1)};
}

Span Source::Line(uint32_t line) const {
  const std::vector<uint32_t>& starts = LineStarts();
  Span span{starts[line - 1],
            line < starts.size() ? starts[line] - 1 : static_cast<uint32_t>(text_.size())};
  if (span.end > span.begin && text_[span.end - 1] == '\r') --span.end;
  return span;
}

std::string Source::CommentAbove(uint32_t line) const {
  std::string comment;
  while (--line > 0) {
    std::string_view text = Text(Line(line));
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    if (!text.starts_with("/;")) break;
    comment.insert(0, std::string(text.substr(text.starts_with("/; ") ? 3 : 2)) + '\n');
  }
  return comment;
}

std::string Source::Place(Span span) const {
  const Position position = PositionOf(span.begin);
  return fmt::format("{}:{}:{}", name_, position.line, position.column);
}

std::string Source::Excerpt(Span span) const {
  const uint32_t number = PositionOf(span.begin).line;
  const Span line = Line(number);
  const uint32_t caret = std::min(span.begin, line.end);
  Span shown = line;
  if (line.end - line.begin > kExcerptWidth) {
    shown.begin = caret - std::min(caret - line.begin, kContextBefore);
    shown.end = std::min(line.end, shown.begin + kExcerptWidth);
    while (shown.begin < caret && utf8::IsContinuation(text_[shown.begin])) ++shown.begin;
    while (shown.end > caret && utf8::IsContinuation(text_[shown.end])) --shown.end;
  }
  const uint32_t end = std::clamp(span.end, caret, shown.end);
  const std::string before =
      (shown.begin > line.begin ? "..." : "") + Printable(Text({shown.begin, caret}));
  const std::string marked = Printable(Text({caret, end}));
  const std::string after = Printable(Text({end, shown.end})) + (shown.end < line.end ? "..." : "");
  const std::string label = fmt::format("{:>5}", number);
  return fmt::format("{} | {}{}{}\n{} | {}{}\n", label, before, marked, after,
                     std::string(label.size(), ' '),
                     std::string(utf8::CountCharacters(before), ' '),
                     std::string(std::max<size_t>(1, utf8::CountCharacters(marked)), '^'));
}

}  // namespace fw
