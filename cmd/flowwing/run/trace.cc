#include "cmd/flowwing/run/trace.h"

#include <fmt/core.h>

#include <boost/json/serialize.hpp>
#include <map>

#include "cmd/flowwing/escaping.h"
#include "cmd/flowwing/run/recording.h"
#include "cmd/flowwing/task_log.h"

namespace fw::cmd {
namespace {

// A row of the timeline. Viewers call a group of rows a process, and a row a thread.
struct Track {
  enum Group : uint8_t { kLoop = 1, kTasks, kPool } group;
  uint64_t row;
};
constexpr Track kScheduler{Track::kLoop, 1};
constexpr Track kCollector{Track::kLoop, 2};

struct Moment {
  Track track;
  int64_t time;
};

std::string Quoted(std::string_view text) {
  return boost::json::serialize(boost::json::string_view(WellFormed(text)));
}
double Milliseconds(int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; }
int64_t RealTime() { return sched::kSystemClock.now(); }

class Trace final : public TaskLog, public Recording {
 public:
  explicit Trace(const std::string& path) : Recording(path) {
    Write("[");
    Name("process_name", kScheduler, "event loop");
    Name("process_name", {Track::kTasks, 0}, "tasks");
    Name("process_name", {Track::kPool, 0}, "thread pool");
    Name("thread_name", kScheduler, "scheduler");
    Name("thread_name", kCollector, "collector");
  }

  void OnCollection(heap::Scope scope, std::chrono::nanoseconds length) {
    const int64_t now = RealTime();
    Slice({kCollector, now - length.count()}, now,
          scope == heap::Scope::kYoung ? "minor collection" : "major collection");
  }

 private:
  void OnSpawn(const sched::Task* task) override {
    TaskLog::OnSpawn(task);
    NameTrack(task);
    if (turn_) StartArrow(task, {turn_->track, RealTime()});
  }

  void OnEnter(std::string_view name, std::string_view place) override {
    if (!RecordOf(sched::Current()).name.empty()) return;
    TaskLog::OnEnter(name, place);
    NameTrack(sched::Current());
  }

  void OnResume(const sched::Task* task) override {
    turn_ = {TrackOf(task), RealTime()};
    if (const auto arrow = arrows_.extract(task)) {
      Event("f", *turn_, "wake", fmt::format(R"("cat":"wake","bp":"e","id":{})", arrow.mapped()));
    }
  }

  void OnPause(const sched::Task* task, sched::Pause why, int64_t deadline) override {
    std::string details = fmt::format(R"("then":"{}")", Describe(why));
    if (deadline != sched::kNever)
      details += fmt::format(R"(,"at most ms":{:.3f})", Milliseconds(deadline - sched::Now()));
    const int64_t now = RealTime();
    EndTurn(RecordOf(task), now, details);
    if (why != sched::Pause::kYield && why != sched::Pause::kEnd) parked_at_[task] = now;
    TaskLog::OnPause(task, why, deadline);
  }

  void OnWake(const sched::Task* task, bool by_deadline) override {
    const int64_t now = RealTime();
    Slice({TrackOf(task), parked_at_.extract(task).mapped()}, now, Describe(RecordOf(task).state));
    TaskLog::OnWake(task, by_deadline);
    if (turn_ && !by_deadline) return StartArrow(task, {turn_->track, now});
    if (job_) return StartArrow(task, *std::exchange(job_, std::nullopt));
    Slice({kScheduler, now}, RealTime(), by_deadline ? "timer" : "I/O event");
    StartArrow(task, {kScheduler, now});
  }

  void OnWait(int64_t max_nanoseconds) override {
    if (max_nanoseconds != 0) Flush();
    bound_ = max_nanoseconds;
    wait_start_ = RealTime();
  }

  void OnWaitEnd() override {
    job_.reset();
    Slice({kScheduler, wait_start_}, RealTime(), bound_ == 0 ? "poll" : "wait",
          bound_ < 0 ? R"("bound":"none")"
                     : fmt::format(R"("bound ms":{:.3f})", Milliseconds(bound_)));
  }

  void OnJob(const sched::JobTimes& job) override {
    const auto [known, is_new] = pool_rows_.emplace(job.thread, pool_rows_.size() + 1);
    const Track track{Track::kPool, known->second};
    if (is_new) Name("thread_name", track, fmt::format("pool thread {}", track.row));
    Slice({track, job.start}, job.end, "job");
    job_ = {track, job.end - 1};
  }

  void Finish() override {
    if (turn_) EndTurn(RecordOf(sched::Current()), RealTime(), R"("then":"exits")");
    Write("\n]\n");
  }

  Track TrackOf(const sched::Task* task) { return {Track::kTasks, RecordOf(task).number + 1}; }

  void NameTrack(const sched::Task* task) {
    const Record& record = RecordOf(task);
    Name("thread_name", TrackOf(task), fmt::format("task {} {}", record.number, record.name));
  }

  void EndTurn(const Record& record, int64_t now, std::string details) {
    if (!record.place.empty()) details += R"(,"declared at":)" + Quoted(record.place);
    Slice(*std::exchange(turn_, std::nullopt), now, record.name.empty() ? "run" : record.name,
          details);
  }

  // It ends where the task's next turn starts.
  void StartArrow(const sched::Task* task, Moment from) {
    Event("s", from, "wake",
          fmt::format(R"("cat":"wake","id":{})", arrows_[task] = ++arrow_count_));
  }

  void Name(std::string_view what, Track track, std::string_view name) {
    Event("M", {track, start_}, what, fmt::format(R"("args":{{"name":{}}})", Quoted(name)));
  }

  void Slice(Moment start, int64_t end, std::string_view name, std::string_view details = "") {
    Event("X", start, name,
          fmt::format(R"("dur":{:.3f},"args":{{{}}})", (end - start.time) / 1e3, details));
  }

  void Event(std::string_view phase, Moment at, std::string_view name, std::string_view rest) {
    Write(fmt::format(R"({}{{"ph":"{}","pid":{},"tid":{},"ts":{:.3f},"name":{},{}}})",
                      std::exchange(separator_, ",\n"), phase, int{at.track.group}, at.track.row,
                      (at.time - start_) / 1e3, Quoted(name), rest));
  }

  const int64_t start_ = RealTime();
  const char* separator_ = "\n";
  std::optional<Moment> turn_;  // When the running task's began.
  std::optional<Moment> job_;   // The end of the job whose task is woken next.
  int64_t wait_start_ = 0;
  int64_t bound_ = 0;
  std::unordered_map<const sched::Task*, int64_t> parked_at_;
  std::unordered_map<const sched::Task*, uint64_t> arrows_;
  uint64_t arrow_count_ = 0;
  std::map<int, uint64_t> pool_rows_;
};

Trace* trace = nullptr;  // It lasts until the process ends.

}  // namespace

void StartTrace(const std::string& path, heap::Options& heap) {
  trace = new Trace(path);
  heap.on_pause = [](heap::Scope scope, std::chrono::nanoseconds length) {
    trace->OnCollection(scope, length);
  };
}

}  // namespace fw::cmd
