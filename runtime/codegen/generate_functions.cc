// Entering, calling and leaving functions.

#include <algorithm>

#include "runtime/codegen/generator.h"
#include "runtime/object/native.h"

namespace fw::codegen {
namespace {

using Dispatch = typed::Call::Dispatch;

bool AnyHasEffects(typed::Exprs exprs) { return std::ranges::any_of(exprs, &Expr::has_effects); }

// The variable that `argument` is the address of, if any.
const Variable* AddressedVariable(const Expr* argument) {
  const auto* address = argument->As<typed::AddressOf>();
  const auto* name = address != nullptr ? address->place->As<typed::VariableRef>() : nullptr;
  return name != nullptr ? name->variable : nullptr;
}

bool IsStoredString(const Expr* argument) {
  return argument->type->Is(TypeKind::kStr) &&
         (argument->Is<typed::VariableRef>() || argument->Is<typed::FieldRef>() ||
          argument->Is<typed::ElementRef>());
}

bool HasInitializers(const typed::Class* type) {
  return type != nullptr && (type->initializer != nullptr || HasInitializers(type->base));
}

}  // namespace

Generator::Generator(Linker& linker, const typed::Function& function)
    : linker_(linker),
      typed_(function),
      function_(*linker.Require(&function)),
      code_(function_, linker.options_) {}

void Generator::Run() {
  if (typed_.body == nullptr) return ForwardToNative();
  MarkHot(typed_.span);
  BindParameters();
  DefaultFileVariables();
  if (&typed_ == linker_.typed_->top_levels.back()) DeclareReplaceableFunctions();
  ProbeEntry();
  Generate(typed_.body);
  if (typed_.must_return) {
    if (linker_.is_debugged()) code_.Probe(typed_.span, ProbeKind::kOutcall);
    code_.Emit(typed_.span, Op::kFail, static_cast<int32_t>(Fault::Cause::kNoResult));
  } else {
    ReturnDefaults();
  }
  function_.frame_size = std::max(function_.frame_size, ResultSlots(typed_.type));
}

HotSpot* Generator::MarkHot(Span span) {
  const int32_t countdown = linker_.options_.hot_threshold;
  HotSpot* spot = nullptr;
  if (countdown > 0) {
    spot = linker_.program_.arena.New<HotSpot>(
        HotSpot{.countdown = countdown, .start = code_.here(), .outer_slots = code_.top()});
    code_.Emit(span, Op::kHot).set_wide(spot);
  }
  // A standard function is not stopped between its steps, where its state may be half changed.
  const bool is_standard_entry = code_.here() <= 1 && typed_.source->is_standard();
  if (linker_.polls_ && (!is_standard_entry || linker_.options_.is_profiled))
    code_.Emit(span, Op::kPoll);
  return spot;
}

// So that a native or a C function can be a function value like any other.
void Generator::ForwardToNative() {
  const int32_t results = ResultSlots(typed_.type);
  code_.Take(std::max(ParameterSlots(typed_.type), results));
  code_
      .Emit(typed_.span, typed_.native != nullptr ? Op::kCallNative : Op::kCallForeign, 0, 0,
            results)
      .set_wide(&function_);
  code_.Emit(typed_.span, Op::kReturnMany, 0, 0, results);
}

// Only deferred code captures an inout parameter, which is an address.
Kind Generator::KindOfCapture(const Variable& variable) {
  return IsBoxed(variable) || variable.is_inout ? Kind::kRef : KindOf(variable.type);
}

void Generator::BindParameters() {
  for (const Variable* parameter : typed_.parameters) {
    SlotOf(*parameter) =
        code_.Take(SlotCount(KindOfParameter({parameter->type, parameter->is_inout})));
  }
  if (function_.is_closure) BindCaptures();
  for (const Variable* parameter : typed_.parameters) {
    // The caller may only have lent its string.
    if (parameter->is_assigned && !parameter->is_inout)
      ShareSlot(typed_.span, parameter->type, SlotOf(*parameter));
    if (!IsBoxed(*parameter)) continue;
    const int32_t value = std::exchange(SlotOf(*parameter), code_.Take());
    Box(*parameter, value, typed_.span);
  }
  for (const Variable* parameter : typed_.parameters) NoteLocal(*parameter);
}

void Generator::BindCaptures() {
  const int32_t closure = code_.Take();
  int32_t offset = sizeof(Closure);
  for (const Variable* captured : typed_.captures) {
    const Kind kind = KindOfCapture(*captured);
    SlotOf(*captured) = code_.Take(SlotCount(kind));
    code_.Emit(typed_.span, {Op::kLoad, kind}, SlotOf(*captured), closure, offset);
    NoteLocal(*captured, offset);
    offset += SlotCount(kind) * static_cast<int32_t>(sizeof(Slot));
  }
}

void Generator::Generate(const typed::FunctionValue& value, int32_t target) {
  if (Global* replaceable = linker_.Of(value.function->id).global)
    return code_.Emit(value.span, Op::kLoadGlobal, target).set_wide(replaceable);
  Function* function = linker_.Require(value.function);
  if (!function->is_closure) {
    return code_.Emit(value.span, Op::kConstant, target).set_wide(&function->value);
  }
  const int32_t creation = code_.here();
  code_.Emit(value.span, Op::kNew, target).set_wide(&function->shape.layout);
  const int32_t address = code_.Take();
  code_.Emit(value.span, {Op::kConstant, Kind::kI64}, address).set_wide(function);
  code_.Emit(value.span, {Op::kStore, Kind::kI64}, address, target, sizeof(gc::Cell));
  std::vector<gc::Run> runs;
  size_t size = sizeof(Closure);
  for (const Variable* captured : value.function->captures) {
    const Kind kind = KindOfCapture(*captured);
    if (kind != Kind::kRef) ShareSlot(value.span, captured->type, SlotOf(*captured));
    code_.Emit(value.span, {Op::kStore, kind}, SlotOf(*captured), target,
               static_cast<int32_t>(size));
    if (IsTraced(kind))
      runs.push_back({.offset = size - sizeof(gc::Cell), .tagged = kind == Kind::kDyn});
    size += SlotCount(kind) * sizeof(Slot);
  }
  function->shape.layout = {size - sizeof(gc::Cell), linker_.program_.arena.Copy(runs),
                            kClosureCell};
  function_.code[creation].b = static_cast<int32_t>(size);
}

// A function may run before the declaration of a global that it uses.
void Generator::DefaultFileVariables() {
  for (const Variable* variable : typed_.file_variables) {
    const Type* type = variable->type;
    if (IsInSlot(*variable) || linker_.Of(variable->id).is_inherited ||
        !(IsInlineElement(type) || FieldNeedsDefault(type)))
      continue;
    const Temporaries temporaries(code_);
    const int32_t value = code_.Take(type);
    Generate(typed::Default{{{}, false, typed_.span, type}}, value);
    Store(Locate(*variable, typed_.span), value);
  }
}

void Generator::DeclareReplaceableFunctions() {
  const Temporaries temporaries(code_);
  for (const typed::Function* function : linker_.typed_->replaceable) {
    const int32_t value = code_.Take();
    code_.Emit(function->span, Op::kConstant, value).set_wide(&linker_.Require(function)->value);
    code_.Emit(function->span, {Op::kStoreGlobal, Kind::kRef, true}, value)
        .set_wide(linker_.Of(function->id).global);
  }
}

void Generator::ReturnDefaults() {
  const int32_t first = code_.top();
  for (const Type* type : typed_.type->results) {
    const int32_t slot = code_.Take(type);
    const Temporaries temporaries(code_);
    Generate(typed::Default{{{}, false, typed_.span, type}}, slot);
  }
  code_.Emit(typed_.span, Op::kReturnMany, 0, first, code_.top() - first);
}

void Generator::Generate(const typed::Return& statement) {
  const Temporaries temporaries(code_);
  if (statement.values.size() == 1) {
    const Expr* value = statement.values[0];
    const int32_t slot = OperandToStore(value);
    return Leave(0,
                 [&] { code_.Emit(statement.span, {Op::kReturn, KindOf(value->type)}, 0, slot); });
  }
  const int32_t first = code_.top();
  for (const Expr* value : statement.values) {
    const int32_t slot = code_.Take(value->type);
    Into(value, slot);
    Share(value, slot);
  }
  Leave(0, [&] { code_.Emit(statement.span, Op::kReturnMany, 0, first, code_.top() - first); });
}

// Whether nothing can write to the string in `argument` until the call ends.
bool Generator::CanLend(const Expr* argument, typed::Exprs arguments) {
  const auto* name = argument->As<typed::VariableRef>();
  if (name == nullptr) return false;
  const Variable& variable = *name->variable;
  const bool is_private =
      IsInSlot(variable) ||
      (variable.is_file_level && variable.owner == &typed_ && !variable.is_assigned_elsewhere);
  return is_private && (!variable.is_volatile ||
                        (!AnyHasEffects(arguments) &&
                         std::ranges::count(arguments, &variable, AddressedVariable) == 0));
}

// `callee` is null unless the call can reach no other script function. `loans` has a spare slot for
// each string that a place holds, and is left with those that are to be reclaimed.
void Generator::PassArguments(typed::Exprs arguments, Lending lending, const Function* callee,
                              std::vector<int32_t>* loans) {
  const int32_t first = code_.top();
  size_t lent = 0;
  const auto is_slot_address = [&](const Expr* argument) {
    return AddressedVariable(argument) != nullptr && IsInSlot(*AddressedVariable(argument));
  };
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Expr* argument = arguments[i];
    const int32_t slot = code_.Take(argument->type);
    if (is_slot_address(argument)) continue;
    if (const auto* clone = argument->As<typed::Clone>()) {
      const Temporaries temporaries(code_);
      Generate(*clone, slot, AnyHasEffects(arguments.subspan(i + 1)) ? nullptr : callee);
      continue;
    }
    Into(argument, slot);
    if (!linker_.tracks_sharing_ || KindOf(argument->type) < Kind::kStr) continue;
    const bool lends = (lending == Lending::kAll && !AnyHasEffects(arguments.subspan(i + 1))) ||
                       (lending != Lending::kNone && CanLend(argument, arguments));
    if (lends) continue;
    if (loans != nullptr && IsStoredString(argument)) {
      code_.Emit(argument->span, {Op::kLend, Kind::kStr}, (*loans)[lent++], slot);
    } else {
      Share(argument, slot);
    }
  }
  if (loans != nullptr) loans->resize(lent);
  // These come last, so that compiled code need keep such a variable in memory only for the call.
  int32_t slot = first;
  for (const Expr* argument : arguments) {
    if (is_slot_address(argument)) Into(argument, slot);
    slot += SlotCount(argument->type);
  }
}

