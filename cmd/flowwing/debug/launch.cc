#include "cmd/flowwing/debug/launch.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <map>

#include "cmd/flowwing/children.h"
#include "cmd/flowwing/debug/debugger.h"
#include "cmd/flowwing/run/instrument.h"

namespace fw::cmd::debug {
namespace {

using Words = std::vector<std::string>;

// Parallel functions run in other processes, where nothing could stop them.
class Launcher final : public Instrument {
 public:
  Launcher(const Request& request, Numbering numbering, int channel)
      : request_(request),
        numbering_(numbering),
        channel_(channel),
        stops_on_entry_(request.arguments.Find<bool>("stopOnEntry").value_or(false)),
        is_plain_run_(request.arguments.Find<bool>("noDebug").value_or(false)) {}

  [[nodiscard]] bool is_plain_run() const { return is_plain_run_; }
  [[nodiscard]] codegen::Probing probing() const override {
    return is_plain_run_ ? codegen::Probing::kNone : codegen::Probing::kDebugging;
  }

  void AttachToMainProcess(Session& session) override {
    channel_.Send(request_.Success());
    if (is_plain_run_) return channel_.Close();
    debugger_.emplace(session, channel_, numbering_).Configure(stops_on_entry_);
  }

 private:
  const Request& request_;
  Numbering numbering_;
  Channel channel_;
  bool stops_on_entry_;
  bool is_plain_run_;
  std::optional<Debugger> debugger_;
};

void EnterSurroundings(const Arguments& arguments) {
  if (const auto folder = arguments.Find<std::string>("cwd"); folder && !folder->empty())
    Require(chdir(folder->c_str()) == 0, ("cannot enter " + *folder).c_str());
  const auto variables = arguments.Find<std::map<std::string, std::string>>("env");
  if (!variables) return;
  for (const auto& [name, value] : *variables)
    Require(setenv(name.c_str(), value.c_str(), 1) == 0, ("cannot set '" + name + "'").c_str());
}

}  // namespace

int Launch(const Request& request, Numbering numbering, int channel) {
  const Arguments& arguments = request.arguments;
  const auto program = arguments.Get<std::string>("program");
  if (program.empty()) throw Refusal("'program' is empty");
  EnterSurroundings(arguments);
  Launcher launcher(request, numbering, channel);
  return Run({.script = std::filesystem::absolute(program).lexically_normal(),
              .arguments = arguments.Find<Words>("args").value_or(Words()),
              .libraries = arguments.Find<Words>("libraries").value_or(Words()),
              .no_jit = !launcher.is_plain_run(),
              .instrument = &launcher});
}

}  // namespace fw::cmd::debug
