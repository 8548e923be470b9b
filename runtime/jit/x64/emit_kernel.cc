// Vector loops, in AVX2. The offset into every stream is in rax, and its end in rdx.

#include "runtime/jit/x64/emitter.h"

namespace fw::jit::x64 {
namespace {

using namespace asmjit::x86;  // NOLINT(google-build-using-namespace): the registers' names.
using namespace Inst86;       // NOLINT(google-build-using-namespace): the instructions' names.
using asmjit::InstId;
using Step = Kernel::Step;

constexpr Ymm kFirstScratch = ymm(kTarget.vector_registers);
constexpr Ymm kSecondScratch = ymm(kTarget.vector_registers + 1);

InstId VectorInstruction(Opcode op, Rep rep) {
  const auto by_rep = [&](InstId i32, InstId i64, InstId f32 = kIdNone, InstId f64 = kIdNone) {
    return rep == Rep::kI32 ? i32 : rep == Rep::kI64 ? i64 : rep == Rep::kF32 ? f32 : f64;
  };
  switch (op) {
    case Opcode::kAdd: return by_rep(kIdVpaddd, kIdVpaddq, kIdVaddps, kIdVaddpd);
    case Opcode::kSubtract: return by_rep(kIdVpsubd, kIdVpsubq, kIdVsubps, kIdVsubpd);
    case Opcode::kMultiply: return by_rep(kIdVpmulld, kIdNone, kIdVmulps, kIdVmulpd);
    case Opcode::kDivide: return by_rep(kIdNone, kIdNone, kIdVdivps, kIdVdivpd);
    case Opcode::kAnd: return kIdVpand;
    case Opcode::kOr: return kIdVpor;
    case Opcode::kXor: return kIdVpxor;
    case Opcode::kShiftLeft: return by_rep(kIdVpslld, kIdVpsllq);
    case Opcode::kShiftRight: return by_rep(kIdVpsrad, kIdNone);
    case Opcode::kShiftRightUnsigned:
    case Opcode::kRotateRight: return by_rep(kIdVpsrld, kIdVpsrlq);
    case Opcode::kSelect: return by_rep(kIdVpcmpgtd, kIdVpcmpgtq);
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
    for (const Step& step : kernel_.steps) {
      if (step.op == Opcode::kParameter || step.op == Opcode::kPhi) Prepare(step);
    }
    const Label iteration = a_.newLabel();
    const Label test = a_.newLabel();
    a_.xor_(eax, eax);
    a_.jmp(test);
    a_.align(asmjit::AlignMode::kCode, kTarget.vector_bytes);
    a_.bind(iteration);
    for (const Step& step : kernel_.steps) Emit(step, ymm(step.place));
    if (kernel_.reduction) Emit(*kernel_.reduction, carried_);
    a_.add(rax, kernel_.descends ? -kTarget.vector_bytes : kTarget.vector_bytes);
    a_.bind(test);
    a_.cmp(rax, rdx);
    a_.jne(iteration);
    a_.bind(done_);
    a_.mov(ScratchSlot(0), rax);
    if (kernel_.reduction) ReduceLanes(*kernel_.reduction);
    a_.vzeroupper();
  }

 private:
  [[nodiscard]] bool is_wide() const { return kernel_.lane_bytes == kWord; }
  [[nodiscard]] Ymm Input(const Step& step, size_t position) const {
    return ymm(kernel_.steps[step.inputs[position]].place);
  }

  void Prepare(const Step& step) {
    const Mem value = ScratchSlot(kernel_.stream_count + 1 + step.number);
    const Ymm own = ymm(step.place);
    if (step.op == Opcode::kPhi) {
      carried_ = own;
      // These two would count the starting value once for each lane.
      if (kernel_.reduction->op == Opcode::kAdd || kernel_.reduction->op == Opcode::kXor) {
        a_.emit(is_wide() ? kIdVmovq : kIdVmovd, own.xmm(), value);
        return;
      }
    }
    a_.emit(kernel_.lane_bytes == 1 ? kIdVpbroadcastb
            : is_wide()             ? kIdVpbroadcastq
                                    : kIdVpbroadcastd,
            own, value);
  }

  void Emit(const Step& step, const Ymm& own) {
    const InstId id = VectorInstruction(step.op, step.rep);
    switch (step.op) {
      case Opcode::kParameter:
      case Opcode::kPhi: break;
      case Opcode::kLoad: a_.vmovdqu(own, ptr(kStreams[step.number], rax)); break;
      case Opcode::kStore: a_.vmovdqu(ptr(kStreams[step.number], rax), Input(step, 0)); break;
      case Opcode::kShiftLeft:
      case Opcode::kShiftRight:
      case Opcode::kShiftRightUnsigned: a_.emit(id, own, Input(step, 0), step.number); break;
      case Opcode::kRotateRight:
        a_.emit(id, own, Input(step, 0), step.number);
        a_.emit(VectorInstruction(Opcode::kShiftLeft, step.rep), kFirstScratch, Input(step, 0),
                8 * kernel_.lane_bytes - step.number);
        a_.vpor(own, own, kFirstScratch);
        break;
      case Opcode::kSelect: Select(step, own); break;
      default: a_.emit(id, own, Input(step, 0), Input(step, 1));
    }
    if (step.is_checked) StopOnOverflow(step, own);
  }

  // There are only == and >, so the rest swap the operands or the choices.
  void Select(const Step& step, const Ymm& own) {
    using enum Comparison;
    const Comparison comparison = step.condition.comparison;
    const size_t greater = comparison == kLess || comparison == kGreaterEqual ? 1 : 0;
    const bool negates = comparison != kEqual && comparison != kLess && comparison != kGreater;
    const InstId equal = is_wide() ? kIdVpcmpeqq : kIdVpcmpeqd;
    a_.emit(comparison <= kNotEqual ? equal : VectorInstruction(step.op, step.rep), kFirstScratch,
            Input(step, greater), Input(step, 1 - greater));
    a_.vblendvps(own, Input(step, negates ? 2 : 3), Input(step, negates ? 3 : 2), kFirstScratch);
  }

  void StopOnOverflow(const Step& step, const Ymm& result) {
    if (step.op == Opcode::kMultiply) {
      // A product that wrapped is about 2^32 or more from the one in floating point. So large a
      // difference converts to the least integer, which alone is negative without its sign.
      a_.vcvtdq2ps(kFirstScratch, Input(step, 0));
      a_.vcvtdq2ps(kSecondScratch, Input(step, 1));
      a_.vmulps(kFirstScratch, kFirstScratch, kSecondScratch);
      a_.vcvtdq2ps(kSecondScratch, result);
      a_.vsubps(kFirstScratch, kFirstScratch, kSecondScratch);
      a_.vcvttps2dq(kFirstScratch, kFirstScratch);
      a_.vpabsd(kFirstScratch, kFirstScratch);
      a_.vtestps(kFirstScratch, kFirstScratch);
    } else {
      // A sum overflows if its sign differs from both operands'. In a - b = c, a is such a sum.
      const bool adds = step.op == Opcode::kAdd;
      const Ymm sum = adds ? result : Input(step, 0);
      a_.vpxor(kFirstScratch, sum, Input(step, 1));
      a_.vpxor(kSecondScratch, result, Input(step, 0));
      a_.emit(is_wide() ? kIdVtestpd : kIdVtestps, kFirstScratch, kSecondScratch);
    }
    a_.jnz(done_);
  }

  // Folds the upper half onto the lower until one lane is left. The term's register is free now.
  void ReduceLanes(const Step& step) {
    const Ymm upper = Input(step, Input(step, 0) == carried_ ? 1 : 0);
    for (int half = kTarget.vector_bytes / 2; half >= kernel_.lane_bytes; half /= 2) {
      half == 16 ? a_.vextracti128(upper.xmm(), carried_, 1) : a_.vpsrldq(upper, carried_, half);
      Emit(step, carried_);
    }
    a_.vmovq(ScratchSlot(1), carried_.xmm());
  }

  Assembler& a_;
  const Kernel& kernel_;
  const Label done_ = a_.newLabel();
  Ymm carried_;
};

}  // namespace

bool HasVectorForm(const Inst* inst) {
  if (VectorInstruction(inst->op, inst->rep) == kIdNone) return false;
  if (inst->Is(Opcode::kSelect))
    return !inst->condition.is_unsigned && inst->inputs[0]->rep == inst->rep;
  return inst->op < Opcode::kShiftLeft || inst->inputs[1]->IsConstant();
}

void EmitKernel(Assembler& a, const Kernel& kernel) { KernelWriter(a, kernel).Run(); }

}  // namespace fw::jit::x64
