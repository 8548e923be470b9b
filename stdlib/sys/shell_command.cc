#include "stdlib/sys/shell_command.h"

#include <algorithm>

#include "runtime/base/text_limit.h"
#include "stdlib/typed/holes.h"

namespace fw::stdlib {
namespace {

constexpr char kUnquoted = '(';

// Follows the quoting of a command's text, a piece at a time.
class Quoting {
 public:
  void Read(std::string_view piece) {
    hazard_ = {};
    while (!piece.empty() && lost_after_.empty()) piece.remove_prefix(Step(piece));
  }

  void NoteHole() { is_at_word_start_ = false; }

  // A quote, or kUnquoted.
  [[nodiscard]] char innermost() const { return open_.back(); }
  // Why no value can come next, or nothing.
  [[nodiscard]] std::string objection() const {
    return lost_after_.empty() ? std::string(hazard_)
                               : fmt::format("anywhere after {}", lost_after_);
  }

 private:
  // These give the number of bytes that they have read.
  size_t Step(std::string_view rest) {
    const bool was_at_word_start = std::exchange(is_at_word_start_, false);
    if (innermost() == '\'' || (innermost() == '"' && rest[0] == '"')) {
      if (rest[0] == innermost()) open_.pop_back();
      return 1;
    }
    if (rest == "\\" || rest == "$") hazard_ = rest == "$" ? "just after $" : "just after \\";
    if (rest[0] == '\\') return std::min<size_t>(2, rest.size());
    LoseTrackAt(rest, {"`", "$((", "$["});
    if (rest.starts_with("${")) return SkipExpansion(rest);
    if (rest.starts_with("$(")) {
      open_ += kUnquoted;
      is_at_word_start_ = true;
      return 2;
    }
    if (innermost() == '"') return 1;
    // A pattern's ')' would seem to close the parenthesis.
    if (was_at_word_start && open_.size() > 1 && rest.starts_with("case ")) lost_after_ = "case";
    return rest[0] == '#' && was_at_word_start ? SkipComment(rest) : StepUnquoted(rest);
  }

  size_t StepUnquoted(std::string_view rest) {
    LoseTrackAt(rest, {"<<", "((", "$'"});
    if (rest[0] == '\'' || rest[0] == '"' || rest[0] == kUnquoted) open_ += rest[0];
    if (rest[0] == ')' && open_.size() > 1) open_.pop_back();
    is_at_word_start_ = std::string_view(" \t\n;&|(").find(rest[0]) != rest.npos;
    return 1;
  }

  size_t SkipExpansion(std::string_view rest) {
    const size_t end = rest.find_first_of("}{'\"`\\(", 2);
    if (end != rest.npos && rest[end] == '}') return end + 1;
    lost_after_ = "${";
    return rest.size();
  }

  size_t SkipComment(std::string_view rest) {
    if (rest.find('\n') == rest.npos) hazard_ = "in a comment";
    return std::min(rest.find('\n'), rest.size());
  }

  // Each of these has rules of its own for quotes, or evaluates what a variable holds.
  void LoseTrackAt(std::string_view rest, std::initializer_list<std::string_view> openers) {
    for (const std::string_view opener : openers) {
      if (rest.starts_with(opener)) lost_after_ = opener;
    }
  }

  std::string open_{kUnquoted};
  std::string_view hazard_;
  std::string_view lost_after_;
  bool is_at_word_start_ = true;
};

class CommandWriter {
 public:
  void AddSource(std::string_view piece) {
    quoting_.Read(piece);
    command_ += piece;
  }

  Result<> AddHole(Dyn value) {
    if (const std::string objection = quoting_.objection(); !objection.empty()) {
      return Fail(
          "Cannot quote a value {} in a shell command.\n"
          "Assign it first, as in name={{value}}; and then use \"$name\".",
          objection);
    }
    quoting_.NoteHole();
    const AnyList* list = typed::AsList(value);
    if (list == nullptr) return AddWord(value);
    if (quoting_.innermost() != kUnquoted) {
      return Fail(
          "Cannot put a list inside quotes in a shell command.\n"
          "Leave out the quotes for a word from each item, or join the items.");
    }
    for (int32_t i = 0; i < list->length; ++i) {
      if (i > 0) command_ += ' ';
      if (Result<> added = AddWord(typed::ItemOf(list, i)); !added.ok()) return added;
    }
    return {};
  }

  [[nodiscard]] std::string Finish() const { return assignments_ + command_; }

 private:
  Result<> AddWord(Dyn value) {
    if (value.tag == Tag::kNull) return Fail("Cannot put null in a shell command.");
    if (typed::AsList(value) != nullptr)
      return Fail("Cannot put a list of lists in a shell command.");
    Result<Str> text = typed::TextOfHole(value);
    if (!text.ok()) return text.TakeFault();
    const std::string name = fmt::format("_fw{}", ++words_);
    assignments_ += name + "='";
    for (const char byte : text->view())
      byte == '\'' ? assignments_ += "'\\''" : assignments_ += byte;
    assignments_ += "'; ";
    CheckTextSize(assignments_.size());
    switch (quoting_.innermost()) {
      case '"': command_ += "${" + name + "}"; break;
      case '\'': command_ += "'\"${" + name + "}\"'"; break;
      default: command_ += "\"${" + name + "}\"";
    }
    return {};
  }

  Quoting quoting_;
  std::string assignments_;
  std::string command_;
  int64_t words_ = 0;
};

}  // namespace

Result<std::string> ShellCommand(Context& /*cx*/, List<Str>* pieces, List<Dyn>* values) {
  CommandWriter writer;
  for (int32_t i = 0; i < pieces->length; ++i) {
    writer.AddSource(pieces->items()[i].view());
    if (i >= values->length) continue;
    if (Result<> added = writer.AddHole(values->items()[i]); !added.ok()) return added.TakeFault();
  }
  return writer.Finish();
}

}  // namespace fw::stdlib
