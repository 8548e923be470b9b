#include "runtime/jit/emit/asmjit_backend.h"
#include "runtime/jit/x64/emitter.h"

namespace fw::jit {
namespace {

class X64Backend final : public emit::AsmjitBackend {
 public:
  explicit X64Backend(bool is_for_perf) : AsmjitBackend(is_for_perf, INT32_MAX) {}

  [[nodiscard]] const TargetInfo& target() const override { return x64::kTarget; }

 private:
  asmjit::BaseAssembler& assembler() override { return a_; }
  void EmitInterpretStub() override { x64::EmitInterpretStub(a_); }
  void EmitPreservingStub() override { x64::EmitPreservingStub(a_); }
  void EmitEntry(const asmjit::Label& body, const Function* function) override {
    x64::EmitEntry(a_, body, function);
  }
  void EmitBody(const emit::Job& job) override {
    x64::Emitter emitter(a_, job);
    emitter.Run();
    emitter.EmitPool();
  }

  asmjit::x86::Assembler a_;
};

}  // namespace

std::unique_ptr<Backend> Backend::Create(bool is_for_perf) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return nullptr;
  auto backend = std::make_unique<X64Backend>(is_for_perf);
  return backend->MakeStubs() ? std::move(backend) : nullptr;
}

}  // namespace fw::jit
