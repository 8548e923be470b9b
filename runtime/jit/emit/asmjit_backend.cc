#include "runtime/jit/emit/asmjit_backend.h"

namespace fw::jit::emit {
namespace {

// A mistake of ours in an instruction must not pass unseen.
class AbortOnError final : public asmjit::ErrorHandler {
 public:
  explicit AbortOnError(size_t max_code_bytes) : max_code_bytes_(max_code_bytes) {}

  void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* origin) override {
    if (error == asmjit::kErrorOutOfMemory) throw std::bad_alloc();
    // Code so long that a branch may fall short is thrown away.
    if (origin->code()->codeSize() >= max_code_bytes_) return;
    fmt::print(stderr, "flowwing: cannot assemble: {}\n", message);
    std::abort();
  }

 private:
  size_t max_code_bytes_;
};

}  // namespace

AsmjitBackend::AsmjitBackend(bool is_for_perf, size_t max_code_bytes)
    : memory_(is_for_perf), max_code_bytes_(max_code_bytes) {}

bool AsmjitBackend::MakeStubs() {
  const auto interpret = Assemble([this](asmjit::Section*) { EmitInterpretStub(); }, nullptr);
  const auto preserving = Assemble([this](asmjit::Section*) { EmitPreservingStub(); }, nullptr);
  if (!interpret || !preserving) return false;
  stubs_ = {interpret->usual.data(), preserving->usual.data()};
  return true;
}

std::optional<MachineCode> AsmjitBackend::Generate(Graph& graph, const Function* function,
                                                   std::string* listing) {
  const Allocation allocation = AllocateRegisters(graph);
  const Frame frame(graph, allocation);
  if (frame.size > Frame::kMaxBytes) return std::nullopt;
  const std::optional<CodeBytes> bytes = Assemble(
      [&](asmjit::Section* cold) {
        const Label body = assembler().newLabel();
        assembler().section(cold);
        EmitEntry(body, function);
        assembler().section(assembler().code()->textSection());
        EmitBody({graph, allocation, frame, stubs_, code_arena_, function, body, cold});
      },
      listing);
  if (!bytes) return std::nullopt;
  return MachineCode{std::bit_cast<int32_t (*)(Slot*)>(bytes->cold.data()),
                     bytes->usual.data() - stubs_.interpret, *bytes};
}

// Gives nothing if the code is too long, or memory is refused.
std::optional<CodeBytes> AsmjitBackend::Assemble(const std::function<void(asmjit::Section*)>& emit,
                                                 std::string* listing) {
  AbortOnError handler(max_code_bytes_);
  asmjit::StringLogger logger;
  logger.setIndentation(asmjit::FormatIndentationGroup::kCode, 4);
  logger.addFlags(asmjit::FormatFlags::kHexImms | asmjit::FormatFlags::kHexOffsets);
  asmjit::CodeHolder code;  // Its destructor detaches the assembler.
  asmjit::Section* cold = nullptr;
  if (code.init(asmjit::Environment::host()) != asmjit::kErrorOk ||
      code.newSection(&cold, ".cold") != asmjit::kErrorOk)
    return {};
  code.setErrorHandler(&handler);
  if (listing != nullptr) code.setLogger(&logger);
  if (code.attach(&assembler()) != asmjit::kErrorOk) return {};
  assembler().addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign);  // Few, long NOPs.
  emit(cold);
  if (code.codeSize() >= max_code_bytes_) return {};
  if (listing != nullptr) listing->append(logger.data(), logger.dataSize());
  const std::byte* start = memory_.Install(code);
  if (start == nullptr) return {};
  return CodeBytes{{start, code.textSection()->bufferSize()},
                   {start + cold->offset(), cold->bufferSize()}};
}

}  // namespace fw::jit::emit
