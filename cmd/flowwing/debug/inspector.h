// Answers the requests that look into a stopped program. There is one for each stop.
//
// Invariant: every value that the client has a number for is kept alive.

#pragma once

#include <deque>
#include <map>

#include "cmd/flowwing/debug/evaluator.h"
#include "cmd/flowwing/debug/protocol.h"
#include "cmd/flowwing/debug/threads.h"

namespace fw::cmd::debug {

class Inspector final : gc::RootSource {
 public:
  Inspector(Session& session, Threads& threads, Evaluator& evaluator, Numbering numbering,
            ThreadId stopped);
  Inspector(const Inspector&) = delete;
  ~Inspector();

  const CallStack& StackOf(ThreadId thread);

  json::object StackTrace(const Arguments& arguments);
  json::object Scopes(const Arguments& arguments);
  json::object Variables(const Arguments& arguments);
  json::object SetVariable(const Arguments& arguments);
  json::object Evaluate(const Arguments& arguments);

 private:
  // What a client can open. Its number is one more than its index.
  struct Container {
    enum class Of : uint8_t { kLocals, kCaptures, kGlobals, kValue } of;
    const Frame* frame;
    Value value{&kNullType};
    std::string path;  // An expression for the value. Empty if there is none.
  };

  const Frame& FrameIn(const Arguments& arguments);
  [[nodiscard]] const Container& ContainerIn(const Arguments& arguments) const;
  size_t Add(Container container);
  std::vector<Part> VariablesOf(const Container& scope);
  std::vector<Part> PartsIn(const Container& container, size_t first, size_t count);
  std::vector<Value> Run(const std::string& text, const Frame& frame);
  json::object Describe(const Value& value, const Frame& frame, std::string path,
                        std::string_view text_key);

  void ReportRoots(gc::Tracer& tracer) override;

  Session& session_;
  Threads& threads_;
  Evaluator& evaluator_;
  Numbering numbering_;
  ThreadId stopped_;
  std::map<ThreadId, CallStack> stacks_;
  std::vector<const Frame*> frames_;  // Those that the client has numbers for, from 1.
  std::deque<Container> containers_;
  std::vector<Value> results_;  // Of the last evaluation.
};

}  // namespace fw::cmd::debug
