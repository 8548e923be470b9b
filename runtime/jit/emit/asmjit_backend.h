// What a back end on asmjit does on every machine: it owns the executable memory, makes the stubs,
// and takes a graph through allocation and emission.

#pragma once

#include "runtime/jit/backend.h"
#include "runtime/jit/emit/code_memory.h"
#include "runtime/jit/emit/emitter.h"

namespace fw::jit::emit {

class AsmjitBackend : public Backend {
 public:
  std::optional<MachineCode> Generate(Graph& graph, const Function* function,
                                      std::string* listing) final;
  // False if memory is refused.
  bool MakeStubs();

 protected:
  // `max_code_bytes` is how far every branch of the machine can reach.
  AsmjitBackend(bool is_for_perf, size_t max_code_bytes);

  // The others write with the one that this gives.
  virtual asmjit::BaseAssembler& assembler() = 0;
  virtual void EmitInterpretStub() = 0;
  virtual void EmitPreservingStub() = 0;
  // The C function that HotSpot::code points to. `function` is null for a loop.
  virtual void EmitEntry(const Label& body, const Function* function) = 0;
  virtual void EmitBody(const Job& job) = 0;

 private:
  // `emit` is given the section for cold code, and starts in the other.
  std::optional<CodeBytes> Assemble(const std::function<void(asmjit::Section*)>& emit,
                                    std::string* listing);

  CodeMemory memory_;
  size_t max_code_bytes_;
  Stubs stubs_{};
  Arena code_arena_;
};

}  // namespace fw::jit::emit
