#include "gc/pause_log.h"

#include <gtest/gtest.h>

namespace fw::gc {
namespace {

using std::chrono::microseconds;

TEST(PauseLog, PercentilesAreAtMostAnEighthHigh) {
  PauseLog log;
  for (int length = 1; length <= 1000; ++length) log.Add(microseconds(length));
  for (const int percent : {1, 50, 90, 99}) {
    const PauseLog::Duration exact = microseconds(10 * percent);
    EXPECT_GE(log.Percentile(percent), exact);
    EXPECT_LE(log.Percentile(percent), exact + exact / 8);
  }
  EXPECT_EQ(log.Percentile(100), microseconds(1000));
}

TEST(PauseLog, CopesWithNoPausesAndWithAVeryLongOne) {
  PauseLog log;
  EXPECT_EQ(log.Percentile(50), microseconds(0));
  log.Add(std::chrono::hours(1));
  EXPECT_EQ(log.Percentile(50), std::chrono::hours(1));
}

}  // namespace
}  // namespace fw::gc
