// A tool that follows one run through the probes in its code.

#pragma once

#include "cmd/flowwing/session.h"

namespace fw::cmd {

class Instrument {
 public:
  [[nodiscard]] virtual codegen::Probing probing() const = 0;
  // The program has compiled, and nothing of it has run. What the first of these sets up is also in
  // the processes that run parallel functions.
  virtual void AttachToAllProcesses(Session& /*session*/) {}
  virtual void AttachToMainProcess(Session& /*session*/) {}

 protected:
  ~Instrument() = default;
};

}  // namespace fw::cmd
