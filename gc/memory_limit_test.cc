#include "gc/memory_limit.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace fw::gc {
namespace {

class MemoryLimit : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root_); }

  void Write(const std::string& name, const std::string& text) {
    const std::filesystem::path path = root_ + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }

  std::string root_ = testing::TempDir() + "memory_limit";
};

TEST_F(MemoryLimit, IsTheLeastOfAGroupAndItsParents) {
  Write("/proc/self/cgroup", "0::/pod/box\n");
  Write("/sys/fs/cgroup/pod/box/memory.max", "max\n");
  Write("/sys/fs/cgroup/pod/memory.max", "5000000\n");
  Write("/sys/fs/cgroup/memory.max", "9000000\n");
  EXPECT_EQ(AvailableMemory(root_), 5'000'000);
}

TEST_F(MemoryLimit, IsFoundAtTheRootWhenAContainerHidesItsGroup) {
  Write("/proc/self/cgroup", "5:pids:/other\n4:memory:/docker/abc\n0::/\n");
  Write("/sys/fs/cgroup/memory/memory.limit_in_bytes", "7000000\n");
  EXPECT_EQ(AvailableMemory(root_), 7'000'000);
}

TEST_F(MemoryLimit, IsTheMachinesMemoryWithNoGroups) {
  EXPECT_GT(AvailableMemory(root_), 9'000'000);
  EXPECT_LT(AvailableMemory(root_), SIZE_MAX);
}

}  // namespace
}  // namespace fw::gc
