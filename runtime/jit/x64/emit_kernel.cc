// Vector loops, in AVX2. Step n has register ymm n, and the offset into every stream is in rax.

#include "runtime/jit/x64/emitter.h"

namespace fw::jit::x64 {
namespace {

using namespace asmjit::x86;  // NOLINT(google-build-using-namespace): the registers' names.
using asmjit::InstId;

constexpr Gp kStreams[Kernel::kMaxStreams] = {rdi, rsi, rcx, r8, r9, r10, r11};

InstId VectorInstruction(Opcode op, Rep rep) {
  using namespace Inst86;  // NOLINT(google-build-using-namespace): the instructions' names.
  const auto by_rep = [&](InstId i32, InstId i64, InstId f32, InstId f64) {
    return rep == Rep::kI32 ? i32 : rep == Rep::kI64 ? i64 : rep == Rep::kF32 ? f32 : f64;
  };
  switch (op) {
    case Opcode::kSubtract: return by_rep(kIdVpsubd, kIdVpsubq, kIdVsubps, kIdVsubpd);
    case Opcode::kMultiply: return by_rep(kIdVpmulld, kIdNone, kIdVmulps, kIdVmulpd);
    case Opcode::kDivide: return by_rep(kIdNone, kIdNone, kIdVdivps, kIdVdivpd);
    case Opcode::kMinimum: return by_rep(kIdNone, kIdNone, kIdVminps, kIdVminpd);
    case Opcode::kMaximum: return by_rep(kIdNone, kIdNone, kIdVmaxps, kIdVmaxpd);
    case Opcode::kAnd: return kIdVpand;
    case Opcode::kOr: return kIdVpor;
    case Opcode::kXor: return kIdVpxor;
    default: return by_rep(kIdVpaddd, kIdVpaddq, kIdVaddps, kIdVaddpd);
  }
}

void EmitStep(Assembler& a, const Kernel::Step& step, const Ymm& own) {
  const Ymm left = ymm(step.left);
  switch (step.op) {
    case Opcode::kParameter: break;
    case Opcode::kLoad: a.vmovdqu(own, ptr(kStreams[step.number], rax)); break;
    case Opcode::kStore: a.vmovdqu(ptr(kStreams[step.number], rax), left); break;
    case Opcode::kShiftLeft: a.vpslld(own, left, step.number); break;
    case Opcode::kShiftRight: a.vpsrad(own, left, step.number); break;
    case Opcode::kSqrt: a.vsqrtpd(own, left); break;
    default:
      a.emit(VectorInstruction(step.op, step.rep), own, left,
             step.op == Opcode::kPhi ? own : ymm(step.right));
  }
}

// Adds up the lanes of `sum` into `result`.
void Total(Assembler& a, const Ymm& sum, Rep rep, const Mem& result) {
  const InstId add = VectorInstruction(Opcode::kAdd, rep);
  a.vextracti128(kSpareFloat, sum, 1);
  a.emit(add, sum.xmm(), sum.xmm(), kSpareFloat);
  for (int bytes = 8; bytes >= (rep == Rep::kI32 ? 4 : 8); bytes /= 2) {
    a.vpsrldq(kSpareFloat, sum.xmm(), bytes);
    a.emit(add, sum.xmm(), sum.xmm(), kSpareFloat);
  }
  a.vmovq(result, sum.xmm());
}

}  // namespace

void EmitKernel(Assembler& a, const Kernel& kernel) {
  const auto input = [](int64_t index) {
    return ptr(rsp, static_cast<int32_t>(index * sizeof(Slot)));
  };
  const auto for_each_step = [&](auto emit) {
    for (uint32_t n = 0; n < kernel.steps.size(); ++n) emit(kernel.steps[n], ymm(n));
  };
  const InstId broadcast = kernel.lane_bytes == 1   ? Inst86::kIdVpbroadcastb
                           : kernel.lane_bytes == 4 ? Inst86::kIdVpbroadcastd
                                                    : Inst86::kIdVpbroadcastq;
  for (int stream = 0; stream < kernel.stream_count; ++stream)
    a.mov(kStreams[stream], input(stream));
  a.mov(rdx, input(kernel.stream_count));
  for_each_step([&](const Kernel::Step& step, const Ymm& own) {
    if (step.op == Opcode::kParameter)
      a.emit(broadcast, own, input(kernel.stream_count + 1 + step.number));
    if (step.op == Opcode::kPhi) a.vpxor(own, own, own);
  });
  const Label turn = a.newLabel();
  const Label test = a.newLabel();
  a.xor_(eax, eax);
  a.jmp(test);
  a.align(asmjit::AlignMode::kCode, 32);
  a.bind(turn);
  for_each_step([&](const Kernel::Step& step, const Ymm& own) { EmitStep(a, step, own); });
  a.add(rax, Kernel::kBytes);
  a.bind(test);
  a.cmp(rax, rdx);
  a.jb(turn);
  for_each_step([&](const Kernel::Step& step, const Ymm& own) {
    if (step.op == Opcode::kPhi) Total(a, own, step.rep, input(0));
  });
  a.vzeroupper();
}

}  // namespace fw::jit::x64
