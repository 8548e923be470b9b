// `flowwing check`

#include <unistd.h>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/session.h"
#include "stdlib/modules.h"

namespace fw::cmd {

int Check(const CheckOptions& options) {
  int status = 0;
  for (const std::string& script : options.scripts) {
    TypeTable types;
    sema::Analyzer analyzer(types, stdlib::Modules());
    Diagnostics diagnostics;
    analyzer.Analyze(ReadSource(script), diagnostics);
    Complain(diagnostics.Render(UsesColour(STDERR_FILENO)));
    if (diagnostics.count() > 0) status = kScriptError;
  }
  return status;
}

}  // namespace fw::cmd
