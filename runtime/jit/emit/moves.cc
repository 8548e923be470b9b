// Where values are, and how they are moved, passed, and saved around calls.

#include <algorithm>
#include <utility>

#include "runtime/jit/emit/emitter.h"

namespace fw::jit::emit {

Few<int, 8> PassingPlaces(const Few<Rep, 8>& reps) {
  Passing passing;
  Few<int, 8> places;
  for (const Rep rep : reps) places.push_back(passing.Next(rep));
  return places;
}

Operand Emitter::SlotOf(const Inst* value) const {
  return InFrame(job_.frame.values + job_.allocation.locations[value->id].slot * kWord, value->rep);
}

Operand Emitter::PlaceOf(const Inst* value) const {
  if (value->block == nullptr) return {};
  const Location location = job_.allocation.locations[value->id];
  return location.is_register() ? Register(location.number, value->rep) : SlotOf(value);
}

Operand Emitter::PassingRegister(int place, Rep rep) const {
  const TargetInfo& target = job_.graph.target;
  return Register((IsFloat(rep) ? target.floats : target.integers).passing[place], rep);
}

void Emitter::Put(const Operand& to, const Inst* value) {
  value->block != nullptr ? Copy(to, PlaceOf(value), value->rep) : PutConstantOrCell(to, value);
}

// A cycle of moves is broken through a spare register.
void Emitter::ParallelMove(Moves moves) {
  const auto is_read = [&](const Move& move) {
    return std::ranges::any_of(moves, [&](const Move& other) {
      return &other != &move && SamePlace(other.from, move.to);
    });
  };
  while (!moves.empty()) {
    const auto free = std::ranges::find_if_not(moves, is_read);
    if (free != moves.end()) {
      free->from.isNone() ? Put(free->to, free->value)
                          : Copy(free->to, free->from, free->value->rep);
      moves.erase(free);
      continue;
    }
    const Operand blocked = moves[0].to;
    for (Move& move : moves) {
      if (!SamePlace(move.from, blocked)) continue;
      const Operand spare = Spare(move.value->rep);
      Copy(spare, std::exchange(move.from, spare), move.value->rep);
    }
  }
}

// `function`, unless it is null, goes to CalledFunction.
void Emitter::Pass(Values values, const Inst* function) {
  Passing passing;
  Moves moves;
  for (const Inst* value : values) {
    const int place = passing.Next(value->rep);
    if (place < Passing::kRegisters) {
      moves.push_back({PassingRegister(place, value->rep), PlaceOf(value), value});
    } else {
      Put(InMemory(&state.overflow[place - Passing::kRegisters]), value);
    }
  }
  if (function != nullptr) Put(CalledFunction(), function);
  ParallelMove(moves);
}

// `values` are those of all the `reps` that are used.
void Emitter::Receive(Values values, const Few<Rep, 8>& reps) {
  const Few<int, 8> places = PassingPlaces(reps);
  Moves moves;
  for (const Inst* value : values) {
    const int place = places[value->number];
    if (place < Passing::kRegisters)
      moves.push_back({PlaceOf(value), PassingRegister(place, value->rep), value});
  }
  ParallelMove(moves);
  for (const Inst* value : values) {
    const int place = places[value->number] - Passing::kRegisters;
    if (place >= 0) Finish(value, InMemory(&state.overflow[place]));
  }
}

void Emitter::SaveOrRestore(const Inst* call, bool saves) {
  const auto found = job_.allocation.to_save.find(call);
  if (found == job_.allocation.to_save.end()) return;
  for (const Inst* value : found->second) {
    const Operand reg = PlaceOf(value);
    if (!saves) Copy(reg, SlotOf(value), value->rep);
    if (saves && (saved_ & SavedBit(reg)) == 0) Copy(SlotOf(value), reg, value->rep);
    saved_ |= SavedBit(reg);
  }
}

void Emitter::Call(const Inst* call, Values results) {
  const Values inputs(call->inputs.data(), call->inputs.size());
  SaveOrRestore(call, true);
  switch (call->callee->convention) {
    case Callee::Convention::kScript:
      call->callee->function != nullptr ? Pass(inputs)
                                        : Pass(inputs.first(inputs.size() - 1), inputs.back());
      CallScript(call);
      Receive(results, ResultReps(call->callee->signature));
      break;
    case Callee::Convention::kKernel:
    case Callee::Convention::kSlots:
      CallOnSlots(call);
      for (const Inst* result : results)
        Finish(result, InFrame(static_cast<int32_t>(result->number) * kWord, result->rep));
      break;
    default: Pass(inputs); CallC(call, results);
  }
  SaveOrRestore(call, false);
}

}  // namespace fw::jit::emit
