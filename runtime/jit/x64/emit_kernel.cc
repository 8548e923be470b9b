// Vector loops, in AVX2. The offset into every stream is in rax, and its end in rdx.

#include "runtime/jit/x64/emitter.h"

namespace fw::jit::x64 {
namespace {

using namespace asmjit::x86;  // NOLINT(google-build-using-namespace): the registers' names.
using asmjit::InstId;
using Step = Kernel::Step;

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
    case Opcode::kAnd: return kIdVpand;
    case Opcode::kOr: return kIdVpor;
    case Opcode::kXor: return kIdVpxor;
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
    const auto count = static_cast<uint32_t>(kernel_.steps.size());
    for (uint32_t at = 0; at < count; ++at) {
      if (kernel_.steps[at].op == Opcode::kParameter) Broadcast(kernel_.steps[at], ymm(at));
    }
    const Label iteration = a_.newLabel();
    const Label test = a_.newLabel();
    a_.xor_(eax, eax);
    a_.jmp(test);
    a_.align(asmjit::AlignMode::kCode, kTarget.vector_bytes);
    a_.bind(iteration);
    for (uint32_t at = 0; at < count; ++at) Emit(kernel_.steps[at], ymm(at));
    a_.add(rax, kTarget.vector_bytes);
    a_.bind(test);
    a_.cmp(rax, rdx);
    a_.jb(iteration);
    a_.vzeroupper();
  }

 private:
  void Broadcast(const Step& step, const Ymm& own) {
    a_.emit(kernel_.lane_bytes == 1   ? Inst86::kIdVpbroadcastb
            : kernel_.lane_bytes == 4 ? Inst86::kIdVpbroadcastd
                                      : Inst86::kIdVpbroadcastq,
            own, ScratchSlot(kernel_.stream_count + 1 + step.number));
  }

  void Emit(const Step& step, const Ymm& own) {
    const InstId id = VectorInstruction(step.op, step.rep);
    switch (step.op) {
      case Opcode::kParameter: break;
      case Opcode::kLoad: a_.vmovdqu(own, ptr(kStreams[step.number], rax)); break;
      case Opcode::kStore: a_.vmovdqu(ptr(kStreams[step.number], rax), ymm(step.left)); break;
      default: a_.emit(id, own, ymm(step.left), ymm(step.right));
    }
  }

  Assembler& a_;
  const Kernel& kernel_;
};

}  // namespace

bool HasVectorForm(const Inst* inst) {
  return VectorInstruction(inst->op, inst->rep) != Inst86::kIdNone;
}

void EmitKernel(Assembler& a, const Kernel& kernel) { KernelWriter(a, kernel).Run(); }

}  // namespace fw::jit::x64
