#include <re2/re2.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <charconv>

#include "runtime/base/text_limit.h"
#include "runtime/base/utf8.h"
#include "runtime/object/heap.h"
#include "runtime/object/native.h"
#include "stdlib/Err/result.h"
#include "stdlib/regex/alternatives.h"
#include "stdlib/regex/shortcut.h"

namespace fw::stdlib {
namespace {

using std::string_view;

class Pattern : public RE2 {
 public:
  explicit Pattern(string_view pattern)
      : RE2(KeepAlternativesApart(pattern), RE2::Quiet),
        written_(pattern),
        shortcut_(ok() ? pattern : "") {}

  const std::string& written() const { return written_; }

  // -1 if no group has the name.
  int32_t NumberOf(string_view name) const {
    const auto found = NamedCapturingGroups().find(std::string(name));
    return found != NamedCapturingGroups().end() ? found->second : -1;
  }

  // The fewer `groups` are asked for, the faster it is.
  bool Find(string_view text, size_t start, std::span<re2::StringPiece> groups) const {
    const Verdict verdict = shortcut_.Search(text, start, groups);
    if (verdict != Verdict::kUnsure) return verdict == Verdict::kYes;
    return Match({text.data(), text.size()}, start, text.size(), RE2::UNANCHORED, groups.data(),
                 static_cast<int>(groups.size()));
  }

 private:
  std::string written_;  // The pattern, as the script gave it.
  Shortcut shortcut_;
};

struct Program : Handle<Pattern, "regex::_Program"> {
  [[nodiscard]] std::string Save() const { return (*this)->written(); }
  static std::unique_ptr<Pattern> Restore(string_view saved) {
    return std::make_unique<Pattern>(saved);
  }
};

struct Regex : Instance<"regex::Regex", "new regex::Regex(pattern)"> {
  bool is_blank() const { return program == nullptr; }
  const Pattern& pattern() const { return **program; }

  Traced<Program*> program;
};

struct Match : Instance<"regex::Match", "Regex.find"> {
  bool is_blank() const { return program == nullptr; }

  Traced<Str> text;
  int32_t start;
  int32_t end;
  Traced<List<Str>*> groups;
  Traced<Program*> program;
};

// Goes from match to match. An empty one that touches the last is skipped.
class Search {
 public:
  Search(const Pattern& regex, string_view text, int groups, size_t start = 0)
      : regex_(regex), text_(text), groups_(groups + 1), position_(start) {}

  bool Next() {
    while (position_ <= text_.size() &&
           regex_.Find(text_, position_, {groups_.data(), groups_.size()})) {
      const bool is_new = end() != last_end_;
      last_end_ = position_ = end();
      if (group(0).empty()) {
        position_ += end() < text_.size() ? utf8::Decode(text_.substr(end())).size : 1;
      }
      if (is_new) return true;
    }
    return false;
  }

  size_t start() const { return groups_[0].data() - text_.data(); }
  size_t end() const { return start() + groups_[0].size(); }
  string_view group(size_t number) const {
    return {groups_[number].data(), groups_[number].size()};
  }

