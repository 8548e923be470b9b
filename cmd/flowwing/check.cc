// `flowwing check`

#include <unistd.h>

#include <boost/json/array.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/escaping.h"
#include "cmd/flowwing/files.h"
#include "cmd/flowwing/session.h"
#include "runtime/frontend/project.h"
#include "runtime/sema/linter.h"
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
          {"severity", diagnostic.severity()},
          {"code", diagnostic.code},
          {"message", WellFormed(diagnostic.message)},
          {"hint", WellFormed(diagnostic.hint)}};
}

}  // namespace

int Check(const CheckOptions& options) {
  int status = 0;
  boost::json::array all;
  const std::vector<std::filesystem::path> scripts = FindScripts(options.paths);
  frontend::Files files;
  frontend::MayBeBrought may_be_brought(files, [&] { return scripts; });
  for (const std::filesystem::path& script : scripts) {
    TypeTable types;
    frontend::Analyzer analyzer(types, stdlib::Modules());
    Diagnostics diagnostics;
    sema::Unit& unit = analyzer.Parse(ReadSource(script));
    sema::Linter linter(unit);
    analyzer.Check(unit, diagnostics);
    analyzer.Finish(unit);
    const bool has_errors = diagnostics.count() > 0;
    if (!has_errors) diagnostics = linter.Finish(std::ref(may_be_brought));
    if (has_errors || (options.is_strict && diagnostics.count() > 0)) status = kScriptError;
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