// For an `init`, `place_self` fills the first argument once the others are ready.
void Generator::Invoke(const typed::Call& call, int32_t target,
                       const std::function<void(int32_t)>& place_self) {
  const Temporaries temporaries(code_);
  for (const typed::Stmt* statement : call.before) Generate(statement);
  const typed::Function* callee = call.function;
  int32_t closure = callee == nullptr ? Operand(call.value, AnyHasEffects(call.arguments)) : 0;
  if (callee != nullptr && linker_.Of(callee->id).global != nullptr) {
    closure = code_.Take();
    Generate(
        typed::FunctionValue{{{}, false, call.span, callee->type}, std::exchange(callee, nullptr)},
        closure);
  }
  std::vector<int32_t> loans(
      linker_.tracks_sharing_ ? std::ranges::count_if(call.arguments, IsStoredString) : 0);
  for (int32_t& slot : loans) slot = code_.Take();
  const int32_t first = code_.Take(kFrameHeader) + kFrameHeader;
  if (place_self) code_.Take();
  const bool is_native = callee != nullptr && callee->body == nullptr;
  const bool is_virtual =
      call.dispatch == Dispatch::kMethod && (callee->is_overridden || linker_.options_.may_grow());
  const bool is_known_script = callee != nullptr && !is_native && !is_virtual;
  PassArguments(call.arguments, is_native && !is_virtual ? Lending::kAll : Lending::kLocals,
                is_known_script ? linker_.Require(call.function) : nullptr, &loans);
  if (place_self) place_self(first);
  const int32_t results = ResultSlots(call.signature());
  if (target == kDiscarded) target = first;
  const int32_t after_arguments = code_.Take(std::max(1, first + results - code_.top()));

  const auto profile = [&] { return linker_.program_.arena.New<CallProfile>(call.signature()); };
  if (callee == nullptr) {
    code_.Emit(call.span, Op::kMove, after_arguments, closure);
    code_.Emit(call.span, Op::kCallValue, target, first, after_arguments).set_wide(profile());
  } else if (is_virtual) {
    code_.Emit(call.span, Op::kCallMethod, target, first, callee->method_number)
        .set_wide(profile());
  } else {
    const auto* receiver =
        call.dispatch == Dispatch::kMethod ? call.arguments[0]->As<typed::VariableRef>() : nullptr;
    const bool is_self = receiver != nullptr && typed_.method_number >= 0 &&
                         receiver->variable == typed_.parameters[0];
    if (call.dispatch == Dispatch::kMethod && !is_self)
      code_.Emit(call.span, Op::kCheckNull, 0, first);
    const Op op = callee->native != nullptr ? Op::kCallNative : Op::kCall;
    code_.Emit(call.span, op, target, first, results).set_wide(linker_.Require(call.function));
    if (linker_.options_.is_profiled && is_native) code_.Emit(call.span, Op::kPoll);
  }

  for (const int32_t slot : loans) code_.Emit(call.span, {Op::kReclaim, Kind::kStr}, 0, slot);
  for (const Expr* argument : call.arguments) {
    const Variable* variable = AddressedVariable(argument);
    if (variable != nullptr && IsInSlot(*variable))
      code_.Emit(call.span, {Op::kReload, KindOf(variable->type)}, SlotOf(*variable));
  }
  for (const typed::Stmt* statement : call.after) Generate(statement);
  ProbeReturn(call.span);
}

