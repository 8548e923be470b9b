// Invariant: arguments reach the child exactly as given. A child that could not start has the
// status -1, and one that a signal ended has 128 plus its number, so neither looks like success.

#include <string>

#include "runtime/io/child.h"
#include "runtime/io/signals.h"
#include "stdlib/net/stream.h"

namespace fw::stdlib {
namespace {

struct Output : Instance<"process::Output"> {
  int32_t status;
  int32_t signal;
  Traced<Str> output;
  Traced<Str> errors;
};

struct Process : Handle<io::Child, "process::Process", "process::start"> {
  Traced<NetStream*> input;
  Traced<NetStream*> output;
  Traced<NetStream*> errors;
};

io::Command CommandOf(const List<Str>* argv, std::string_view directory) {
  io::Command command{.directory = std::string(directory),
                      .pipe_input = true,
                      .pipe_output = true,
                      .pipe_errors = true};
  for (const Str& argument : argv->items()) command.arguments.emplace_back(argument.view());
  return command;
}

std::string NameOf(const io::Command& command) {
  const std::string program = command.arguments.empty() ? "an empty command" : command.arguments[0];
  return command.directory.empty() ? program : program + " in " + command.directory;
}

Output* OutputOf(Context& cx, io::Expected<io::Outcome>& outcome) {
  auto* output = NewInstance<Output>(cx);
  output->status = outcome.ok() ? outcome.value().termination.status : -1;
  output->signal = outcome.value().termination.signal;
  output->output = Str::From(outcome.value().output);
  output->errors = Str::From(outcome.value().errors);
  return output;
}

Fallible<Output*> Run(Context& cx, List<Str>* argv, std::string_view input,
                      std::string_view directory) {
  const io::Command command = CommandOf(argv, directory);
  auto outcome = io::RunToEnd(command, input);
  return WithResult(OutputOf(cx, outcome),
                    ResultOf(cx, outcome.status(), "Cannot run", NameOf(command)));
}

Fallible<Process*> Start(Context& cx, List<Str>* argv, std::string_view directory) {
  const io::Command command = CommandOf(argv, directory);
  const std::string name = NameOf(command);
  auto started = io::Child::Start(command);
  auto* process = NewResource<Process>(cx, OrClosed(started.value()));
  io::Child& child = **process;
  process->input = NetStream::New(cx, std::move(child.input), name);
  process->output = NetStream::New(cx, std::move(child.output), name);
  process->errors = NetStream::New(cx, std::move(child.errors), name);
  return WithResult(process, ResultOf(cx, started.status(), "Cannot run", name));
}

int32_t Pid(Process& self) { return self->pid(); }

Result<ErrResult*> Kill(Context& cx, Process& self, std::string_view signal) {
  const auto number = io::SignalNumber(signal);
  const io::Status status = number ? self->Kill(*number) : io::kUnknownSignal;
  return ResultOf(cx, status, "Cannot send", fmt::format("{} to process {}", signal, Pid(self)));
}

Fallible<Output*> Wait(Context& cx, Process& self) {
  // Scripts may assign to the fields meanwhile, so the streams are held here.
  NetStream* volatile const pipes[] = {self.input, self.output, self.errors};
  const auto stream = [&](int i) { return pipes[i] ? &*Checked(pipes[i]) : nullptr; };
  auto outcome = self->Finish(stream(0), stream(1), stream(2));
  return WithResult(OutputOf(cx, outcome), ResultOf(cx, outcome.status(), "Cannot wait for process",
                                                    std::to_string(Pid(self))));
}

}  // namespace

void DefineProcess(Module& module) {
  module.Def<Run>("run", {"argv", R"(input = "")", R"(directory = "")"});
  module.Def<Start>("start", {"argv", R"(directory = "")"});
  module.Class<Output>({{"status", &Output::status},
                        {"signal", &Output::signal},
                        {"stdout", &Output::output},
                        {"stderr", &Output::errors}});
  module.Class<Process>(
      {{"stdin", &Process::input}, {"stdout", &Process::output}, {"stderr", &Process::errors}});
  module.Method<Pid>("pid");
  module.Method<Kill>("kill", {R"(signal = "SIGTERM")"});
  module.Method<Wait>("wait");
}

}  // namespace fw::stdlib
