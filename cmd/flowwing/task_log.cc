#include "cmd/flowwing/task_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <vector>

namespace fw::cmd {

std::string_view Describe(sched::Pause why) {
  switch (why) {
    case sched::Pause::kYield: return "yields";
    case sched::Pause::kSleep: return "sleeps";
    case sched::Pause::kTask: return "waits for a task";
    case sched::Pause::kIo: return "waits for I/O";
    case sched::Pause::kEnd: return "ends";
  }
}

std::string TaskLog::List() const {
  constexpr size_t kMaxListed = 50;
  std::vector<const Record*> others;
  for (const auto& [task, record] : records_) {
    if (task != sched::Current()) others.push_back(&record);
  }
  std::ranges::sort(others, {}, &Record::number);
  std::string text = others.empty() ? "No tasks.\n" : "";
  for (const Record* each : std::span(others).first(std::min(others.size(), kMaxListed))) {
    text += fmt::format("task {}", each->number);
    if (!each->name.empty()) text += fmt::format(", {} ({}),", each->name, each->place);
    text += fmt::format(" {}",
                        each->state == sched::Pause::kYield ? "is ready" : Describe(each->state));
    if (each->deadline != sched::kNever) {
      text +=
          fmt::format(" for {:.1f} s more", std::max(0.0, (each->deadline - sched::Now()) / 1e9));
    }
    text += "\n";
  }
  if (others.size() > kMaxListed) text += fmt::format("and {} more\n", others.size() - kMaxListed);
  return text;
}

void TaskLog::OnSpawn(const sched::Task* task) {
  records_[task] = {.number = spawned_, .name = spawned_ == 0 ? "<top level>" : ""};
  ++spawned_;
}

void TaskLog::OnEnter(std::string_view name, std::string_view place) {
  Record& record = RecordOf(sched::Current());
  if (!record.name.empty()) return;
  record.name = name;
  record.place = place;
}

void TaskLog::OnPause(const sched::Task* task, sched::Pause why, int64_t deadline) {
  RecordOf(task).state = why;
  RecordOf(task).deadline = deadline;
  if (why == sched::Pause::kEnd) records_.erase(task);
}

void TaskLog::OnWake(const sched::Task* task, bool /*by_deadline*/) {
  TaskLog::OnPause(task, sched::Pause::kYield, sched::kNever);
}

}  // namespace fw::cmd
