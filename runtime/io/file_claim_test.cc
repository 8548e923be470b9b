#include "runtime/io/file_claim.h"

#include <atomic>
#include <vector>

#include "runtime/io/pool.h"
#include "runtime/io/testing.h"

namespace fw::io::testing {
namespace {

using enum FileClaim::Use;

class Claims : public ::testing::Test {
 protected:
  Claims() { std::filesystem::create_directory(folder_); }
  ~Claims() override { EXPECT_FALSE(FileClaim::AnyExist()); }

  // Notes "(" and `name` when it is granted, and ")" when it ends, a few yields later.
  sched::Task* Claim(const std::string& name, const std::string& path,
                     FileClaim::Use use = kWrite) {
    return Go([=, this] {
      const auto claim = FileClaim::OnPaths({folder_ + path}, use, FileClaim::Length::kLasting);
      if (!claim.ok()) return;
      story_ += "(" + name;
      for (int round = 0; round < 5; ++round) sched::Yield();
      story_ += ")";
    });
  }

  const std::string folder_ = ScratchPath("claims");
  std::string story_;
};

TEST_F(Claims, OnUnrelatedPathsAreHeldTogether) {
  RunTasks([&] { Claim("a", "/name"), Claim("b", "/name2"); });
  EXPECT_EQ(story_, "(a(b))");
}

TEST_F(Claims, OnADirectoryComeBetweenThoseBelowIt) {
  RunTasks([&] {
    Claim("a", "/d/a"), Claim("b", "/d/b"), Claim("d", "/d/", kRearrange), Claim("c", "/d/c");
  });
  EXPECT_EQ(story_, "(a(b))(d)(c)");
}

TEST_F(Claims, AreSharedByReadsThatNoWriteSeparates) {
  RunTasks([&] {
    Claim("a", "/f", kRead), Claim("b", "/f", kRead), Claim("w", "/f"), Claim("c", "/f", kRead);
  });
  EXPECT_EQ(story_, "(a(b))(w)(c)");
}

TEST_F(Claims, KeepTheirOrderAcrossManyCancelledOnes) {
  RunTasks([&] {
    Claim("first", "/f");
    std::vector<sched::Task*> between(2000);
    for (sched::Task*& task : between) task = Claim("cancelled", "/f");
    Claim("last", "/f");
    sched::Yield();
    for (sched::Task* task : between) sched::Cancel(task);
  });
  EXPECT_EQ(story_, "(first)(last)");
}

// Cancels a task while its work is before the commit point, or past it. Returns what the task was
// told, and whether the work passed.
std::pair<Status, bool> CancelWork(bool is_past) {
  std::atomic<bool> is_waiting = false;
  std::atomic<bool> has_passed = false;
  std::atomic<bool> is_over = false;
  Status status;
  const auto work = [&](CommitPoint& point) {
    if (is_past) has_passed = point.Pass();
    is_waiting = true;
    while (!point.is_cancelled()) usleep(100);
    if (!is_past) has_passed = point.Pass();
    is_over = true;
    return kOk;
  };
  RunTasks([&] {
    sched::Task* task = Go([&] { status = RunCommitting(work); });
    while (!is_waiting) sched::Sleep(kMillisecond);
    sched::Cancel(task);
    while (!is_over) sched::Sleep(kMillisecond);
  });
  return {status, has_passed};
}

TEST(CommitPoint, DecidesWhetherCancelledWorkTakesEffect) {
  EXPECT_EQ(CancelWork(false), std::pair(kCancelled, false));
  EXPECT_EQ(CancelWork(true), std::pair(kOk, true));
}

}  // namespace
}  // namespace fw::io::testing
