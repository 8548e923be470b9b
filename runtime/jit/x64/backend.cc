#include "runtime/jit/backend.h"

#include "runtime/jit/x64/emitter.h"

namespace fw::jit {
namespace x64 {
namespace {

// Never writable and executable at the same address.
constexpr asmjit::JitAllocator::CreateParams kMemory{
    .options = asmjit::JitAllocatorOptions::kUseDualMapping, .blockSize = 1 << 18};

// A mistake of ours in an instruction must not pass unseen.
class AbortOnError final : public asmjit::ErrorHandler {
  void handleError(asmjit::Error error, const char* message,
                   asmjit::BaseEmitter* /*origin*/) override {
    if (error == asmjit::kErrorOutOfMemory) throw std::bad_alloc();
    fmt::print(stderr, "flowwing: cannot assemble: {}\n", message);
    std::abort();
  }
};

class X64Backend final : public Backend {
 public:
  explicit X64Backend(const asmjit::JitAllocator::CreateParams* memory) : runtime_(memory) {}

  [[nodiscard]] const TargetInfo& target() const override { return kTarget; }

  bool MakeStubs() {
    stubs_ = {Assemble(EmitInterpretStub, nullptr).data(),
              Assemble(EmitPreservingStub, nullptr).data()};
    return stubs_.interpret != nullptr && stubs_.call_preserving_registers != nullptr;
  }

  std::optional<MachineCode> Generate(Graph& graph, const Function* function,
                                      std::string* listing) override {
    const Allocation allocation = AllocateRegisters(graph);
    const Frame frame(graph, allocation);
    if (!frame.fits) return std::nullopt;
    size_t body_offset = 0;
    const std::span<const std::byte> bytes = Assemble(
        [&](x86::Assembler& a) {
          const asmjit::Label body = a.newLabel();
          EmitEntry(a, body, function);
          a.align(asmjit::AlignMode::kCode, 32);
          body_offset = a.offset();
          Emitter(a, {graph, allocation, frame, stubs_, function, body}, code_arena_).Run();
        },
        listing);
    if (bytes.empty()) return std::nullopt;
    return MachineCode{std::bit_cast<int32_t (*)(Slot*)>(bytes.data()),
                       bytes.data() + body_offset - stubs_.interpret, bytes};
  }

 private:
  // Empty if memory is refused.
  std::span<const std::byte> Assemble(const std::function<void(x86::Assembler&)>& emit,
                                      std::string* listing) {
    asmjit::CodeHolder code;
    code.init(runtime_.environment());
    AbortOnError handler;
    code.setErrorHandler(&handler);
    asmjit::StringLogger logger;
    logger.setIndentation(asmjit::FormatIndentationGroup::kCode, 4);
    logger.addFlags(asmjit::FormatFlags::kHexImms | asmjit::FormatFlags::kHexOffsets);
    if (listing != nullptr) code.setLogger(&logger);
    x86::Assembler assembler(&code);
    assembler.addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign);  // Few, long NOPs.
    emit(assembler);
    if (listing != nullptr) listing->append(logger.data(), logger.dataSize());
    std::byte* start = nullptr;
    if (runtime_.add(&start, &code) != asmjit::kErrorOk) return {};
    return {start, code.codeSize()};
  }

  asmjit::JitRuntime runtime_;
  Stubs stubs_{};
  Arena code_arena_;
};

}  // namespace
}  // namespace x64

std::unique_ptr<Backend> Backend::Create(bool is_for_perf) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return nullptr;
  auto backend = std::make_unique<x64::X64Backend>(is_for_perf ? nullptr : &x64::kMemory);
  return backend->MakeStubs() ? std::move(backend) : nullptr;
}

}  // namespace fw::jit
