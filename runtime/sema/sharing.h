// Finds what a parallel function would do in vain to the variables around it, of which it has only
// copies. It follows the calls that name their function. A worker finds the rest when it runs.

#pragma once

#include <vector>

#include "runtime/base/diagnostics.h"
#include "runtime/sema/tree.h"

namespace fw::sema {

class Sharing {
 public:
  enum class Access : uint8_t { kUse, kChange, kAssignment };

  // Of a variable that `function` does not own.
  struct OuterAccess {
    const typed::Function* function;
    const typed::Variable* variable;
    Span span;
    Access access;
  };

  // `caller` may call `callee`, or makes it a value.
  void NoteCall(const typed::Function* caller, const typed::Function* callee) {
    calls_.emplace_back(caller, callee);
  }
  void NoteAccess(const OuterAccess& access) { accesses_.push_back(access); }

  // `call` is of a function of the `parallel` module.
  void Check(const typed::Call& call, Diagnostics& diagnostics);

 private:
  std::vector<std::pair<const typed::Function*, const typed::Function*>> calls_;
  size_t sorted_calls_ = 0;
  std::vector<OuterAccess> accesses_;
};

}  // namespace fw::sema
