// The SSA form as text, for `flowwing disasm`.

#include <fmt/core.h>

#include "runtime/jit/ir.h"

namespace fw::jit {
namespace {

#define FW_NAME(name) #name,
constexpr std::string_view kOpcodeNames[] = {FW_OPCODES(FW_NAME)};
constexpr std::string_view kRepNames[] = {"", ".i32", ".i64", ".f32", ".f64"};
constexpr std::string_view kComparisonNames[] = {"==", "!=", "<", "<=", ">", ">="};

std::string Name(const Inst* value) {
  if (!value->IsConstant()) return fmt::format("v{}", value->id);
  if (IsFloat(value->rep)) return fmt::format("{}", FloatValue(value));
  return std::abs(value->number / 2) < (1 << 21)
             ? std::to_string(value->number)
             : fmt::format("{:#x}", static_cast<uint64_t>(value->number));
}

std::string Line(const Inst& inst) {
  using enum Opcode;
  std::string text = inst.rep == Rep::kNone ? "    " : fmt::format("    {} = ", Name(&inst));
  text.append(kOpcodeNames[static_cast<int>(inst.op)])
      .append(kRepNames[static_cast<int>(inst.rep)]);
  if (inst.Is(kCompare) || inst.Is(kSelect) || inst.Is(kCheck) || inst.Is(kBranch)) {
    text += fmt::format(" {}{}", kComparisonNames[static_cast<int>(inst.condition.comparison)],
                        inst.condition.is_unsigned ? "u" : "");
  }
  if (inst.Is(kCall) && inst.callee->function != nullptr)
    text.append(" ").append(inst.callee->function->name);
  if (inst.Is(kCall) && inst.callee->instruction != nullptr)
    text.append(" ").append(inst.callee->instruction->info().name);
  for (const Inst* input : inst.inputs) text += " " + Name(input);
  if (inst.scale != 0) text += fmt::format("*{}", 1 << inst.scale);
  if (inst.number != 0) text += fmt::format(" [{}]", inst.number);
  if (inst.IsChecked()) text += " checked";
  return text + (inst.needs_barrier ? " with barrier" : "");
}

}  // namespace

std::string Graph::Describe() const {
  std::string text;
  for (const Block* block : blocks) {
    text += fmt::format("  b{}:{}{}\n", block->index, block->IsLoopHeader() ? " loop" : "",
                        block->is_cold ? " cold" : "");
    for (const Inst* phi : block->phis) text += Line(*phi) + "\n";
    for (const Inst* inst : block->insts) text += Line(*inst) + (inst != block->last() ? "\n" : "");
    for (const Block* next : block->successors) text += fmt::format(" b{}", next->index);
    text += "\n";
  }
  return text;
}

}  // namespace fw::jit
