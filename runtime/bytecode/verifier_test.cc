#include "runtime/bytecode/verifier.h"

#include <gtest/gtest.h>

#include "runtime/object/type_table.h"

namespace fw::bytecode {
namespace {

Instruction Make(Op op, Kind kind, int32_t a, int32_t b = 0, int32_t c = 0) {
  return {.code = Instruction::Code(op, kind, false), .a = a, .b = b, .c = c};
}

// Of a function from an int to an int, with two slots.
std::string FlawIn(std::vector<Instruction> code) {
  TypeTable types;
  const Parameter parameter{&kIntType};
  const Function function{.name = "f",
                          .type = types.FunctionOf({&parameter, 1}, {&parameter.type, 1}),
                          .frame_size = 2,
                          .code = std::move(code)};
  return Verify(function).value_or("");
}

const Instruction kDouble = Make(Op::kAdd, Kind::kI32, 1, 0, 0);
const Instruction kReturn = Make(Op::kReturn, Kind::kI32, 0, 1);

TEST(Verifier, AcceptsSoundCode) { EXPECT_EQ(FlawIn({kDouble, kReturn}), ""); }

TEST(Verifier, FollowsControl) {
  EXPECT_EQ(FlawIn({kDouble}), "f, instruction 1: the code runs off its end");
  EXPECT_EQ(FlawIn({Make(Op::kJump, Kind::kRef, -1)}), "f, instruction 0: a jump leaves the code");
  EXPECT_EQ(FlawIn({{Instruction::kCodeCount}}), "f, instruction 0: there is no such instruction");
}

TEST(Verifier, KnowsWhatSlotsHold) {
  EXPECT_EQ(FlawIn({Make(Op::kAdd, Kind::kI32, 2)}),
            "f, instruction 0: a slot is outside the frame");
  EXPECT_EQ(FlawIn({Make(Op::kAdd, Kind::kF64, 1)}),
            "f, instruction 0: slot 0 does not hold what is read");
  EXPECT_EQ(FlawIn({Make(Op::kJumpIfLess, Kind::kI32, 2), kDouble, kReturn}),
            "f, instruction 2: slot 1 does not hold what is read");
}

}  // namespace
}  // namespace fw::bytecode
