// `flowwing disasm`

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/session.h"
#include "runtime/bytecode/disassembler.h"

namespace fw::cmd {

int Disasm(const DisasmOptions& options) {
  Session session;
  vm::Machine& machine = session.machine();
  if (!session.Compile(ReadSource(options.script))) return kScriptError;
  for (const Function& function : machine.program().functions) {
    if (function.source->is_standard()) continue;
    if (!machine.output.Write(bytecode::Disassemble(function) + "\n").ok()) return kScriptError;
  }
  machine.Exit(0);
}

}  // namespace fw::cmd
