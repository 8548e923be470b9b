// Vector loops, in AVX2. The offset into every stream is in rax, and its end in rdx.

#include <algorithm>

#include "runtime/jit/x64/emitter.h"

namespace fw::jit::x64 {
namespace {

using namespace asmjit::x86;  // NOLINT(google-build-using-namespace): the registers' names.
using asmjit::InstId;
using Step = Kernel::Step;

constexpr Ymm kScratch = ymm15;

InstId VectorInstruction(Opcode op, Rep rep) {
  using namespace Inst86;  // NOLINT(google-build-using-namespace): the instructions' names.
  const auto by_rep = [&](InstId i32, InstId i64, InstId f32, InstId f64) {
    return rep == Rep::kI32 ? i32 : rep == Rep::kI64 ? i64 : rep == Rep::kF32 ? f32 : f64;
  };
  switch (op) {
    case Opcode::kAdd: return by_rep(kIdVpaddd, kIdVpaddq, kIdVaddps, kIdVaddpd);
    case Opcode::kSubtract: return by_rep(kIdVpsubd, kIdVpsubq, kIdVsubps, kIdVsubpd);
    case Opcode::kMultiply: return by_rep(kIdVpmulld, kIdNone, kIdVmulps, kIdVmulpd);
    case Opcode::kDivide: return by_rep(kIdNone, kIdNone, kIdVdivps, kIdVdivpd);
    case Opcode::kMinimum: return by_rep(kIdNone, kIdNone, kIdVminps, kIdVminpd);
    case Opcode::kMaximum: return by_rep(kIdNone, kIdNone, kIdVmaxps, kIdVmaxpd);
    case Opcode::kShiftLeft: return rep == Rep::kI32 ? kIdVpslld : kIdVpsllq;
    case Opcode::kShiftRight: return rep == Rep::kI32 ? kIdVpsrad : kIdNone;
    case Opcode::kAnd: return kIdVpand;
    case Opcode::kOr: return kIdVpor;
    case Opcode::kXor: return kIdVpxor;
    case Opcode::kSqrt: return kIdVsqrtpd;
    default: return kIdNone;
  }
}

class KernelWriter {
 public:
  KernelWriter(Assembler& a, const Kernel& kernel) : a_(a), kernel_(kernel) {}

  void Run() {
    for (int stream = 0; stream < kernel_.stream_count; ++stream)
      a_.mov(kStreams[stream], ScratchSlot(stream));
    a_.mov(rdx, ScratchSlot(kernel_.stream_count));
    for (const Step& step : kernel_.steps) Prepare(step);
    const Label iteration = a_.newLabel();
    const Label test = a_.newLabel();
    a_.xor_(eax, eax);
    a_.jmp(test);
    a_.align(asmjit::AlignMode::kCode, kTarget.vector_bytes);
    a_.bind(iteration);
    for (const Step& step : kernel_.steps) Emit(step, ymm(step.place));
    a_.add(rax, kTarget.vector_bytes);
    a_.bind(test);
    a_.cmp(rax, rdx);
    a_.jb(iteration);
    a_.bind(done_);
    a_.mov(ScratchSlot(0), rax);
    for (const Step& step : kernel_.steps) {
      if (step.op == Opcode::kPhi) Total(step, ScratchSlot(1));
    }
    a_.vzeroupper();
  }

 private:
  [[nodiscard]] Ymm Of(int step) const { return ymm(kernel_.steps[step].place); }

  void Prepare(const Step& step) {
    const Mem value = ScratchSlot(kernel_.stream_count + 1 + step.number);
    if (step.op == Opcode::kPhi && !step.is_checked) {
      a_.emit(step.rep == Rep::kI32 ? Inst86::kIdVmovd : Inst86::kIdVmovq, xmm(step.place), value);
    } else if (step.op == Opcode::kParameter || step.op == Opcode::kPhi) {
      a_.emit(kernel_.lane_bytes == 1   ? Inst86::kIdVpbroadcastb
              : kernel_.lane_bytes == 4 ? Inst86::kIdVpbroadcastd
                                        : Inst86::kIdVpbroadcastq,
              ymm(step.place), value);
    }
  }

  void Emit(const Step& step, const Ymm& own) {
    const InstId id = VectorInstruction(step.op, step.rep);
    switch (step.op) {
      case Opcode::kParameter: break;
      case Opcode::kLoad: a_.vmovdqu(own, ptr(kStreams[step.number], rax)); break;
      case Opcode::kCheck: LeaveOnOverflow(kernel_.steps[step.number], own); break;
      case Opcode::kStore: a_.vmovdqu(ptr(kStreams[step.number], rax), Of(step.left)); break;
      case Opcode::kShiftLeft:
      case Opcode::kShiftRight: a_.emit(id, own, Of(step.left), step.number); break;
      case Opcode::kSqrt: a_.emit(id, own, Of(step.left)); break;
      case Opcode::kAbs:
        a_.vpsllq(own, Of(step.left), 1);
        a_.vpsrlq(own, own, 1);
        break;
      case Opcode::kCompare: Compare(step, own); break;
      case Opcode::kSelect: a_.vblendvps(own, Of(step.right), Of(step.left), Of(step.mask)); break;
      case Opcode::kPhi:
        a_.emit(VectorInstruction(Opcode::kAdd, step.rep), own, own, Of(step.left));
        break;
      default: a_.emit(id, own, Of(step.left), Of(step.right));
    }
  }

