#include "runtime/sched/exploration.h"

#include <cstdlib>
#include <random>
#include <vector>

#include "runtime/sched/task.h"

namespace fw::sched {
namespace {

std::mt19937_64& Dice() {
  static std::mt19937_64
      generator;  // NOLINT(cert-msc32-c,cert-msc51-cpp): it is seeded before use.
  return generator;
}

}  // namespace

constinit bool is_exploring = false;

void ExploreIfAsked() {
  const char* seed = std::getenv("FW_SCHEDULE_SEED");
  is_exploring = seed != nullptr;
  if (is_exploring) Dice().seed(std::strtoull(seed, nullptr, 10));
}

size_t Roll(size_t sides) { return Dice()() % sides; }

void Scatter(TaskQueue& queue, size_t first, size_t count) {
  std::vector<Task*> order;
  std::vector<Task*> moving;
  for (size_t i = 0; !queue.empty(); ++i)
    (i >= first && i < first + count ? moving : order).push_back(queue.Pop());
  for (Task* task : moving) {
    const auto place = static_cast<ptrdiff_t>(first + Roll(order.size() - first + 1));
    order.insert(order.begin() + place, task);
  }
  for (Task* task : order) queue.Push(task);
}

}  // namespace fw::sched