void Generator::Generate(const typed::Call& call, int32_t target) {
  const Native* native = call.function != nullptr ? call.function->native : nullptr;
  if (native != nullptr && native->intrinsic == Intrinsic::kStrLength) {
    code_.Emit(call.span, {Op::kLength, Kind::kStr}, target, Operand(call.arguments[0]));
    return;
  }
  const size_t results = call.signature()->results.size();
  const bool has_inout = std::ranges::any_of(call.signature()->parameters, &Parameter::is_inout);
  if (results == 0) return Invoke(call, kDiscarded);
  if (results == 1 && !has_inout) return Invoke(call, target);
  // The target has room for only one result, and may be a variable that is passed inout.
  const int32_t all = code_.Take(ResultSlots(call.signature()));
  Invoke(call, all);
  if (call.check_result != nullptr)
    CallWithReference(call.span, call.check_result, all + ResultSlots(call.signature()) - 1);
  Move(call.span, call.type, target, all);
}

// `function` takes that one argument, and has no result.
void Generator::CallWithReference(Span span, const typed::Function* function, int32_t argument) {
  const Temporaries temporaries(code_);
  const int32_t first = code_.Take(kFrameHeader + 1) + kFrameHeader;
  code_.Emit(span, Op::kMove, first, argument);
  code_.Emit(span, Op::kCall, first, first).set_wide(linker_.Require(function));
}

