#include "runtime/bytecode/disassembler.h"

#include <fmt/core.h>

#include "runtime/object/number_text.h"

namespace fw::bytecode {
namespace {

constexpr std::string_view kKindNames[] = {"i8", "i32", "i64", "f32", "f64", "ref", "str", "dyn"};

std::string DescribeBits(const Instruction& instruction) {
  switch (instruction.kind()) {
    case Kind::kI8:
    case Kind::kI32: return std::to_string(instruction.d);
    case Kind::kF32: return fmt::format("{}", instruction.wide<float>());
    case Kind::kF64: return fmt::format("{}", instruction.wide<double>());
    case Kind::kStr: {
      const Str text = instruction.wide<Str>();
      return fmt::format("{:?}", text.view().substr(0, 40));
    }
    case Kind::kRef: return instruction.wide() == 0 ? "null" : "<address>";
    default: return std::to_string(instruction.wide<int64_t>());
  }
}

std::string DescribeWide(const Instruction& instruction) {
  switch (instruction.info().wide) {
    case Wide::kBits: return DescribeBits(instruction);
    case Wide::kType: return Spell(instruction.wide<const Type*>());
    case Wide::kGlobal: return std::string(instruction.wide<Global*>()->name);
    case Wide::kFunction: return std::string(instruction.wide<Function*>()->name);
    case Wide::kTypePair: return Spell(instruction.wide<TypePair*>()->to);
    default: return "";
  }
}

std::string Describe(const Instruction& instruction, size_t at) {
  const OpInfo& info = instruction.info();
  std::string name(info.name);
  if (!std::has_single_bit(info.kinds))
    name.append(".").append(kKindNames[static_cast<int>(instruction.kind())]);
  if (instruction.variant() && (info.traits & kHasVariant) != 0) name += "*";
  std::string text = fmt::format("{:<24}", name);
  for (int index = 0; index < 4; ++index) {
    const int32_t operand = instruction.operand(index);
    const Role role = instruction.OperandRole(index);
    if (role != info.operands[index].role) text += " " + DescribeBits(instruction);
    if (role == Role::kUnused) continue;
    const bool is_number = role == Role::kNumber || role == Role::kCount;
    text += role == Role::kTarget ? fmt::format(" @{}", at + operand)
                                  : fmt::format(" {}{}", is_number ? "" : "r", operand);
  }
  text += " " + DescribeWide(instruction);
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace

std::string Disassemble(const Function& function) {
  std::string text = fmt::format("fun {} in {}, {} slots\n", function.name, function.source->name(),
                                 function.frame_size);
  for (size_t at = 0; at < function.code.size(); ++at) {
    text += fmt::format("{:>6}  line {:<5} {}\n", at,
                        function.source->PositionOf(function.places[at].begin).line,
                        Describe(function.code[at], at));
  }
  return text;
}

}  // namespace fw::bytecode
