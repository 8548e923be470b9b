// Checks, compiles and runs code in the scope of a stopped frame.
//
// Invariant: the code neither waits nor runs for long, so the program stays as it was stopped but
// for what the code itself changes.

#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <tuple>

#include "cmd/flowwing/debug/frame.h"
#include "cmd/flowwing/session.h"

namespace fw::cmd::debug {

class Evaluator {
 public:
  enum class Wanted : bool { kValues, kTruth };

  struct Code {
    Function* function;
    std::vector<const codegen::Local*> locals;  // Its parameters.
    std::vector<size_t> assigned;               // Those whose new values follow its own results.
  };

  explicit Evaluator(Session& session) : session_(session) {}

  // These throw Refusal with the errors. Nothing keeps the values alive.
  const Code& Compile(const std::string& text, const codegen::Site& site, Wanted wanted);
  std::vector<Value> Run(const Code& code, const Frame& frame);

  [[nodiscard]] bool is_running() const { return deadline_.has_value(); }
  // For each probe while it is.
  [[nodiscard]] Result<> Supervise() const;

 private:
  std::vector<Slot> Call(Function& function, std::span<const Slot> arguments);

  Session& session_;
  std::map<std::tuple<const codegen::Site*, Wanted, std::string>, Code> compiled_;
  std::vector<Function*> unready_modules_;  // Compiled code needs them, and they have not yet run.
  std::optional<std::chrono::steady_clock::time_point> deadline_;
};

}  // namespace fw::cmd::debug
