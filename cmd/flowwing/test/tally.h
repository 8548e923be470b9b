// How often each statement and function of one test's process ran.
//
// Invariant: the counts are in a mapped file, so they survive any end of the process, and the
// processes that run its parallel functions add to them too.

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cmd/flowwing/run/instrument.h"
#include "runtime/vm/interpreter.h"

namespace fw::cmd::test {

// Of one site.
struct Count {
  uint64_t times;
  uint32_t file;  // An index into the tally's files.
  uint32_t offset;
  uint32_t line;
  bool is_entry;  // Of a function.
};

struct Tally {
  // What a Counter left in `folder`. It is empty if the script did not compile.
  static Tally Read(const std::filesystem::path& folder);

  std::vector<std::string> files;
  std::vector<Count> counts;
};

class Counter final : public Instrument, vm::Watcher {
 public:
  explicit Counter(std::filesystem::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] codegen::Probing probing() const override { return codegen::Probing::kCoverage; }
  void AttachToAllProcesses(Session& session) override;

 private:
  Result<> OnProbe(Slot* frame, const bytecode::Instruction& probe) override;

  std::filesystem::path folder_;
  Count* counts_ = nullptr;  // By the sites' numbers.
  bool is_shared_ = false;   // Only then is an atomic addition worth its time.
};

}  // namespace fw::cmd::test
