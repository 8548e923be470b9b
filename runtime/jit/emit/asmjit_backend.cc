#include "runtime/jit/emit/asmjit_backend.h"

namespace fw::jit::emit {
namespace {

// Never writable and executable at the same address.
constexpr asmjit::JitAllocator::CreateParams kMemory{
    .options = asmjit::JitAllocatorOptions::kUseDualMapping, .blockSize = 1 << 18};

// A mistake of ours in an instruction must not pass unseen.
class AbortOnError final : public asmjit::ErrorHandler {
 public:
  explicit AbortOnError(size_t max_code_bytes) : max_code_bytes_(max_code_bytes) {}

  void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* origin) override {
    if (error == asmjit::kErrorOutOfMemory) throw std::bad_alloc();
    // Code so long that a branch may fall short is thrown away.
    if (static_cast<asmjit::BaseAssembler*>(origin)->offset() >= max_code_bytes_) return;
    fmt::print(stderr, "flowwing: cannot assemble: {}\n", message);
    std::abort();
  }

 private:
  size_t max_code_bytes_;
};

}  // namespace

AsmjitBackend::AsmjitBackend(bool is_for_perf, size_t max_code_bytes)
    : runtime_(is_for_perf ? nullptr : &kMemory), max_code_bytes_(max_code_bytes) {}

bool AsmjitBackend::MakeStubs() {
  stubs_ = {Assemble([this] { EmitInterpretStub(); }, nullptr).data(),
            Assemble([this] { EmitPreservingStub(); }, nullptr).data()};
  return stubs_.interpret != nullptr && stubs_.call_preserving_registers != nullptr;
}

std::optional<MachineCode> AsmjitBackend::Generate(Graph& graph, const Function* function,
                                                   std::string* listing) {
  const Allocation allocation = AllocateRegisters(graph);
  const Frame frame(graph, allocation);
  if (frame.size > Frame::kMaxBytes) return std::nullopt;
  size_t body_offset = 0;
  const std::span<const std::byte> bytes = Assemble(
      [&] {
        const Label body = assembler().newLabel();
        EmitEntry(body, function);
        assembler().align(asmjit::AlignMode::kCode, 32);
        body_offset = assembler().offset();
        EmitBody({graph, allocation, frame, stubs_, code_arena_, function, body});
      },
      listing);
  if (bytes.empty()) return std::nullopt;
  return MachineCode{std::bit_cast<int32_t (*)(Slot*)>(bytes.data()),
                     bytes.data() + body_offset - stubs_.interpret, bytes};
}

// Empty if the code is too long, or memory is refused.
std::span<const std::byte> AsmjitBackend::Assemble(const std::function<void()>& emit,
                                                   std::string* listing) {
  AbortOnError handler(max_code_bytes_);
  asmjit::StringLogger logger;
  logger.setIndentation(asmjit::FormatIndentationGroup::kCode, 4);
  logger.addFlags(asmjit::FormatFlags::kHexImms | asmjit::FormatFlags::kHexOffsets);
  asmjit::CodeHolder code;  // Its destructor detaches the assembler.
  code.init(runtime_.environment());
  code.setErrorHandler(&handler);
  if (listing != nullptr) code.setLogger(&logger);
  if (code.attach(&assembler()) != asmjit::kErrorOk) return {};
  assembler().addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign);  // Few, long NOPs.
  emit();
  if (assembler().offset() >= max_code_bytes_) return {};
  if (listing != nullptr) listing->append(logger.data(), logger.dataSize());
  std::byte* start = nullptr;
  if (runtime_.add(&start, &code) != asmjit::kErrorOk) return {};
  return {start, code.codeSize()};
}

}  // namespace fw::jit::emit
