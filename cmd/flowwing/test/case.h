// What counts as a test, and what counts as passing it.

#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace fw::cmd::test {

// A golden script, or one `test_*` function of a script.
struct Case {
  [[nodiscard]] std::string Name() const;
  [[nodiscard]] std::filesystem::path Beside(const char* extension) const;

  std::filesystem::path script;
  std::string function;  // Empty for a golden script.
  std::string code;
  std::optional<std::string> expected_error;
  std::optional<int> expected_status;
  std::vector<std::pair<std::string, std::string>> environment;
  bool compares_output = false;
};

// With `is_golden`, a script that has no test functions is a test even before it has a .expect.
std::vector<Case> CasesIn(const std::filesystem::path& script, bool is_golden);

// How a case's process ended, and what it wrote.
struct Ending {
  int status = 0;
  int signal = 0;
  bool timed_out = false;
  bool has_finished = false;  // It ran to the end of its tasks, and did not call exit.
  std::string failed_check;   // The first one's message, whether or not its error was caught.
  std::string output;
  std::string errors;
  std::chrono::duration<double> time{};
  std::filesystem::path folder;  // Of the files that it left. It is about to be removed.
};

struct Failure {
  std::string reason;  // One line.
  std::string detail;
};

// With `update`, output that differs is written to the .expect file, and is no failure.
std::optional<Failure> Judge(const Case& test, const Ending& ending, bool update);

}  // namespace fw::cmd::test
