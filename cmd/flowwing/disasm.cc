// `flowwing disasm`

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/session.h"
#include "runtime/bytecode/disassembler.h"

namespace fw::cmd {

int Disasm(const DisasmOptions& options) {
  Session session({}, {}, jit::Options());
  session.UseLibraries(options.libraries);
  vm::Machine& machine = session.machine();
  if (!session.Compile(ReadSource(options.script))) return kScriptError;
  for (Function& function : machine.program().functions) {
    if (function.source->is_standard()) continue;
    const std::string listing = bytecode::Disassemble(function) + session.jit()->Describe(function);
    if (!machine.output.Write(listing + "\n").ok()) return kScriptError;
  }
  machine.Exit(0);
}

}  // namespace fw::cmd
