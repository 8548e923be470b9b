// The caller's side of a parallel call: it sends one snapshot to each worker, and gathers the
// replies.

#include "runtime/parallel/parallel.h"

#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <system_error>

#include "gc/collector.h"
#include "runtime/parallel/pool.h"

namespace fw::parallel {
namespace {

// Empty until the script has changed it.
std::string ChangedEnvironment() {
  std::string entries;
  if (!Context::Current().has_changed_environment) return entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.append(*entry).push_back('\0');
  return entries;
}

// Copying a variable may bring functions with it, which may use other variables.
Outgoing Snapshot(const Call& call, const Lease& lease, const Type* results_type) {
  Outgoing message;
  Mentions& mentions = CurrentMentions();
  Reach reach(mentions);
  ImageWriter writer(
      message, [&](const gc::Cell* cell) { reach.Add(cell->layout); },
      [&](gc::Word word) { reach.Add(mentions.FunctionAt(word)); });
  const Job job{.body = writer.Add(std::bit_cast<gc::Word>(call.body)),
                .items = writer.Add(std::bit_cast<gc::Word>(call.items->elements.get())),
                .item_count = call.items->length,
                .items_type = TypeOfCell(call.items),
                .results_type = results_type,
                .counter = lease.counter,
                .workers = static_cast<int32_t>(lease.workers.size()),
                .runs_once = call.runs_once};
  std::vector<CopiedGlobal> globals;
  while (globals.size() < reach.globals().size()) {
    Global* global = reach.globals()[globals.size()];
    const Slot word = global->value[SlotCount(global->kind) - 1];
    const bool is_reference = global->kind == Kind::kDyn
                                  ? global->value[0] >= gc::kFirstReferenceTag
                                  : IsTraced(global->kind);
    globals.push_back({global, global->is_declared, global->value[0],
                       is_reference ? writer.Add(word) : Reference{word}});
  }
  writer.Finish([&] {
    message.Add(job);
    message.AddAll(globals);
    message.AddAll(ChangedEnvironment());
  });
  return message;
}

FaultPtr WorkerEnded(Worker& worker) {
  const int status = worker.Stop();
  worker.zygote()->RethrowLackOfMemory();
  if (WIFEXITED(status))
    return Fail("A worker ended with status {} before its work was done.", WEXITSTATUS(status));
  return Fail("A worker was ended by signal {} ({}) before its work was done.", WTERMSIG(status),
              strsignal(WTERMSIG(status)));
}

// Puts the worker's results in their places.
Result<> TakeReply(Worker& worker, const Incoming& message, AnyList* results) {
  if (message.bytes().empty()) return WorkerEnded(worker);
  const gc::Batch no_garbage(message.bytes().size());
  ImageReader reader(message.bytes());
  const Reply& reply = reader.rest().Next<Reply>();
  if (reply.has_failed) {
    FaultPtr fault = Fail("{}", reader.rest().Text());
    const std::span<const CallSite> stack = reader.rest().All<CallSite>();
    fault->stack.assign(stack.begin(), stack.end());
    fault->cause = reply.cause;
    fault->hint = reply.hint;
    fault->elided = reply.elided;
    return fault;
  }
  worker.is_working = false;
  int64_t read = 0;
  for (const auto [first, count] : reader.rest().All<Batch>()) {
    reader.ReadElements(reply.results, read, count, results, first);
    read += count;
  }
  return {};
}

// Tells when any of several workers has replied.
class Watch {
 public:
  explicit Watch(const Lease& lease) {
    if (!epoll_.is_open())
      throw std::system_error(errno, std::generic_category(), "Cannot wait for workers");
    for (const auto& worker : lease.workers) {
      epoll_event event{.events = EPOLLIN};
      epoll_ctl(epoll_.number(), EPOLL_CTL_ADD, worker->link().number(), &event);
    }
  }

  void Remove(const Worker& worker) {
    epoll_ctl(epoll_.number(), EPOLL_CTL_DEL, worker.link().number(), nullptr);
  }
  io::Status Await() { return readiness_.Await(); }

 private:
  io::Descriptor epoll_{epoll_create1(EPOLL_CLOEXEC)};
  io::Readiness readiness_{epoll_.number(), io::Readiness::To::kRead};
};

Result<> Gather(Lease& lease, AnyList* results) {
  std::optional<Watch> watch;
  if (lease.workers.size() > 1) watch.emplace(lease);
  for (bool is_first = true;; is_first = false) {
    bool is_done = true;
    for (const auto& worker : lease.workers) {
      if (!worker->is_working) continue;
      const std::optional<Incoming> message =
          is_first && !watch ? Incoming::Soon(worker->link())
                             : Incoming::From(worker->link(), Incoming::Wait::kNo);
      is_done &= message.has_value();
      if (!message) continue;
      if (watch) watch->Remove(*worker);
      if (Result<> taken = TakeReply(*worker, *message, results); !taken.ok()) return taken;
    }
    if (is_done) return {};
    const io::Status woken = watch ? watch->Await() : lease.workers[0]->replies().Await();
    if (woken == io::kCancelled) return Cancelled();
    if (!woken.ok()) return Fail("Cannot wait for a worker: {}.", woken.reason());
  }
}

}  // namespace

void Prepare(vm::Machine& machine, std::span<Function* const> top_levels) {
  PreparePool(machine, top_levels);
}

Result<> Run(const Call& call, AnyList* results) {
  Context& cx = Context::Current();
  if (cx.is_worker) {
    Slot arguments[] = {std::bit_cast<Slot>(call.items), std::bit_cast<Slot>(results)};
    return cx.Call(call.body, arguments);
  }
  if (sched::IsCancelled()) return Cancelled();
  if (call.items->length == 0) return {};
  Lease lease;
  if (Result<> taken = lease.Take(call.items->length, call.most_workers); !taken.ok()) return taken;
  // Another task may have changed the list while this one waited.
  const int64_t count = call.items->length;
  if (count == 0) return {};
  // What the script has printed comes before what the workers print.
  if (Result<> flushed = cx.output.Flush(); !flushed.ok()) return flushed;
  {
    Outgoing job = Snapshot(call, lease, TypeOfCell(results));
    for (auto& worker : lease.workers) {
      if (!job.SendTo(worker->link())) {
        if (Result<> replaced = Lease::Replace(worker); !replaced.ok()) return replaced;
        job.SendTo(worker->link());
      }
      worker->is_working = true;
    }
  }
  results->Reserve(count);
  if (Result<> gathered = Gather(lease, results); !gathered.ok()) return gathered;
  results->length = count;
  return {};
}

}  // namespace fw::parallel
