#include "runtime/parallel/reach.h"

namespace fw::parallel {

using bytecode::Op;
using bytecode::Wide;

Mentions::Mentions(const Program& program) {
  for (const Function& function : program.functions)
    function_values_.insert(std::bit_cast<gc::Word>(&function.value));
}

const gc::Layout* Mentions::FunctionAt(gc::Word word) const {
  return function_values_.contains(word) ? std::bit_cast<const Closure*>(word)->layout : nullptr;
}

// It is stored only when whole, since memory may run out before that.
const Mentions::Named& Mentions::Of(const gc::Layout* layout) {
  const auto found = known_.find(layout);
  return (found != known_.end() ? found : known_.emplace(layout, Find(layout)).first)->second;
}

Mentions::Named Mentions::Find(const gc::Layout* layout) const {
  Named named;
  if (layout->role == kTypedCell) {
    const auto* type = reinterpret_cast<const Type*>(layout);
    for (const Function* method : std::span(type->methods, type->method_count)) {
      if (method != nullptr) named.layouts.push_back(&method->shape.layout);
    }
    if (type->to_string != nullptr) named.layouts.push_back(type->to_string->layout);
    return named;
  }
  for (const auto& instruction : reinterpret_cast<const ClosureShape*>(layout)->function->code) {
    const Wide wide = instruction.info().wide;
    if (wide == Wide::kFunction)
      named.layouts.push_back(&instruction.wide<Function*>()->shape.layout);
    if (wide == Wide::kLayout) named.layouts.push_back(instruction.wide<const gc::Layout*>());
    if (instruction.op() == Op::kConstant && instruction.kind() == Kind::kRef)
      named.layouts.push_back(FunctionAt(instruction.wide()));
    if (wide == Wide::kGlobal && !instruction.wide<Global*>()->is_standard)
      named.globals.push_back(instruction.wide<Global*>());
  }
  return named;
}

void Reach::Add(const gc::Layout* layout) {
  if (seen_.contains(layout)) return;
  for (std::vector pending = {layout}; !pending.empty();) {
    const gc::Layout* next = pending.back();
    pending.pop_back();
    if (next == nullptr || next->role < kClosureCell || !seen_.insert(next).second) continue;
    const auto& [layouts, globals] = mentions_.Of(next);
    pending.insert(pending.end(), layouts.begin(), layouts.end());
    for (Global* global : globals) {
      if (seen_.insert(global).second) globals_.push_back(global);
    }
  }
}

}  // namespace fw::parallel
