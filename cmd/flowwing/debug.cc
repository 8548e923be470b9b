// `flowwing debug`. The program has a process of its own, so its output cannot get into the
// protocol, and the client hears of its end however that comes.

#include <unistd.h>

#include <boost/json/parse.hpp>
#include <map>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/debug/debuggee.h"
#include "cmd/flowwing/files.h"

namespace fw::cmd {
namespace {

namespace json = boost::json;
using debug::Refusal;
using debug::Request;

constexpr std::string_view kCapabilities = R"({
  "supportsConfigurationDoneRequest": true,
  "supportsConditionalBreakpoints": true,
  "supportsDelayedStackTraceLoading": true,
  "supportsEvaluateForHovers": true,
  "supportsExceptionInfoRequest": true,
  "supportsSetVariable": true,
  "exceptionBreakpointFilters": [{"filter": "error", "label": "Run-time errors", "default": true}]
})";

class Adapter {
 public:
  int Run() {
    const io::Descriptor signalled = signals_.OpenDescriptor();
    while (!has_disconnected_) {
      std::vector<pollfd> interests = {{STDIN_FILENO, POLLIN}, {signalled.number(), POLLIN}};
      if (program_) std::ranges::copy(program_->Interests(), std::back_inserter(interests));
      poll(interests.data(), interests.size(), -1);
      if (!signals_.Wait({})) break;
      if (program_) FollowProgram();
      if (interests[0].revents != 0) ReadClient();
    }
    return 0;
  }

 private:
  void Send(json::object message) {
    message["seq"] = ++sent_;
    Print(Framed(message));
  }

  void ReadClient() {
    char bytes[BUFSIZ];
    const ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
    has_disconnected_ = size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR);
    input_.Append({bytes, static_cast<size_t>(std::max<ssize_t>(size, 0))});
    for (std::optional<std::string> body; !has_disconnected_ && (body = input_.Take());)
      Handle(*body);
  }

  // A bad message is refused, and the next is served.
  void Handle(std::string_view body) {
    std::optional<Request> request;
    try {
      request = Request::Parse(body);
      Answer(*request, body);
    } catch (const std::runtime_error& error) {
      Send(request ? request->Failure(error.what())
                   : debug::OutputEvent("console",
                                        fmt::format("A message was ignored: {}\n", error.what())));
    }
  }

  void Answer(const Request& request, std::string_view body) {
    if (request.command == "initialize") return Initialize(request);
    if (request.command == "launch") return Launch(request);
    if (request.command == "disconnect" || request.command == "terminate") {
      if (program_) EndProgram();
      has_disconnected_ = request.command == "disconnect";
      return Send(request.Success());
    }
    if (!program_ || !program_->takes_requests()) return Send(WithoutProgram(request));
    unanswered_[request.number] = request;
    program_->Forward(body);
  }

  // Clients ask for the threads at any time, and show a failure of that to their user.
  static json::object WithoutProgram(const Request& request) {
    if (request.command == "threads") return request.Success({{"threads", json::array()}});
    return request.Failure(request.command == "attach" ? "a program can only be launched"
                                                       : "no program is being debugged");
  }

  void Initialize(const Request& request) {
    const debug::Arguments& arguments = request.arguments;
    if (arguments.Find<std::string>("pathFormat").value_or("path") != "path")
      throw Refusal("files can only be named by their paths");
    numbering_ = {arguments.Find<bool>("linesStartAt1").value_or(true) ? 0 : -1,
                  arguments.Find<bool>("columnsStartAt1").value_or(true) ? 0 : -1};
    Send(request.Success(json::parse(kCapabilities).as_object()));
  }

  void Launch(const Request& request) {
    if (program_) throw Refusal("a program is already running");
    program_.emplace(request, numbering_, signals_);
    unanswered_[request.number] = request;
    early_errors_.emplace();
  }

  void FollowProgram() {
    program_->has_ended() ? EndProgram() : Relay();
    if (program_ && !program_->takes_requests() && !early_errors_) RefuseUnanswered();
  }

  void Relay() {
    for (json::object& message : program_->Exchange()) {
      if (const json::value* answered = message.if_contains("request_seq")) {
        unanswered_.erase(answered->as_int64());
        early_errors_.reset();
      } else if (early_errors_ && message.at("event") == "output") {
        early_errors_->append(message.at("body").at("output").as_string());
      }
      Send(std::move(message));
    }
  }

  void EndProgram() {
    const int status = program_->Finish();
    Relay();
    Relay();  // This finds the ends of the pipes, and gives up on half a character.
    program_.reset();
    RefuseUnanswered();
    Send(debug::Event("exited", {{"exitCode", status}}));
    Send(debug::Event("terminated"));
  }

  void RefuseUnanswered() {
    for (const auto& [number, request] : std::exchange(unanswered_, {})) {
      const bool says_why = request.command == "launch" && !early_errors_.value_or("").empty();
      Send(says_why ? request.Failure(*early_errors_) : WithoutProgram(request));
    }
  }

  const HeldSignals signals_;
  MessageBuffer input_;
  debug::Numbering numbering_;
  std::optional<debug::Debuggee> program_;
  std::map<int64_t, Request> unanswered_;
  // Until the launch is answered, all that the program writes says why it cannot start.
  std::optional<std::string> early_errors_;
  int64_t sent_ = 0;
  bool has_disconnected_ = false;
};

}  // namespace

int ServeDebugger() { return Adapter().Run(); }

}  // namespace fw::cmd
