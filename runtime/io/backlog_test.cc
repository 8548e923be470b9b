#include "runtime/io/backlog.h"

#include <gtest/gtest.h>

#include <random>

namespace fw::io {
namespace {

TEST(Share, GivesOneCopyOfEqualBlocksWhileItLives) {
  std::string block(100'000, 'x');
  SharedBytes first = Share(block);
  EXPECT_EQ(Share(block), first);
  block[50'000] = 'y';
  EXPECT_EQ(*Share(block), block);
  block = *first;
  const std::weak_ptr<const std::string> watched = first;
  first.reset();
  EXPECT_TRUE(watched.expired());
  EXPECT_EQ(*Share(block), block);
}

TEST(Backlog, KeepsTheOrderOfLargeAndSmallWrites) {
  std::mt19937 random(1);
  Backlog backlog;
  std::string model;
  for (int step = 0; step < 2000; ++step) {
    const size_t size = random() % 2 == 0 ? random() % 10 : random() % 50'000;
    if (model.empty() || random() % 3 == 0) {
      std::string bytes(size, static_cast<char>(step));
      bytes += std::to_string(step);
      const size_t sent = random() % (bytes.size() + 1);
      backlog.Append(bytes, sent);
      model += bytes.substr(sent);
    } else {
      const std::string_view taken = backlog.Take(size + 1);
      ASSERT_TRUE(!taken.empty() && taken.size() <= size + 1 && model.starts_with(taken));
      model.erase(0, taken.size());
    }
    ASSERT_EQ(backlog.size(), model.size());
  }
}

}  // namespace
}  // namespace fw::io