// Each class sets its own fields, the base class first. If an initialiser could see a list or a map
// that has not been set yet, they all get their defaults beforehand.
void Generator::InitializeFields(const typed::Class& type, int32_t instance, Span span) {
  std::vector<const typed::Class*> lineage;
  for (const typed::Class* each = &type; each != nullptr; each = each->base)
    lineage.insert(lineage.begin(), each);
  if (std::ranges::any_of(lineage, &typed::Class::initializer_reads_self)) {
    for (const typed::Class* each : lineage) SetDefaults(span, each->type, instance, 0);
  }
  for (const typed::Class* each : lineage) {
    if (each->initializer != nullptr) CallWithReference(span, each->initializer, instance);
  }
}

void Generator::Generate(const typed::New& creation, int32_t target) {
  // Where nothing can tell, the arguments come first, so that the stores in `init` follow the
  // allocation directly and need no barrier.
  const bool allocates_late = creation.init != nullptr && !HasInitializers(creation.instance_of);
  if (!allocates_late) {
    Allocate(creation.span, creation.type, target);
    InitializeFields(*creation.instance_of, target, creation.span);
  }
  if (creation.init == nullptr) return;
  Invoke(*creation.init, kDiscarded, [&](int32_t self) {
    if (allocates_late) Allocate(creation.span, creation.type, target);
    code_.Emit(creation.span, Op::kMove, self, target);
  });
}

void Generator::Generate(const typed::Spawn& statement) {
  const Temporaries temporaries(code_);
  const int32_t function = Operand(statement.function, AnyHasEffects(statement.arguments));
  const int32_t first = code_.top();
  PassArguments(statement.arguments, Lending::kNone);
  const int32_t last = code_.Take();
  code_.Emit(statement.span, Op::kMove, last, function);
  code_.Emit(statement.span, Op::kSpawn, 0, first, last)
      .set_wide(linker_.program_.arena.New<CallProfile>(statement.function->type));
}

}  // namespace fw::codegen
