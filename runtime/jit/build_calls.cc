// Calls of scripts, of natives, and of the interpreter's code for single instructions.

#include <algorithm>

#include "runtime/jit/builder.h"
#include "runtime/jit/runtime.h"
#include "runtime/object/native.h"
#include "runtime/vm/interpreter.h"

namespace fw::jit {
namespace {

using Convention = Callee::Convention;

// Sizes are in bytecode instructions.
constexpr size_t kTinyFunction = 12;
constexpr size_t kSmallFunction = 44;
constexpr size_t kLargestInLoop = 200;
constexpr size_t kInliningBudget = 1500;
constexpr size_t kRecursionBudget = 110;
constexpr int kMaxInliningDepth = 8;
// Inlining a large function for a rarer call would only take registers from the code around it.
constexpr double kRareCall = 1.0 / 24;

// Whether C takes and gives everything in registers, as scalars, strings or addresses of scalars.
bool CanCallDirectly(const Function& function, const TargetInfo& target) {
  int integers = 0;
  int decimals = 0;
  for (const auto [type, is_inout] : function.type->parameters) {
    if (!(is_inout ? type->IsScalar() : type->IsPrimitive())) return false;
    ++(type->IsDecimal() && !is_inout ? decimals : integers);
  }
  return function.foreign != nullptr && function.foreign->address != nullptr &&
         !function.linkage.is_slow && integers <= target.integers.c_arguments &&
         decimals <= target.floats.c_arguments &&
         std::ranges::all_of(function.type->results, &Type::IsScalar);
}

}  // namespace

Inst* Builder::EmitCall(const Callee& callee, const Few<Inst*>& inputs) {
  Inst* call = graph_.New(Opcode::kCall, Rep::kNone);
  call->inputs = inputs;
  call->callee = graph_.Keep(callee);
  if (callee.convention != Convention::kC) call->site = Here();
  return Emit(call);
}

Inst* Builder::EmitResult(Rep rep, int64_t position) {
  Inst* result = Emit(Opcode::kResult, rep, {});
  result->number = position;
  return result;
}

void Builder::SetResults(const Instruction& i) {
  int32_t position = 0;
  for (const Rep rep : ResultReps(SignatureOf(i))) {
    Set(i.a + position, EmitResult(rep, position));
    ++position;
  }
}

// A function that only reads.
Inst* Builder::CallC(const void* address, Rep result, std::initializer_list<Inst*> inputs,
                     Region reads) {
  EmitCall({.convention = Convention::kC, .address = address, .is_removable = true}, inputs)
      ->region = reads;
  return EmitResult(result, 0);
}

// Has the interpreter do a copy of the instruction, on slots that hold just its operands.
void Builder::Perform(const Instruction& i) {
  auto* copy = context_.code_arena.New<Instruction>(i);
  Few<Inst*> inputs;
  Few<bytecode::Access> outputs;
  int32_t next = 0;
  bool is_moved[4] = {};
  ForEachAccess(i, {}, [&](const bytecode::Access& access) {
    if (!std::exchange(is_moved[access.operand], true)) copy->operand(access.operand) = next;
    if (access.is_write) {
      outputs.push_back(access);
    } else {
      inputs.insert(inputs.end(), &slots_[access.slot],
                    &slots_[access.slot] + SlotCount(access.kind));
    }
    next += SlotCount(access.kind);
  });
  if (i.OperandRole(1) == bytecode::Role::kArguments) copy->b = 0;
  const Callee callee{.convention = Convention::kSlots,
                      .address = reinterpret_cast<const void*>(vm::PerformerOf(i)),
                      .instruction = copy,
                      .changes = EffectAnalysis::OfInstruction(i)};
  EmitCall(callee, inputs)->number = next;
  for (const auto [operand, slot, kind, is_write] : outputs) {
    for (int32_t part = slot; part < slot + SlotCount(kind); ++part) {
      Set(part, EmitResult(RepOf(kind), copy->operand(operand) + part - i.operand(operand)));
    }
  }
}

// Ends a fast path: whatever went to `slow` is performed, and all go on together with `done`.
void Builder::PerformAt(Label& slow, Label& done, const Instruction& i) {
  if (!slow.edges.empty()) {
    Goto(done);
    Bind(slow);
    Perform(i);
  }
  Bind(done);
}

Few<Inst*> Builder::Arguments(const Instruction& i) {
  const auto first = slots_.begin() + i.b;
  return {first, first + ParameterSlots(SignatureOf(i))};
}

// How often the call is made in one iteration of the nearest loop, or else in one run of the unit.
double Builder::CallRate(const Instruction& i) const {
  constexpr uint32_t kFewestRuns = 32;
  const HotSpot* spot = frame_->spot;
  if (spot == nullptr) return 1;
  const double rate = spot->runs >= kFewestRuns ? static_cast<double>(i.seen) / spot->runs : 1;
  return spot->is_loop() ? rate : rate * frame_->rate;
}

bool Builder::ShouldInline(const Instruction& i, const Function& callee) {
  const size_t size = callee.code.size();
  // Deferred code may use an inout parameter, whose variable must then stay in memory.
  const bool defers_with_inout = !callee.deferred.empty() &&
                                 std::ranges::any_of(callee.type->parameters, &Parameter::is_inout);
  if (frame_->depth == kMaxInliningDepth || defers_with_inout) return false;
  for (const Frame* frame = frame_; frame != nullptr; frame = frame->caller) {
    if (frame->function != &callee) continue;
    return frame_->depth < 2 && translated_ + size <= kRecursionBudget &&
           !context_.effects.Of(callee).has_loop;
  }
  if (size <= kTinyFunction) return translated_ < 4 * kInliningBudget;
  const HotSpot* entry = EntryOf(callee);
  const bool has_run = entry != nullptr && (entry->runs > 0 || entry->code != nullptr);
  const bool is_small = size <= kSmallFunction && !context_.effects.Of(callee).has_loop;
  return (has_run || !context_.has_profile) && !block_->is_cold &&
         translated_ + size <= kInliningBudget && (is_small || CallRate(i) >= kRareCall) &&
         size <= (loop_depth_ > 0 ? kLargestInLoop : kSmallFunction);
}

void Builder::Inline(const Instruction& i, Function& callee, const Few<Inst*>& arguments) {
  Frame inner{.function = &callee,
              .caller = frame_,
              .call = Here(),
              .path = (frame_->path + frame_->at + 1) * 0x9E3779B97F4A7C15U +
                      reinterpret_cast<uintptr_t>(&callee),
              .depth = frame_->depth + 1,
              .rate = CallRate(i)};
  Slots outer = std::exchange(slots_, Slots(arguments.begin(), arguments.end()));
  slots_.resize(callee.frame_size);
  frame_ = &inner;
  Translate(0, static_cast<int32_t>(callee.code.size()));
  frame_ = inner.caller;
  Bind(inner.returned);
  if (reachable()) std::ranges::copy(slots_, outer.begin() + i.a);
  slots_ = std::move(outer);
}

// A null `callee` is the last argument.
void Builder::CallScript(const Instruction& i, Function* callee, const Few<Inst*>& arguments) {
  is_feasible_ &= CanPass(SignatureOf(i));
  EmitCall({.convention = Convention::kScript,
            .function = callee,
            .signature = SignatureOf(i),
            .changes = callee != nullptr ? context_.effects.Of(*callee).changes : AllRegions()},
           arguments);
  SetResults(i);
}

void Builder::CallKnown(const Instruction& i, Function& callee, Few<Inst*> arguments) {
  if (callee.is_closure) arguments.push_back(slots_[i.c]);
  ShouldInline(i, callee) ? Inline(i, callee, arguments) : CallScript(i, &callee, arguments);
}

// A polymorphic inline cache: inlines each profiled target behind a guard on the header of the
// receiver or the closure. Any other target gets an indirect call.
void Builder::CallDynamic(const Instruction& i) {
  const bool is_method = i.op() == Op::kCallMethod;
  Inst* cell = slots_[is_method ? i.b : i.c];
  Check(kNotEqual, cell, graph_.Word(0),
        is_method ? Failure::kNullObject : Failure::kUnsetFunction);
  Few<Inst*> arguments = Arguments(i);
  Inst* header = cell->IsConstant() && cell->number != 0
                     ? graph_.Pointer(std::bit_cast<gc::Cell*>(cell->number)->layout)
                     : Load(Rep::kI64, {Region::kConstant, cell});
  if (header->IsConstant()) {
    return CallKnown(i,
                     is_method ? *std::bit_cast<Type*>(header->number)->methods[i.c]
                               : *std::bit_cast<ClosureShape*>(header->number)->function,
                     arguments);
  }
  const auto& targets = i.wide<CallProfile*>()->targets;
  const auto count = std::ranges::find(targets, nullptr, &CallProfile::Target::header) - targets;
  Label done;
  for (const CallProfile::Target& target : std::span(targets, count)) {
    if (count == std::ssize(targets) || !ShouldInline(i, *target.function)) continue;
    Label other;
    const bool is_last = &target == &targets[count - 1];
    GotoUnless(kEqual, header, graph_.Pointer(target.header), other,
               is_last ? Likely::kTrue : Likely::kEither);
    CallKnown(i, *target.function, arguments);
    Goto(done);
    Bind(other);
  }
  if (is_method) {
    Inst* methods = Load(Rep::kI64, {Region::kConstant, header, offsetof(Type, methods)});
    arguments.push_back(
        Load(Rep::kI64, {Region::kConstant, methods, i.c * static_cast<int64_t>(sizeof(Slot))}));
  } else {
    arguments.push_back(cell);
    arguments.push_back(Load(Rep::kI64, {Region::kConstant, cell, sizeof(gc::Cell)}));
  }
  CallScript(i, nullptr, arguments);
  Bind(done);
}

void Builder::CallNative(const Instruction& i) {
  Function* function = i.wide<Function*>();
  Inst* argument = slots_[i.b];
  switch (function->native->intrinsic) {
    case Intrinsic::kSqrt: return Set(i.a, Emit(Opcode::kSqrt, argument->rep, {argument}));
    case Intrinsic::kFloor: return Set(i.a, Emit(Opcode::kFloor, argument->rep, {argument}));
    case Intrinsic::kCeil: return Set(i.a, Emit(Opcode::kCeil, argument->rep, {argument}));
    case Intrinsic::kAbs: return Set(i.a, Emit(Opcode::kAbs, argument->rep, {argument}));
    case Intrinsic::kStrLength: return Set(i.a, StringLength(argument));
    case Intrinsic::kNone: break;
  }
  const Callee callee{.convention = Convention::kSlots,
                      .function = function,
                      .address = reinterpret_cast<const void*>(function->native->call),
                      .changes = EffectAnalysis::OfInstruction(i)};
  EmitCall(callee, Arguments(i))->number = std::max(ParameterSlots(function->type), i.c);
  SetResults(i);
}

void Builder::CallForeign(const Instruction& i) {
  Function* function = i.wide<Function*>();
  if (!CanCallDirectly(*function, graph_.target)) return Perform(i);
  Label slow;
  Label done;
  Few<Inst*> arguments = Arguments(i);
  for (int32_t texts = 0, at = 0; at < std::ssize(arguments); ++at) {
    if (!function->type->parameters[at].type->Is(TypeKind::kStr)) continue;
    GotoUnless(kLessEqual, StringLength(arguments[at]), graph_.Int(kMaxLentText), slow);
    if (!reachable()) return PerformAt(slow, done, i);
    EmitCall({.convention = Convention::kC, .address = reinterpret_cast<const void*>(LendText)},
             {arguments[at], graph_.Int(texts++)});
    arguments[at] = EmitResult(Rep::kI64, 0);
  }
  EmitCall({.convention = Convention::kForeign,
            .function = function,
            .address = function->foreign->address,
            .changes = EffectAnalysis::OfInstruction(i)},
           arguments);
  for (const Type* type : function->type->results) {
    Inst* result = EmitResult(RepOf(KindOf(type)), 0);
    // C leaves the rest of a byte's register undefined.
    if (KindOf(type) == Kind::kI8) result = Emit(Opcode::kExtendByte, Rep::kI32, {result});
    Set(i.a, type->Is(TypeKind::kBool) ? Compare(kNotEqual, result, graph_.Int(0)) : result);
  }
  PerformAt(slow, done, i);
}

}  // namespace fw::jit
