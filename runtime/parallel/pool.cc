#include "runtime/parallel/pool.h"

#include <bitset>

#include "runtime/io/loop.h"
#include "runtime/parallel/worker.h"

namespace fw::parallel {
namespace {

struct Pool {
  vm::Machine* machine = nullptr;
  std::vector<Function*> standard_code;
  std::optional<Mentions> mentions;
  std::shared_ptr<Zygote> zygote;
  std::exception_ptr zygote_failure;
  bool awaits_zygote = false;
  std::vector<std::unique_ptr<Worker>> idle;
  int32_t leased = 0;
  std::bitset<kMaxWorkers> taken_counters;
  io::Waiters waiters;
};

// It is made on first use, and never destroyed: the workers end with the process.
Pool& ThePool() {
  static Pool* pool = new Pool;
  return *pool;
}

void StartZygote() {
  Pool& pool = ThePool();
  pool.awaits_zygote = false;
  pool.waiters.WakeAll();
  pool.machine->output.FlushQuietly();
  // A type that only a worker made would mean nothing here.
  pool.machine->types.ListOf(&kDynType);
  pool.machine->types.MapOf(&kStrType, &kDynType);
  try {
    pool.zygote = std::make_shared<Zygote>([&](const io::Descriptor& link) {
      pool.machine->BecomeWorker();
      Serve(*pool.machine, pool.standard_code, link);
    });
  } catch (...) {
    pool.zygote_failure = std::current_exception();
  }
}

// Once the program runs, as in the REPL, a new zygote is forked between tasks.
Result<> AwaitZygote() {
  Pool& pool = ThePool();
  while (pool.zygote == nullptr) {
    if (pool.zygote_failure) std::rethrow_exception(std::exchange(pool.zygote_failure, nullptr));
    if (!pool.awaits_zygote) io::RunBetweenTasks(StartZygote);
    pool.awaits_zygote = true;
    // With a deadline, since the loop would otherwise sleep on after it has forked.
    if (pool.waiters.Park(sched::DeadlineAfter(1)) == io::kCancelled) return Cancelled();
  }
  return {};
}

// Null if the zygote has gone, which then is forgotten.
std::unique_ptr<Worker> ForkFrom(const std::shared_ptr<Zygote>& zygote) {
  if (std::optional<Zygote::Child> child = zygote->Fork())
    return std::make_unique<Worker>(zygote, std::move(*child));
  Pool& pool = ThePool();
  if (zygote == pool.zygote) {
    pool.idle.clear();
    pool.zygote = nullptr;
  }
  zygote->RethrowLackOfMemory();
  return nullptr;
}

FaultPtr ZygoteHasGone() { return Fail("The process that starts workers was ended from outside."); }

}  // namespace

void PreparePool(vm::Machine& machine, std::span<Function* const> top_levels) {
  Pool& pool = ThePool();
  pool.machine = &machine;
  pool.mentions.reset();
  pool.idle.clear();
  pool.zygote = nullptr;
  if (sched::Current() != nullptr) return;
  // The standard modules of a program that already runs are set up, and so are its workers'.
  for (Function* code : top_levels) {
    if (code->source->is_standard()) pool.standard_code.push_back(code);
  }
  StartZygote();
}

Mentions& CurrentMentions() {
  Pool& pool = ThePool();
  return pool.mentions ? *pool.mentions : pool.mentions.emplace(pool.machine->program());
}

Result<> Lease::Take(int64_t wanted, int32_t most_workers) {
  Pool& pool = ThePool();
  most_workers = std::clamp(most_workers, 1, kMaxWorkers);
  while (pool.leased >= most_workers || pool.zygote == nullptr) {
    if (Result<> started = AwaitZygote(); !started.ok()) return started;
    if (pool.leased >= most_workers && !pool.waiters.Park().ok()) {
      pool.waiters.WakeOne();
      return Cancelled();
    }
  }
  places_ = static_cast<int32_t>(std::min<int64_t>(wanted, most_workers - pool.leased));
  pool.leased += places_;
  while (pool.taken_counters[counter_index_]) ++counter_index_;
  pool.taken_counters[counter_index_] = true;
  const std::shared_ptr<Zygote> zygote = pool.zygote;
  counter = &zygote->counters()[counter_index_];
  counter->next = 0;
  while (std::ssize(workers) < places_) {
    if (pool.idle.empty()) pool.idle.push_back(ForkFrom(zygote));
    workers.push_back(std::move(pool.idle.back()));
    pool.idle.pop_back();
    if (workers.back() == nullptr) return ZygoteHasGone();
  }
  return {};
}

Result<> Lease::Replace(std::unique_ptr<Worker>& worker) {
  worker = ForkFrom(std::shared_ptr(worker->zygote()));
  return worker != nullptr ? Result<>() : ZygoteHasGone();
}

Lease::~Lease() {
  Pool& pool = ThePool();
  for (std::unique_ptr<Worker>& worker : workers) {
    if (worker != nullptr && !worker->is_working && worker->zygote() == pool.zygote)
      pool.idle.push_back(std::move(worker));
  }
  if (places_ > 0) pool.taken_counters[counter_index_] = false;
  pool.leased -= places_;
  for (int32_t i = 0; i < places_; ++i) pool.waiters.WakeOne();
}

}  // namespace fw::parallel
