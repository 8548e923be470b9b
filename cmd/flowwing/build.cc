// `flowwing build`, and the start of a program that it built.

#include <filesystem>

#include "cmd/flowwing/build/bundle.h"
#include "cmd/flowwing/build/executable.h"
#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/session.h"

namespace fw::cmd {

namespace fs = std::filesystem;

int Build(const BuildOptions& options) {
  Bundle bundle;
  for (const std::string& library : options.libraries) {
    // The program may run in another folder.
    bundle.libraries.push_back(foreign::IsPath(library) ? fs::absolute(library).string() : library);
  }
  Recorder recorder(bundle);
  Session session;
  session.analyzer().UseFiles(recorder);
  session.UseLibraries(bundle.libraries);
  Source script = options.code ? Source("<code>", bundle.texts["<code>"] = *options.code)
                               : recorder.Read(options.script);
  bundle.script = script.name();
  if (!session.Compile(std::move(script))) return kScriptError;
  if (recorder.HasRead(options.output))
    throw UsageError(fmt::format("cannot write {}: it is one of the sources", options.output));
  WriteExecutable(options.output, bundle.Encode());
  return 0;
}

int RunBuilt(std::vector<std::string> arguments) {
  Bundle bundle = Bundle::Decode(ReadPayload());
  Session session(HeapOptions({}), {}, JitOptions({}));
  session.analyzer().UseFiles(bundle);
  session.UseLibraries(bundle.libraries);
  vm::Machine& machine = session.machine();
  machine.script_directory = fs::read_symlink(kThisExecutable).parent_path();
  machine.arguments = std::move(arguments);
  const std::optional<std::vector<Function*>> top_levels =
      session.Compile(bundle.Read(bundle.script));
  if (top_levels) session.PrepareWorkers(*top_levels);
  machine.Exit(top_levels ? machine.Run(*top_levels) : kScriptError);
}

}  // namespace fw::cmd
