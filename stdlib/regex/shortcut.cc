#include "stdlib/regex/shortcut.h"

#include <algorithm>
#include <utility>

namespace fw::stdlib {
namespace {

using Kind = RegexStep::Kind;

// In bytes looked at. It also bounds the depth of recursion.
constexpr ptrdiff_t kStepBudget = 1024;
constexpr ptrdiff_t kCostOfABranch = 8;

class Attempt {
 public:
  Attempt(const RegexSteps& program, std::string_view text, size_t groups)
      : classes_(program.classes.data()), text_(text), wanted_edges_(2 * groups) {
    std::fill_n(edges.begin(), wanted_edges_, nullptr);
  }

  Verdict Follow(const RegexStep* step, const char* at) {
    if ((budget -= kCostOfABranch) < 0) return Verdict::kUnsure;
    for (;; ++step) {
      // Plain branches are predicted better than the jump that a switch makes.
      for (; step->kind == Kind::kByte; ++step) {
        if (at == text_.end() || *at++ != step->operand) return Verdict::kNo;
      }
      if (step->kind <= Kind::kLazyRun) {
        const Verdict verdict = Run(step, at);
        if (verdict != Verdict::kNo || at == nullptr) return verdict;
        continue;
      }
      switch (step->kind) {
        case Kind::kMark:
          if (step->operand < wanted_edges_) return Mark(step, at);
          break;
        case Kind::kFork:
          if (const Verdict verdict = Follow(step + 1, at); verdict != Verdict::kNo) return verdict;
          [[fallthrough]];
        case Kind::kJump: step += step->operand - 1; break;
        case Kind::kAtStart:
          if (at != text_.begin()) return Verdict::kNo;
          break;
        case Kind::kAtEnd:
          if (at != text_.end()) return Verdict::kNo;
          break;
        case Kind::kAtWordEdge:
          if ((at != text_.begin() && IsWordByte(at[-1])) == (at != text_.end() && IsWordByte(*at)))
            return Verdict::kNo;
          break;
        default: edges[1] = at; return Verdict::kYes;
      }
    }
  }

  std::array<const char*, size_t{2} * (RegexSteps::kMostGroups + 1)> edges;
  ptrdiff_t budget = kStepBudget;

 private:
  // Tries each length but the last. After kNo, `at` is where that ends, or null if it has none.
  [[gnu::always_inline]] Verdict Run(const RegexStep* step, const char*& at) {
    const ByteClass& members = classes_[step->operand];
    const auto verdict_on = [&](ptrdiff_t index) {
      return members[static_cast<uint8_t>(at[index])];
    };
    const ptrdiff_t most = std::min<ptrdiff_t>(step->most, text_.end() - at);
    const ptrdiff_t limit = std::min(most, budget);
    ptrdiff_t count = 0;
    while (count < limit && verdict_on(count) == Verdict::kYes) ++count;
    if (count < most && verdict_on(count) != Verdict::kNo) return Verdict::kUnsure;
    budget -= count;
    if (count < step->least) {
      at = nullptr;
      return Verdict::kNo;
    }
    if (step->takes_all) {
      at += count;
      return Verdict::kNo;
    }
    const bool is_lazy = step->kind == Kind::kLazyRun;
    const ptrdiff_t last = is_lazy ? count : step->least;
    for (ptrdiff_t length = is_lazy ? step->least : count; length != last;
         length += is_lazy ? 1 : -1) {
      if (const Verdict verdict = Follow(step + 1, at + length); verdict != Verdict::kNo)
        return verdict;
    }
    at += last;
    return Verdict::kNo;
  }

  Verdict Mark(const RegexStep* step, const char* at) {
    const Verdict verdict = Follow(step + 1, at);
    if (verdict == Verdict::kYes) edges[step->operand] = at;
    return verdict;
  }

  const ByteClass* classes_;
  std::string_view text_;
  ptrdiff_t wanted_edges_;
};

}  // namespace

Shortcut::Shortcut(std::string_view pattern) : program_(RegexSteps::Of(pattern)) {
  std::vector<bool> is_early(program_.steps.size() + 1);  // Reached before any byte is taken.
  is_early[0] = true;
  for (size_t index = 0; index < program_.steps.size(); ++index) {
    if (!is_early[index]) continue;
    const RegexStep& step = program_.steps[index];
    const bool is_run = step.kind == Kind::kRun || step.kind == Kind::kLazyRun;
    for (size_t byte = 0; is_run && byte < may_begin_.size(); ++byte) {
      may_begin_[byte] |= program_.classes[step.operand][byte] != Verdict::kNo;
    }
    if (step.kind == Kind::kByte) may_begin_[step.operand] = true;
    if (step.kind == Kind::kDone) may_begin_.fill(true);
    if (step.kind == Kind::kFork || step.kind == Kind::kJump) is_early[index + step.operand] = true;
    if (is_run ? step.least == 0 : step.kind != Kind::kByte && step.kind != Kind::kJump) {
      is_early[index + 1] = true;
    }
  }
}

Verdict Shortcut::Search(std::string_view text, size_t& start,
                         std::span<re2::StringPiece> groups) const {
  if (program_.steps.empty() || text.empty()) return Verdict::kUnsure;
  const RegexStep* first = program_.steps.data();
  const size_t last_start = first->kind == Kind::kAtStart ? 0 : text.size();
  Attempt attempt(program_, text, groups.size());
  for (; start <= last_start; ++start) {
    const size_t limit = std::min(last_start, start + std::max<ptrdiff_t>(attempt.budget, 0));
    size_t begin = start;
    while (begin < limit && !may_begin_[static_cast<uint8_t>(text[begin])]) ++begin;
    attempt.budget -= static_cast<ptrdiff_t>(begin - std::exchange(start, begin));
    const Verdict verdict = attempt.Follow(first, text.data() + start);
    if (verdict == Verdict::kNo) continue;
    attempt.edges[0] = text.data() + start;
    for (size_t group = 0; verdict == Verdict::kYes && group < groups.size(); ++group) {
      const char* from = attempt.edges[2 * group];
      groups[group] = {from, static_cast<size_t>(attempt.edges[2 * group + 1] - from)};
    }
    return verdict;
  }
  return Verdict::kNo;
}

}  // namespace fw::stdlib
