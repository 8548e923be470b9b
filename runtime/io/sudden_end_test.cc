#include "runtime/io/sudden_end.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <new>
#include <thread>
#include <tuple>

#include "runtime/base/uninterrupted.h"
#include "runtime/io/lifetime.h"

namespace fw::io {
namespace {

struct Buffer final : PendingOutput {
  bool FlushAtExit() override { return true; }
  void Salvage() override {
    if (is_complete && gettid() == getpid()) std::ignore = write(STDERR_FILENO, "saved\n", 6);
  }

  std::atomic<bool> is_complete = false;
};

[[noreturn]] void RunOutOfMemoryBesideAWrite() {
  PrepareForSuddenEnds();
  Buffer buffer;
  {
    const Uninterrupted writing;
    std::thread([] { throw std::bad_alloc(); }).detach();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    buffer.is_complete = true;
  }
  while (true) pause();
}

TEST(SuddenEndDeathTest, AnotherThreadLeavesTheBuffersToTheMainOne) {
  EXPECT_EXIT(RunOutOfMemoryBesideAWrite(), ::testing::ExitedWithCode(1),
              "saved\nRuntime Error: Out of memory");
}

}  // namespace
}  // namespace fw::io
