#include "runtime/parallel/worker.h"

#include <unistd.h>

#include <chrono>
#include <cstdlib>

#include "runtime/io/lifetime.h"
#include "runtime/parallel/copies.h"
#include "runtime/parallel/job.h"

namespace fw::parallel {
namespace {

using Clock = std::chrono::steady_clock;

// Each entry ends with a zero byte.
void SetEnvironment(std::string_view entries) {
  if (entries.empty()) return;
  clearenv();
  for (; !entries.empty(); entries.remove_prefix(entries.find('\0') + 1)) {
    const size_t equals = entries.find('=');
    if (equals < entries.find('\0'))
      setenv(std::string(entries.substr(0, equals)).c_str(), &entries[equals + 1], 1);
  }
}

// It keeps the copies and the results alive from one run of the scheduler to the next.
class Work final : gc::RootSource {
 public:
  Work(vm::Machine& machine, std::span<const std::byte> image)
      : machine_(machine),
        reader_(image),
        job_(reader_.rest().Next<Job>()),
        globals_(reader_.rest().All<CopiedGlobal>()) {
    machine_.heap().AddRoots(this);
  }
  ~Work() { machine_.heap().RemoveRoots(this); }

  Result<> Run() {
    SetEnvironment(reader_.rest().Text());
    for (const CopiedGlobal& copied : globals_) Set(copied);
    auto* body = std::bit_cast<Closure*>(reader_.Read(job_.body));
    copies_.Note("a variable that it captures", job_.runs_once);
    results_ = AnyList::New(job_.results_type);
    return RunBatches(body);
  }

  // Once every task has ended.
  Result<> Answer(Outgoing& reply);

 private:
  void Set(const CopiedGlobal& copied) {
    Global& global = *copied.global;
    global.value[0] = copied.tag;
    global.value[SlotCount(global.kind) - 1] = reader_.Read(copied.value);
    global.is_declared = copied.is_declared;
    copies_.Note(fmt::format("'{}'", global.name), job_.runs_once);
  }

  // Batches grow until one takes long enough for its cost not to matter, and shrink towards the
  // end, so that the workers finish together.
  Result<> RunBatches(Closure* body) {
    constexpr auto kLongEnough = std::chrono::microseconds(100);
    for (int64_t size = 1;;) {
      const int64_t first = job_.counter->next.fetch_add(size);
      const int64_t count = std::min(size, job_.item_count - first);
      if (count <= 0) return {};
      const Clock::time_point start = Clock::now();
      AnyList* items = AnyList::New(job_.items_type, count);
      reader_.ReadElements(job_.items, first, count, items, 0);
      items->length = count;
      copies_.Note("an item", /*may_be_returned=*/true);
      Slot arguments[] = {std::bit_cast<Slot>(items), std::bit_cast<Slot>(results_)};
      if (Result<> called = machine_.Call(body, arguments); !called.ok()) return called;
      batches_.push_back({first, count});
      const int64_t share = (job_.item_count - first - count) / (4 * int64_t{job_.workers});
      const bool was_short = Clock::now() - start < kLongEnough;
      size = std::max<int64_t>(1, std::min(share, was_short ? 2 * size : size / 2));
    }
  }

  void ReportRoots(gc::Tracer& tracer) override {
    const gc::Word roots[] = {reader_.root(), std::bit_cast<gc::Word>(results_)};
    tracer.Scan(roots);
  }

  vm::Machine& machine_;
  ImageReader reader_;
  const Job& job_;
  std::span<const CopiedGlobal> globals_;
  Copies copies_{reader_};
  std::vector<Batch> batches_;
  AnyList* results_ = nullptr;
};

Result<> Work::Answer(Outgoing& reply) {
  const Type* resource = nullptr;
  const auto note_resource = [&](const gc::Cell* cell) {
    const NativeState* native = NativeStateOf(cell);
    if (native != nullptr && native->bytes > 0 && native->save == nullptr &&
        Read<Slot>(cell + 1) != 0)
      resource = TypeOfCell(cell);
  };
  ImageWriter writer(reply, note_resource, [](gc::Word /*word*/) {});
  const Reference elements = writer.Add(std::bit_cast<gc::Word>(results_->elements.get()));
  if (resource != nullptr) {
    return Fail("A parallel function cannot return a {}.\nUse it inside, and return what it gave.",
                resource->name);
  }
  if (Result<> kept = copies_.Check(writer); !kept.ok()) return kept;
  for (const auto& [global, is_declared, tag, value] : globals_) {
    const Slot given[] = {tag, reader_.Read(value)};
    if (std::memcmp(global->value, &given[2 - SlotCount(global->kind)], SizeOf(global->kind)) != 0)
      return ChangeIsLost(fmt::format("'{}'", global->name));
    if (IsTraced(global->kind)) global->value[0] = global->value[1] = 0;
  }
  writer.Finish([&] {
    reply.Add(Reply{elements});
    reply.AddAll(batches_);
  });
  return {};
}

Outgoing ReplyWith(const Fault& fault) {
  Outgoing reply;
  std::string message = fault.message;
  for (const Fault& each : fault.later)
    message.append("\nThen deferred code failed too: ").append(each.message);
  ImageWriter(reply, {}, {}).Finish([&] {
    reply.Add(Reply{
        .has_failed = true, .cause = fault.cause, .hint = fault.hint, .elided = fault.elided});
    reply.AddAll(message);
    reply.AddAll(fault.stack);
  });
  return reply;
}

}  // namespace

// After a fault it ends, since it may have been left in any state.
void Serve(vm::Machine& machine, std::span<Function* const> standard_code,
           const io::Descriptor& link) {
  FaultPtr fault = machine.RunJob([&]() -> Result<> {
    for (Function* code : standard_code) {
      if (Result<> run = machine.Call(&code->value, {}); !run.ok()) return run;
    }
    return {};
  });
  while (true) {
    std::optional<Incoming> soon = Incoming::Soon(link);
    const Incoming job = soon ? std::move(*soon) : *Incoming::From(link, Incoming::Wait::kYes);
    if (job.bytes().empty()) _exit(0);
    Outgoing reply;
    std::optional<Work> work;
    if (fault == nullptr)
      fault = machine.RunJob([&] { return work.emplace(machine, job.bytes()).Run(); });
    if (fault == nullptr) fault = machine.RunJob([&] { return work->Answer(reply); });
    if (FaultPtr unwritten = machine.output.Flush().TakeFault(); fault == nullptr)
      fault = std::move(unwritten);
    if (!io::FlushEverything() && fault == nullptr)
      fault = Fail("A worker could not write all of its output.");
    if (fault != nullptr) reply = ReplyWith(*fault);
    if (!reply.SendTo(link) || fault != nullptr) _exit(0);
  }
}

}  // namespace fw::parallel