  // It may leave when nothing overflowed, but never stays when something did.
  void LeaveOnOverflow(const Step& checked, const Ymm& own) {
    const bool is_wide = checked.rep == Rep::kI64;
    const Ymm left = Of(checked.left);
    const Ymm result = ymm(checked.place);
    if (checked.op == Opcode::kPhi) {
      // The bits above twice the bias, of the sum that is about to be made.
      a_.emit(VectorInstruction(Opcode::kAdd, checked.rep), own, result, left);
      if (BytesOf(checked.rep) < kernel_.lane_bytes) a_.vpsllq(own, own, 32);
      a_.emit(is_wide ? Inst86::kIdVpsrlq : Inst86::kIdVpsrld, own, own,
              asmjit::Imm(Kernel::BiasBit(checked.rep) + 1));
      a_.vptest(own, own);
    } else if (checked.op == Opcode::kMultiply) {
      TestProduct(own, left, Of(checked.right), result);
    } else {
      // By the signs: the result's differs from the left's, although the right's did not oppose it.
      a_.vpxor(own, left, Of(checked.right));
      a_.vpxor(kScratch, left, result);
      a_.emit(checked.op == Opcode::kAdd ? Inst86::kIdVpandn : Inst86::kIdVpand, own, own,
              kScratch);
      a_.emit(is_wide ? Inst86::kIdVtestpd : Inst86::kIdVtestps, own, own);
    }
    a_.jnz(done_);
  }

  // A product that wrapped is at least 2^32 from the one in floating point. So large a difference
  // converts to the least integer, which alone stays negative when its sign is removed.
  void TestProduct(const Ymm& own, const Ymm& left, const Ymm& right, const Ymm& product) {
    a_.vcvtdq2ps(own, left);
    a_.vcvtdq2ps(kScratch, right);
    a_.vmulps(own, own, kScratch);
    a_.vcvtdq2ps(kScratch, product);
    a_.vsubps(own, own, kScratch);
    a_.vcvttps2dq(own, own);
    a_.vpabsd(own, own);
    a_.vtestps(own, own);
  }

  void Compare(const Step& step, const Ymm& own) {
    using enum VCmpImm;
    constexpr VCmpImm kPredicates[] = {kEQ_OQ, kNEQ_UQ, kLT_OQ, kLE_OQ, kGT_OQ, kGE_OQ};
    const bool is_wide = kernel_.lane_bytes == sizeof(Slot);
    if (IsFloat(step.rep)) {
      a_.emit(is_wide ? Inst86::kIdVcmppd : Inst86::kIdVcmpps, own, Of(step.left), Of(step.right),
              asmjit::Imm(kPredicates[static_cast<int>(step.comparison)]));
    } else if (step.comparison == Comparison::kEqual) {
      a_.emit(is_wide ? Inst86::kIdVpcmpeqq : Inst86::kIdVpcmpeqd, own, Of(step.left),
              Of(step.right));
    } else {
      const bool swaps = step.comparison == Comparison::kLess;
      a_.emit(is_wide ? Inst86::kIdVpcmpgtq : Inst86::kIdVpcmpgtd, own,
              Of(swaps ? step.right : step.left), Of(swaps ? step.left : step.right));
    }
  }

  // Each lane has a part of the sum.
  void Total(const Step& step, const Mem& result) {
    const Xmm sum = xmm(step.place);
    const InstId add = VectorInstruction(Opcode::kAdd, step.rep);
    a_.vextracti128(kScratchFloat, sum.ymm(), 1);
    a_.emit(add, sum, sum, kScratchFloat);
    for (int bytes = 8; bytes >= kernel_.lane_bytes; bytes /= 2) {
      a_.vpsrldq(kScratchFloat, sum, bytes);
      a_.emit(add, sum, sum, kScratchFloat);
    }
    a_.vmovq(result, sum);
  }

  Assembler& a_;
  const Kernel& kernel_;
  Label done_ = a_.newLabel();
};

}  // namespace

bool HasVectorForm(const Inst* inst) {
  const bool shifts = inst->Is(Opcode::kShiftLeft) || inst->Is(Opcode::kShiftRight);
  if (shifts && !inst->inputs[1]->IsConstant()) return false;
  return inst->Is(Opcode::kAbs) || VectorInstruction(inst->op, inst->rep) != Inst86::kIdNone;
}

void EmitKernel(Assembler& a, const Kernel& kernel) { KernelWriter(a, kernel).Run(); }

}  // namespace fw::jit::x64
