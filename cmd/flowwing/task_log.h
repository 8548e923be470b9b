// The tasks that are alive, and what each is doing.

#pragma once

#include <string>
#include <unordered_map>

#include "runtime/sched/observer.h"

namespace fw::cmd {

// Observes the scheduler for as long as it lives.
class TaskLog : public sched::Observer {
 public:
  struct Record {
    uint64_t number;   // The main task is 0.
    std::string name;  // Of the first of the script's functions that it ran, if it has run one.
    std::string place;
    sched::Pause state = sched::Pause::kYield;
    int64_t deadline = sched::kNever;
  };

  TaskLog() { sched::observer = this; }
  TaskLog(const TaskLog&) = delete;
  virtual ~TaskLog() { sched::observer = nullptr; }

  // A line for each but the running one.
  [[nodiscard]] std::string List() const;

  void OnSpawn(const sched::Task* task) override;
  void OnEnter(std::string_view name, std::string_view place) override;
  void OnPause(const sched::Task* task, sched::Pause why, int64_t deadline) override;
  void OnWake(const sched::Task* task, bool by_deadline) override;

 protected:
  Record& RecordOf(const sched::Task* task) { return records_.at(task); }

 private:
  std::unordered_map<const sched::Task*, Record> records_;
  uint64_t spawned_ = 0;
};

// What a task that has paused for this reason does.
std::string_view Describe(sched::Pause why);

}  // namespace fw::cmd