 private:
  const Pattern& regex_;
  string_view text_;
  boost::container::small_vector<re2::StringPiece, 10> groups_;
  size_t position_;
  size_t last_end_ = string_view::npos;
};

std::tuple<Program*, ErrResult*> Compile(Context& cx, string_view pattern) {
  constexpr size_t kUsualFootprint = size_t{16} << 10;
  auto regex = std::make_unique<Pattern>(pattern);
  if (!regex->ok()) {
    return {nullptr, ErrResult::Invalid(cx, "Invalid regular expression: " + Excerpt(pattern),
                                        RE2(regex->written(), RE2::Quiet).error())};
  }
  heap::AddPressure(kUsualFootprint + 64 * static_cast<size_t>(regex->ProgramSize()));
  return {NewHandle<Program>(cx, std::move(regex)), ErrResult::Ok(cx)};
}

std::string Escape(string_view text) { return RE2::QuoteMeta({text.data(), text.size()}); }

bool Matches(Regex& self, string_view text) { return self.pattern().Find(text, 0, {}); }

Match* NewMatch(Context& cx, const Regex& self, const Search& search) {
  const int last = self.pattern().NumberOfCapturingGroups();
  List<Str>* groups = NewList<Str>(cx, last + 1);
  for (int i = 0; i <= last; ++i) groups->Push(Str::From(search.group(i)));
  auto* match = NewInstance<Match>(cx);
  match->text.Initialize(groups->items()[0]);
  match->start = static_cast<int32_t>(search.start());
  match->end = static_cast<int32_t>(search.end());
  match->groups.Initialize(groups);
  match->program.Initialize(self.program);
  return match;
}

Match* Find(Context& cx, Regex& self, string_view text, int32_t start) {
  const Pattern& regex = self.pattern();
  Search search(regex, text, regex.NumberOfCapturingGroups(), std::max(start, 0));
  return search.Next() ? NewMatch(cx, self, search) : nullptr;
}

List<Match*>* FindAll(Context& cx, Regex& self, string_view text) {
  const Pattern& regex = self.pattern();
  List<Match*>* matches = NewList<Match*>(cx);
  Search search(regex, text, regex.NumberOfCapturingGroups());
  while (search.Next()) matches->Push(NewMatch(cx, self, search));
  return matches;
}

List<Str>* Split(Context& cx, Regex& self, string_view text) {
  List<Str>* pieces = NewList<Str>(cx);
  size_t done = 0;
  for (Search search(self.pattern(), text, 0); search.Next();) {
    if (search.end() == 0 || search.start() == text.size()) continue;  // Empty, and at an end.
    pieces->Push(Str::From(text.substr(done, search.start() - done)));
    done = search.end();
  }
  pieces->Push(Str::From(text.substr(done)));
  return pieces;
}

// `name` may be a number.
Result<int32_t> GroupNumber(const Pattern& regex, string_view name) {
  int32_t number = -1;
  if (std::from_chars(name.begin(), name.end(), number).ptr != name.end())
    number = regex.NumberOf(name);
  if (number >= 0 && number <= regex.NumberOfCapturingGroups()) return number;
  return Fail("The regular expression {} has no group {}.", Excerpt(regex.written()),
              Excerpt(name));
}

Result<int32_t> GroupOfMatch(Match& self, string_view name) {
  return GroupNumber(**self.program, name);
}

// A replacement is a run of these.
struct Piece {
  string_view literal;
  int32_t group = -1;  // Follows the literal.
};
using Pieces = boost::container::small_vector<Piece, 8>;

// `$1` and `${name}` stand for groups, `$$` for a dollar, and any other dollar for itself.
Result<Pieces> ParseReplacement(const Pattern& regex, string_view text) {
  Pieces pieces;
  for (size_t at; (at = text.find('$')) != string_view::npos && at + 1 < text.size();) {
    const char next = text[at + 1];
    const size_t close = next == '{' ? text.find('}', at) : string_view::npos;
    if (close == string_view::npos && (next < '0' || next > '9')) {
      pieces.push_back({text.substr(0, at + 1)});
      text.remove_prefix(next == '$' ? at + 2 : at + 1);
      continue;
    }
    Result<int32_t> group = GroupNumber(
        regex, next == '{' ? text.substr(at + 2, close - at - 2) : text.substr(at + 1, 1));
    if (!group.ok()) return group.TakeFault();
    pieces.push_back({text.substr(0, at), *group});
    text.remove_prefix(next == '{' ? close + 1 : at + 2);
  }
  pieces.push_back({text});
  return pieces;
}

Result<Str> Replace(Regex& self, string_view text, string_view replacement) {
  Result<Pieces> pieces = ParseReplacement(self.pattern(), replacement);
  if (!pieces.ok()) return pieces.TakeFault();
  const int groups = std::max(std::ranges::max(*pieces, {}, &Piece::group).group, 0);
  std::string changed;
  size_t done = 0;
  for (Search search(self.pattern(), text, groups); search.Next(); done = search.end()) {
    changed += text.substr(done, search.start() - done);
    for (const Piece& piece : *pieces) {
      changed += piece.literal;
      if (piece.group >= 0) changed += search.group(piece.group);
      CheckTextSize(changed.size());
    }
  }
  return Str::From(changed += text.substr(done));
}

}  // namespace

void DefineRegex(Module& m) {
  m.Def<Escape>("escape", {"s"});
  m.Def<Compile>("_compile", {"pattern"});
  m.Class<Program>();
  m.Class<Regex>({{"_program", &Regex::program}});
  m.Method<Matches>("matches", {"s"});
  m.Method<Find>("find", {"s", "start = 0"});
  m.Method<FindAll>("findAll", {"s"});
  m.Method<Split>("split", {"s"});
  m.Method<Replace>("replace", {"s", "replacement"});
  m.Class<Match>({{"text", &Match::text},
                  {"start", &Match::start},
                  {"end", &Match::end},
                  {"groups", &Match::groups},
                  {"_program", &Match::program}});
  m.Method<GroupOfMatch>("_groupNumber", {"name"});
}

}  // namespace fw::stdlib
