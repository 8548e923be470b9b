// Runs C++ lambdas as tasks, for tests that have no VM.

#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "runtime/sched/scheduler.h"

namespace fw::sched::testing {

using Body = std::function<void()>;

inline void RunBody() {
  const std::unique_ptr<Body> body(reinterpret_cast<Body*>(stack.origin[0]));
  (*body)();
}

inline Word ToWord(Body body) { return reinterpret_cast<Word>(new Body(std::move(body))); }

// A body may refer to the test's locals, but not to another task's.
inline Task* Go(Body body) { return Spawn(RunBody, {{ToWord(std::move(body))}}); }
inline Outcome RunMain(Body body) { return Run(RunBody, {{ToWord(std::move(body))}}); }

}  // namespace fw::sched::testing
