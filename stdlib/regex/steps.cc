#include "stdlib/regex/steps.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace fw::stdlib {
namespace {

using std::string_view;
using Kind = RegexStep::Kind;

constexpr int kAscii = 128;

// `ranges` holds the first and the last byte of each.
ByteClass ClassOf(string_view ranges) {
  ByteClass members{};
  for (; !ranges.empty(); ranges.remove_prefix(2)) {
    std::fill(&members[ranges[0]], &members[ranges[1]] + 1, Verdict::kYes);
  }
  return members;
}

ByteClass Negated(ByteClass members) {
  for (int byte = 0; byte < kAscii; ++byte) {
    members[byte] = members[byte] == Verdict::kNo ? Verdict::kYes : Verdict::kNo;
  }
  std::fill(members.begin() + kAscii, members.end(), Verdict::kUnsure);
  return members;
}

class Translator {
 public:
  explicit Translator(string_view pattern) : rest_(pattern) {}

  RegexSteps Translate() {
    Alternatives();
    Add({Kind::kDone});
    for (RegexStep& step : made_.steps) step.takes_all = step.kind == Kind::kRun && TakesAll(&step);
    return is_known_ ? std::move(made_) : RegexSteps();
  }

 private:
  bool TakesAll(const RegexStep* run) const {
    const RegexStep* next = run + 1;
    while (next->kind == Kind::kMark) ++next;
    return run->least == run->most || next->kind == Kind::kDone || next->kind == Kind::kAtEnd ||
           (next->kind == Kind::kByte &&
            made_.classes[run->operand][next->operand] == Verdict::kNo);
  }

  bool Take(string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  bool NextIsIn(string_view bytes) const {
    return !rest_.empty() && bytes.find(rest_[0]) != string_view::npos;
  }

  void GiveUp() {
    is_known_ = false;
    rest_ = {};
  }

  int32_t here() const { return static_cast<int32_t>(made_.steps.size()); }
  void Add(RegexStep step) { made_.steps.push_back(step); }
  void MakeOptional(int32_t first) {
    made_.steps.insert(made_.steps.begin() + first, {Kind::kFork, here() + 1 - first});
  }

  void Alternatives() {
    const int32_t first = here();
    while (!rest_.empty() && !NextIsIn("|)")) Term();
    if (!Take("|")) return;
    Add({Kind::kJump});
    MakeOptional(first);
    const int32_t jump = here() - 1;
    Alternatives();
    made_.steps[jump].operand = here() - jump;
  }

  // A repetition that this does not expect is left to begin the next term.
  void Term() {
    if (NextIsIn("*+?{")) return GiveUp();
    if (Take("^")) return Add({Kind::kAtStart});
    if (Take("$")) return Add({Kind::kAtEnd});
    if (Take("\\b")) return Add({Kind::kAtWordEdge});
    if (Take("(")) return Group();
    if (Take(".")) return Run(Negated(ClassOf("\n\n")));
    if (Take("[")) return Run(Bracketed());
    if (StartsShorthand()) return Run(Shorthand());
    const char byte = Literal();
    NextIsIn("*+?{") ? Run(ClassOf(string_view(std::array{byte, byte}.data(), 2)))
                     : Add({Kind::kByte, byte});
  }

  void Group() {
    const int32_t first = here();
    const int32_t number = Take("?:") ? 0 : ++groups_;
    if (number > RegexSteps::kMostGroups) return GiveUp();
    if (number > 0 && Take("?P<")) rest_.remove_prefix(rest_.find('>') + 1);
    if (number > 0) Add({Kind::kMark, 2 * number});
    Alternatives();
    if (number > 0) Add({Kind::kMark, 2 * number + 1});
    if (Take(")") && Take("?")) MakeOptional(first);
  }

  void Run(const ByteClass& members) {
    RegexStep run{Kind::kRun, static_cast<int32_t>(made_.classes.size())};
    made_.classes.push_back(members);
    if (NextIsIn("*?")) run.least = 0;
    if (NextIsIn("*+")) run.most = INT32_MAX;
    if (Take("{")) {
      run.least = run.most = Count();
      if (Take(",")) run.most = NextIsIn("}") ? INT32_MAX : Count();
      if (!NextIsIn("}")) return GiveUp();
    } else if (!NextIsIn("*+?")) {
      return Add(run);
    }
    rest_.remove_prefix(1);
    if (Take("?")) run.kind = Kind::kLazyRun;
    Add(run);
  }

  // RE2 takes braces around anything but a plain number for literal text.
  int32_t Count() {
    uint16_t count = 0;
    if (Take("0")) return count;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), count);
    rest_ = {end, rest_.end()};
    if (error != std::errc()) GiveUp();
    return count;
  }

  ByteClass Bracketed() {
    const bool is_negated = Take("^");
    ByteClass members{};
    do {
      if (rest_.starts_with("[:")) GiveUp();
      const ByteClass part = StartsShorthand() ? Shorthand() : Range();
      std::ranges::transform(members, part, members.begin(), std::ranges::max);
    } while (is_known_ && !Take("]"));
    return is_negated ? Negated(members) : members;
  }

  ByteClass Range() {
    const char first = Literal();
    const char range[] = {first, !rest_.starts_with("-]") && Take("-") ? Literal() : first};
    return is_known_ ? ClassOf({range, 2}) : ByteClass();
  }

  bool StartsShorthand() const {
    return rest_.starts_with('\\') && rest_.find_first_of("dDsSwW") == 1;
  }

  ByteClass Shorthand() {
    const char name = rest_[1];
    rest_.remove_prefix(2);
    const char lower = static_cast<char>(name | ' ');
    const ByteClass members = ClassOf(lower == 'd'   ? "09"
                                      : lower == 's' ? "\t\n\f\r  "
                                                     : "09AZ__az");
    return name == lower ? members : Negated(members);
  }

  char Literal() {
    if (Take("\\t")) return '\t';
    if (Take("\\n")) return '\n';
    if (Take("\\r")) return '\r';
    const bool is_escaped = Take("\\");
    if (rest_.empty() || static_cast<uint8_t>(rest_[0]) >= kAscii ||
        (is_escaped && IsWordByte(rest_[0]))) {
      GiveUp();
      return 0;
    }
    return std::exchange(rest_, rest_.substr(1))[0];
  }

  string_view rest_;
  RegexSteps made_;
  int32_t groups_ = 0;
  bool is_known_ = true;
};

}  // namespace

RegexSteps RegexSteps::Of(string_view pattern) {
  constexpr size_t kLongestPattern = 200;
  return pattern.size() <= kLongestPattern ? Translator(pattern).Translate() : RegexSteps();
}

}  // namespace fw::stdlib
