// A program that grows an entry at a time, as at a prompt. Each entry is a file that sees what the
// kept ones declared, and may declare those names again. A function or variable of the same type
// then takes the old one's place in all earlier code.
//
// Invariant: a sound file that an entry brings runs exactly once, with the next entry that does.

#pragma once

#include "runtime/frontend/analyzer.h"

namespace fw::frontend {

class Entries {
 public:
  explicit Entries(Analyzer& analyzer)
      : analyzer_(analyzer), kept_{sema::Scope(analyzer.checker().builtins())} {}

  // If it `echoes`, its expression statements print their values.
  typed::Program Analyze(Source source, bool echoes, Diagnostics& diagnostics);
  // Once that has run: keeps its names, but for those whose declaration has not.
  void Keep(const std::function<bool(typed::Id)>& has_run);

  // The type of the expression that `source` ends in, or empty if there is none. Nothing is kept.
  std::string TypeOf(Source source, Diagnostics& diagnostics);

  Surroundings* kept() { return &kept_; }

 private:
  const syntax::Expr* Echo(sema::Unit& entry);

  Analyzer& analyzer_;
  Surroundings kept_;
  sema::Unit* last_ = nullptr;
};

}  // namespace fw::frontend
