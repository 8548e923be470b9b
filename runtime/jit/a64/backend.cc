#include "runtime/jit/a64/emitter.h"
#include "runtime/jit/emit/asmjit_backend.h"

namespace fw::jit {
namespace {

constexpr size_t kConditionalBranchReach = 1 << 20;

class A64Backend final : public emit::AsmjitBackend {
 public:
  explicit A64Backend(bool is_for_perf) : AsmjitBackend(is_for_perf, kConditionalBranchReach) {}

  [[nodiscard]] const TargetInfo& target() const override { return a64::kTarget; }

 private:
  asmjit::BaseAssembler& assembler() override { return a_; }
  void EmitInterpretStub() override { a64::EmitInterpretStub(a_); }
  void EmitPreservingStub() override { a64::EmitPreservingStub(a_); }
  void EmitEntry(const asmjit::Label& body, const Function* function) override {
    a64::EmitEntry(a_, body, function);
  }
  void EmitBody(const emit::Job& job) override { a64::Emitter(a_, job).Run(); }

  a64::Assembler a_;
};

}  // namespace

std::unique_ptr<Backend> Backend::Create(bool is_for_perf) {
  auto backend = std::make_unique<A64Backend>(is_for_perf);
  return backend->MakeStubs() ? std::move(backend) : nullptr;
}

}  // namespace fw::jit
