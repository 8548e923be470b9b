#include "cmd/flowwing/debug/protocol.h"

#include "cmd/flowwing/messages.h"

namespace fw::cmd::debug {
namespace {

json::object Response(const Request& request, bool has_succeeded, json::object body) {
  return {{"type", "response"},
          {"request_seq", request.number},
          {"command", request.command},
          {"success", has_succeeded},
          {"body", std::move(body)}};
}

}  // namespace

Arguments::Arguments(const json::value& value) {
  if (value.is_object()) members_ = value.get_object();
}

Request Request::Parse(std::string_view body) {
  json::error_code error;
  const Arguments message(ParseMessage(body, error));
  if (error) throw Refusal("it is not JSON: " + error.message());
  return {message.Get<int64_t>("seq"), message.Get<std::string>("command"),
          Arguments(message.Find<json::object>("arguments").value_or(json::object()))};
}

json::object Request::Success(json::object body) const {
  return Response(*this, true, std::move(body));
}

json::object Request::Failure(std::string_view reason) const {
  json::object response = Response(*this, false, {});
  response["message"] = reason;
  return response;
}

json::object Event(std::string_view name, json::object body) {
  return {{"type", "event"}, {"event", name}, {"body", std::move(body)}};
}

json::object OutputEvent(std::string_view category, std::string_view text) {
  return Event("output", {{"category", category}, {"output", text}});
}

}  // namespace fw::cmd::debug
