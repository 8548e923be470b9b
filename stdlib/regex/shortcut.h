// Most searches are over within a few dozen bytes, which costs less than RE2's set-up. A
// shortcut tries to answer one by backtracking, and leaves it to RE2 if that takes long.
//
// Invariant: its answer is what RE2 would find, and its effort is bounded by a constant, so a
// search stays linear.

#pragma once

#include <re2/stringpiece.h>

#include <span>
#include <string_view>

#include "stdlib/regex/steps.h"

namespace fw::stdlib {

class Shortcut {
 public:
  explicit Shortcut(std::string_view pattern);

  // Looks for the first match from `start`, and fills in `groups` after kYes. After kUnsure,
  // `start` has moved past places where no match begins.
  Verdict Search(std::string_view text, size_t& start, std::span<re2::StringPiece> groups) const;

 private:
  RegexSteps program_;
  std::array<bool, 256> may_begin_{};
};

}  // namespace fw::stdlib
