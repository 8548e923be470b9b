#include "runtime/bytecode/program.h"

#include <algorithm>

namespace fw {

int32_t NameHash(const Field& field) {
  uint32_t hash = 0;
  for (const char c : field.name) hash = (hash * 31 + c) % 9973;
  return static_cast<int32_t>(hash) + 1;
}

Kind KindOfParameter(const Parameter& parameter) {
  return parameter.is_inout ? Kind::kRef : KindOf(parameter.type);
}

int32_t ParameterSlots(const Type* signature) {
  int32_t slots = 0;
  for (const Parameter& parameter : signature->parameters)
    slots += SlotCount(KindOfParameter(parameter));
  return slots;
}

int32_t ResultSlots(const Type* signature) {
  int32_t slots = 0;
  for (const Type* result : signature->results) slots += SlotCount(result);
  return slots;
}

const Type* SignatureOf(const bytecode::Instruction& call) {
  return call.info().wide == bytecode::Wide::kFunction ? call.wide<Function*>()->type
                                                       : call.wide<CallProfile*>()->signature;
}

int32_t Function::DeferredAt(uint32_t instruction) const {
  const auto after = std::ranges::partition_point(
      deferred, [&](const auto& change) { return change.first <= instruction; });
  return after == deferred.begin() ? 0 : after[-1].second;
}

std::vector<Kind> Function::ParameterKinds() const {
  std::vector<Kind> kinds;
  for (const Parameter& parameter : type->parameters) kinds.push_back(KindOfParameter(parameter));
  if (is_closure) kinds.push_back(Kind::kRef);
  return kinds;
}

}  // namespace fw
