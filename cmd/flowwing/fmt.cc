// `flowwing fmt`

#include <unistd.h>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/files.h"
#include "cmd/flowwing/session.h"
#include "runtime/syntax/format.h"

namespace fw::cmd {

int Format(const FormatOptions& options) {
  int status = 0;
  for (const std::filesystem::path& script : FindScripts(options.paths)) {
    const Source source = ReadSource(script);
    Diagnostics diagnostics;
    const std::optional<std::string> formatted = syntax::Format(source, diagnostics);
    if (!formatted) {
      Complain(diagnostics.Render(UsesColour(STDERR_FILENO)));
      status = kScriptError;
    } else if (script == "-" && !options.only_checks) {
      Print(*formatted);
    } else if (*formatted != source.text() && options.only_checks) {
      Print(source.name() + "\n");
      status = kScriptError;
    } else if (*formatted != source.text()) {
      WriteFile(script, *formatted);
    }
  }
  return status;
}

}  // namespace fw::cmd
