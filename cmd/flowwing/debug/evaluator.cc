#include "cmd/flowwing/debug/evaluator.h"

#include <algorithm>

#include "cmd/flowwing/debug/protocol.h"
#include "runtime/sched/scheduler.h"
#include "runtime/vm/interpreter.h"

namespace fw::cmd::debug {
namespace {

constexpr std::chrono::seconds kTimeLimit{5};

// While it lives, each wait of the running task fails at once.
class WithoutWaiting {
 public:
  WithoutWaiting()
      : was_shielded_(sched::SetShielded(sched::Current(), false)),
        was_cancelled_(sched::IsCancelled()) {
    sched::Cancel(sched::Current());
  }
  ~WithoutWaiting() {
    if (!was_cancelled_) sched::ClearCancellation();
    sched::SetShielded(sched::Current(), was_shielded_);
  }

 private:
  bool was_shielded_;
  bool was_cancelled_;
};

void RefuseErrors(const Diagnostics& diagnostics) {
  if (diagnostics.count() == 0) return;
  const Diagnostic& first = diagnostics.all().front();
  throw Refusal(fmt::format("{}; {}", first.message, first.hint));
}

void RefuseUnfitting(const syntax::File& tree, Evaluator::Wanted wanted) {
  const auto can_run = [](const syntax::Stmt* statement) {
    return syntax::IsExecutable(*statement) || statement->Is<syntax::Block>();
  };
  if (!std::ranges::all_of(tree.statements, can_run))
    throw Refusal("nothing can be brought here, and no function or type declared");
  if (wanted == Evaluator::Wanted::kValues || !tree.skipped.empty()) return;
  const auto* only =
      tree.statements.size() == 1 ? tree.statements[0]->As<syntax::ExprStmt>() : nullptr;
  if (only == nullptr || only->expr->Is<syntax::Assignment>())
    throw Refusal("a condition is one expression, such as 'count == 3'");
}

}  // namespace

const Evaluator::Code& Evaluator::Compile(const std::string& text, const codegen::Site& site,
                                          Wanted wanted) {
  const std::tuple key(&site, wanted, text);
  if (const auto known = compiled_.find(key); known != compiled_.end()) return known->second;
  // The checker recurses as deeply as the text nests.
  if (sched::Current() != nullptr && __builtin_frame_address(0) < sched::stack.native_limit)
    throw Refusal("the stack has no room for an expression");
  const std::vector<const codegen::Local*> locals = VisibleLocals(site);
  sema::Insertion insertion{.probe = &ProbeOf(site), .is_condition = wanted == Wanted::kTruth};
  for (const codegen::Local* local : locals) insertion.locals.push_back(local->variable);

  frontend::Analyzer& analyzer = session_.analyzer();
  sema::Unit& unit = analyzer.Parse({"<expression>", text});
  RefuseErrors(unit.diagnostics);
  RefuseUnfitting(unit.tree, wanted);
  Diagnostics diagnostics;
  unit.insertion = &insertion;
  analyzer.Check(unit, diagnostics);
  unit.insertion = nullptr;
  RefuseErrors(diagnostics);
  const typed::Program typed = analyzer.Finish(unit);
  RefuseErrors(diagnostics);
  const std::optional<std::vector<Function*>> top_levels = session_.Generate(typed, diagnostics);
  if (!top_levels) throw Refusal("a C function that it needs was not found");
  unready_modules_.insert(unready_modules_.end(), top_levels->begin(), top_levels->end() - 1);
  return compiled_[key] = {top_levels->back(), locals, std::move(insertion.assigned)};
}

std::vector<Value> Evaluator::Run(const Code& code, const Frame& frame) {
  for (const size_t index : code.assigned) {
    if (frame.CanStore(*code.locals[index])) continue;
    throw Refusal(fmt::format("'{}' can be changed only while its own task is the one that stopped",
                              code.locals[index]->variable->name));
  }
  for (Function* module : std::exchange(unready_modules_, {})) Call(*module, {});
  std::vector<Slot> arguments;
  for (const codegen::Local* local : code.locals) {
    const Value value = frame.Load(*local);
    std::ranges::copy(value.slots(), std::back_inserter(arguments));
  }
  const std::vector<Slot> results = Call(*code.function, arguments);
  std::vector<Value> values;
  const Slot* next = results.data();
  for (const Type* type : code.function->type->results)
    values.push_back(Value::At(type, std::exchange(next, next + SlotCount(type))));
  const size_t own = values.size() - code.assigned.size();
  for (size_t i = 0; i < code.assigned.size(); ++i)
    frame.Store(*code.locals[code.assigned[i]], values[own + i]);
  values.resize(own);
  return values;
}

// Not by way of the Machine, for which some faults end the program.
std::vector<Slot> Evaluator::Call(Function& function, std::span<const Slot> arguments) {
  Slot* const top = sched::stack.slots_top;
  if (top + kFrameHeader + function.frame_size >= sched::stack.slots_limit)
    throw Refusal("the stack has no room for an expression");
  std::ranges::copy(arguments, top + kFrameHeader);
  vm::Machine& machine = session_.machine();
  const WithoutWaiting without_waiting;
  FaultPtr fault = std::move(machine.fault);
  deadline_ = std::chrono::steady_clock::now() + kTimeLimit;
  const Status status = vm::Interpret(machine, function, top + kFrameHeader);
  deadline_.reset();
  sched::stack.slots_top = top;
  std::swap(fault, machine.fault);
  machine.output.FlushQuietly();
  if (status == Status::kOk) return {top, top + ResultSlots(function.type)};
  throw Refusal(fault->cause == Fault::Cause::kCancelled
                    ? "it would have to wait, and the program is stopped"
                    : fault->message);
}

// Deferred code shields its task, which would let it wait.
Result<> Evaluator::Supervise() const {
  sched::SetShielded(sched::Current(), false);
  if (std::chrono::steady_clock::now() < *deadline_) return {};
  return Fail("It did not end within {} seconds.", kTimeLimit.count());
}

}  // namespace fw::cmd::debug
