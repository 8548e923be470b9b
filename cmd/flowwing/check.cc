// `flowwing check`

#include <unistd.h>

#include <boost/json/array.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/escaping.h"
#include "cmd/flowwing/files.h"
#include "cmd/flowwing/session.h"
#include "stdlib/modules.h"

namespace fw::cmd {
namespace {

boost::json::value AsJson(const Diagnostic& diagnostic) {
  const Position start = diagnostic.source->PositionOf(diagnostic.span.begin);
  const Position end = diagnostic.source->PositionOf(diagnostic.span.end);
  return {{"file", WellFormed(diagnostic.source->name())},
          {"line", start.line},
          {"column", start.column},
          {"endLine", end.line},
          {"endColumn", end.column},
          {"code", diagnostic.code},
          {"message", WellFormed(diagnostic.message)},
          {"hint", WellFormed(diagnostic.hint)}};
}

}  // namespace

int Check(const CheckOptions& options) {
  int status = 0;
  boost::json::array all;
  for (const std::filesystem::path& script : FindScripts(options.paths)) {
    TypeTable types;
    frontend::Analyzer analyzer(types, stdlib::Modules());
    Diagnostics diagnostics;
    analyzer.Analyze(ReadSource(script), diagnostics);
    if (diagnostics.count() > 0) status = kScriptError;
    if (options.as_json) {
      for (const Diagnostic& diagnostic : diagnostics.all()) all.push_back(AsJson(diagnostic));
    } else {
      Complain(diagnostics.Render(UsesColour(STDERR_FILENO), diagnostics.count()));
    }
  }
  if (options.as_json) Print(boost::json::serialize(all) + "\n");
  return status;
}

}  // namespace fw::cmd
