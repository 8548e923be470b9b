// Which lines and functions a run of tests reached.
//
// Invariant: what could be reached is taken from a file's text, so code that no test even compiled
// counts as not covered.

#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "cmd/flowwing/test/tally.h"

namespace fw::cmd::test {

class Coverage {
 public:
  // The `scripts` count even if no test brings them.
  explicit Coverage(std::span<const std::filesystem::path> scripts);

  void Add(const Tally& tally);

  [[nodiscard]] std::string AsLcov() const;
  [[nodiscard]] std::string Summary() const;

 private:
  struct Function {
    std::string name;  // No other in its file has it.
    uint32_t line;
    uint64_t times = 0;
  };

  struct File {
    // A line ran as often as the statement on it that ran most.
    [[nodiscard]] std::map<uint32_t, uint64_t> TimesByLine() const;

    std::map<uint32_t, std::map<uint32_t, uint64_t>> statements;  // By line, then by offset.
    std::map<uint32_t, Function> functions;                       // By offset.
  };

  File& FileAt(const std::filesystem::path& path);

  std::map<std::filesystem::path, File> files_;  // One with no statements is not reported.
};

}  // namespace fw::cmd::test
