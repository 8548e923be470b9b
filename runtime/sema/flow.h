// Whether running a statement can get past it.
//
// Invariant: it says that nothing does only if that is certain.

#pragma once

#include <unordered_map>

#include "runtime/sema/tree.h"

namespace fw::sema {

class Flow {
 public:
  // It looks `calls_deep` into the functions that are called, for one that never returns.
  explicit Flow(int calls_deep = 0) : calls_deep_(calls_deep) {}

  bool GetsPast(const typed::Stmt* statement) { return ExitsOf(statement).at_end; }

 private:
  // The ways in which a statement can be left, besides `continue`.
  struct Exits {
    void Add(const Exits& other);

    bool at_end = false;
    bool by_break = false;
    bool by_return = false;
  };

  Exits ExitsOf(const typed::Stmt* statement);
  Exits Of(const typed::Block& block);
  Exits Of(const typed::If& choice);
  Exits Of(const typed::Switch& choice);
  Exits Of(const typed::Loop& loop);
  Exits Of(const typed::Count& loop) { return OfLoop(loop.body, /*is_endless=*/false); }
  Exits Of(const typed::Walk& loop) { return OfLoop(loop.body, /*is_endless=*/false); }
  Exits Of(const typed::Evaluate& statement);
  static Exits Of(const typed::Break& /*jump*/) { return {.by_break = true}; }
  static Exits Of(const typed::Continue& /*jump*/) { return {}; }
  static Exits Of(const typed::Return& /*jump*/) { return {.by_return = true}; }
  static Exits Of(const typed::Stmt& /*plain*/) { return {.at_end = true}; }
  Exits OfLoop(const typed::Stmt* body, bool is_endless);
  bool MayReturn(const typed::Function& function);

  int calls_deep_;
  std::unordered_map<const typed::Function*, bool> may_return_;
};

}  // namespace fw::sema
