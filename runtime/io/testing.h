// What this package's tests share.

#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <string>

#include "runtime/sched/testing.h"

namespace fw::io::testing {

using sched::testing::Go;

inline constexpr int64_t kMillisecond = 1'000'000;

// Runs `body` with tasks released, and expects every task to end.
inline void RunTasks(sched::testing::Body body) {
  const sched::Outcome outcome = sched::testing::RunMain([&] {
    sched::ReleaseTasks();
    body();
  });
  EXPECT_EQ(outcome, sched::Outcome::kFinished);
}

// A path where nothing is.
inline std::string ScratchPath(const std::string& name) {
  const std::string path = ::testing::TempDir() + "/" + name;
  std::filesystem::remove_all(path);
  return path;
}

inline long OpenDescriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

// Death tests then run in a new process, which has no loop yet.
inline void UseFreshProcesses() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

}  // namespace fw::io::testing
