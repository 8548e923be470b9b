// Joins connections to scripts: `vortex::Server`, `Request`, `Response` and `WebSocket`.
//
// Invariant: a Response touches its connection only until its own reply ends, so one that a script
// keeps cannot write into the next request's.

#include "runtime/io/workers.h"
#include "runtime/sched/task_end.h"
#include "stdlib/net/stream.h"
#include "stdlib/vortex/connection.h"
#include "stdlib/vortex/headers.h"
#include "stdlib/vortex/natives.h"
#include "stdlib/vortex/static_files.h"
#include "stdlib/vortex/url.h"
#include "stdlib/vortex/websocket.h"

namespace fw::stdlib::http {
namespace {

using ServerHandle = Handle<Server>*;
using ConnectionHandle = Handle<Connection>*;
using SocketHandle = Handle<WebSocket>*;

struct Request : gc::Cell {
  static constexpr std::string_view kClassName = "vortex::Request";
  Traced<Str> method;
  Traced<Str> path;
  Traced<Str> body;
  Traced<Str> query;
  Traced<Str> headers;
  Traced<Str> route;
  Traced<ConnectionHandle> connection;
};

struct Response : gc::Cell {
  static constexpr std::string_view kClassName = "vortex::Response";
  // A Response that a script makes itself starts as kSent.
  enum class Stage : int32_t { kSent, kFresh, kStreaming, kStreamEnded };

  Connection& connection() const { return *handle->object; }
  // Moves on to `next`, if no reply has been begun.
  bool Begin(Stage next) { return stage == Stage::kFresh && (stage = next, true); }

  Traced<ConnectionHandle> handle;
  Traced<SocketHandle> websocket;
  Stage stage;
};
using Stage = Response::Stage;

using Handler = Callback<void(Request*, Response*)>;

// ---- The server ----

Giving<ServerHandle> Listen(Context& cx, int32_t port, const std::string& host, bool is_tls,
                            const std::string& certificate_file, const std::string& key_file) {
  sched::ReleaseTasks();
  auto identity = is_tls ? io::TlsIdentity::Load(certificate_file, key_file) : io::TlsIdentity();
  if (!identity.ok()) {
    return Give(ServerHandle(), Explain(cx, identity.status(), "Cannot load",
                                        certificate_file + " and " + key_file));
  }
  auto listener = io::Listener::Open(host, port);
  if (listener.status() == io::kCancelled) return Cancelled();
  if (!listener.ok()) {
    const std::string message = fmt::format("Vortex failed to bind to port {}", port);
    return std::tuple(ServerHandle(), ErrResult::Failed(cx, message, listener.status().reason()));
  }
  const ServerHandle server =
      AdoptResource(std::make_unique<Server>(std::move(listener.value()), identity.value()));
  return std::tuple(server, ErrResult::Ok(cx));
}

int32_t Port(ServerHandle server) { return server != nullptr ? server->object->port() : 0; }

void Close(ServerHandle server, int64_t grace_ms) {
  if (server != nullptr) server->object->Close(sched::FromMilliseconds(grace_ms));
}

void CancelStragglers(Context& /*cx*/, ServerHandle server) {
  if (server != nullptr) server->object->CancelStragglers();
}

// Once the server is closed, it waits for the last connection and gives false.
Result<std::tuple<ConnectionHandle, bool>> NextConnection(Context& /*cx*/, ServerHandle server) {
  if (server == nullptr)
    return Fail("The server is not listening.\nCall listen first, and check its result.");
  auto connection = server->object->Accept();
  if (connection.ok()) return std::tuple(AdoptResource(std::move(connection.value())), true);
  if (!server->object->AwaitLastConnection().ok() || connection.status() == io::kCancelled)
    return Cancelled();
  return std::tuple(ConnectionHandle(), false);
}

void MoveToBackground() { sched::SetBackground(true); }

// Lets a draining worker end quietly, though its script would accept for ever.
void RetireIfDraining(Context& /*cx*/) {
  if (!io::is_draining) return;
  sched::SetBackground(true);
  sched::Park({});
}

// A host in the target overrides the Host header: RFC 9112, section 3.2.2.
Str HeadersOf(const Message& message, std::string_view authority) {
  if (authority.empty() || !IsValidHost(authority)) return Str::From(message.headers);
  std::string headers = message.headers;
  RemoveHeaders(headers, {"Host"});
  AppendHeader(headers, "Host", authority);
  return Str::From(headers);
}

Request* NewRequest(Context& cx, const Message& message, ConnectionHandle connection) {
  const Target target = Target::Split(message.target);
  const Str texts[] = {Str::From(message.method), Str::From(target.path), Str::From(message.body),
                       Str::From(target.query), HeadersOf(message, target.authority)};
  auto* request = NewInstance<Request>(cx);
  request->method.Initialize(texts[0]);
  request->path.Initialize(texts[1]);
  request->body.Initialize(texts[2]);
  request->query.Initialize(texts[3]);
  request->headers.Initialize(texts[4]);
  request->connection.Initialize(connection);
  return request;
}

void AnswerFailure(Response& response, int status) {
  if (response.Begin(Stage::kSent)) {
    response.connection().ClearReply();
    response.connection().SetStatus(status);
    response.connection().Send(ReasonPhrase(status));
  } else if (response.websocket == nullptr && response.connection().is_replying()) {
    response.connection().Abort();
  }
}

// Not inlined, so that an idle connection's task has a small stack and holds no old request.
[[gnu::noinline]] Result<> Answer(Context& cx, const Message& message, ConnectionHandle connection,
                                  Handler handler) {
  Request* request = NewRequest(cx, message, connection);
  auto* response = NewInstance<Response>(cx);
  response->handle.Initialize(connection);
  response->stage = Stage::kFresh;
  FaultPtr fault = handler(cx, request, response).TakeFault();
  const bool is_cancelled = fault != nullptr && fault->cause == Fault::Cause::kCancelled;
  sched::RunTaskEndHooks();  // The next request must not inherit this one's transaction.
  if (fault != nullptr) gc::RequestCollection();  // It closes what only the handler held.
  if (WebSocket* websocket = ResourceOf<WebSocket>(response->websocket)) {
    const int code = is_cancelled ? WebSocket::kGoingAway : WebSocket::kInternalError;
    websocket->Close(fault ? code : WebSocket::kNormalClosure);
  }
  if (fault == nullptr) return {};
  if (fault->cause == Fault::Cause::kOutputClosed) return fault;
  if (!is_cancelled) cx.Report(*fault);
  AnswerFailure(*response, is_cancelled ? 503 : 500);
  return {};
}

// The server is a parameter so that it lives as long as this does.
Result<> Converse(Context& cx, ServerHandle /*server*/, ConnectionHandle handle, Handler handler) {
  Connection& connection = *handle->object;
  connection.Begin();
  FaultPtr fault;
  try {
    while (const Message* message = connection.NextRequest()) {
      fault = Answer(cx, *message, handle, handler).TakeFault();
      if (fault != nullptr) connection.Abort();
      connection.AwaitReply();
    }
    if (connection.stream().input_status() == io::Status(ENOMEM)) throw std::bad_alloc();
  } catch (const std::bad_alloc&) {
    connection.Abort();  // A request that does not fit costs only its own connection.
    cx.Report(*Fail("Out of memory.\nA client's connection was dropped."));
  }
  connection.End();
  return fault;
}

std::string Peer(Request& request) {
  Connection* connection = ResourceOf<Connection>(request.connection);
  return connection != nullptr ? io::Address::PeerOf(connection->stream().descriptor()).ToString()
                               : "";
}

// ---- Replies ----

ErrResult* AlreadySent(Context& cx) {
  return ErrResult::Failed(cx, "Response already sent/streaming.");
}

Result<ErrResult*> Sent(Context& cx, io::Status status) {
  return ResultOf(cx, status, "Cannot send", "the response");
}

void SetStatus(Response& self, int32_t code) {
  if (self.stage == Stage::kFresh) self.connection().SetStatus(code);
}

void AddHeader(Response& self, std::string_view name, std::string_view value) {
  if (self.stage == Stage::kFresh) self.connection().AddHeader(name, value);
}

Result<ErrResult*> Send(Context& cx, Response& self, std::string_view body, std::string_view type) {
  if (!self.Begin(Stage::kSent)) return AlreadySent(cx);
  if (!type.empty()) self.connection().SuggestHeader("Content-Type", type);
  return Sent(cx, self.connection().Send(body));
}

Result<ErrResult*> SendStaticFile(Context& cx, Response& self, const std::string& path,
                                  std::string_view type) {
  if (!self.Begin(Stage::kSent)) return AlreadySent(cx);
  return ResultOf(cx, SendFile(self.connection(), path, type), "Cannot send", path);
}

Result<ErrResult*> SendStatic(Context& cx, Response& self, std::string_view folder,
                              const std::string& relative) {
  if (!self.Begin(Stage::kSent)) return AlreadySent(cx);
  return ResultOf(cx, SendFromFolder(self.connection(), folder, relative), "Cannot send",
                  Excerpt(relative));
}

Result<ErrResult*> StreamBegin(Context& cx, Response& self, std::string_view type) {
  if (!self.Begin(Stage::kStreaming)) return AlreadySent(cx);
  if (!type.empty()) self.connection().AddHeader("Content-Type", type);
  const io::Status status = self.connection().BeginBody(Connection::kUnknownLength);
  if (!status.ok()) self.stage = Stage::kStreamEnded;
  return Sent(cx, status);
}

ErrResult* NotStreaming(Context& cx, const Response& self) {
  return ErrResult::Failed(cx, self.stage == Stage::kStreamEnded ? "Stream already ended."
                                                                 : "Stream has not been started.");
}

Result<ErrResult*> StreamWrite(Context& cx, Response& self, std::string_view chunk) {
  if (self.stage != Stage::kStreaming) return NotStreaming(cx, self);
  return Sent(cx, self.connection().WriteBody(chunk));
}

ErrResult* StreamEnd(Context& cx, Response& self) {
  if (self.stage != Stage::kStreaming) return NotStreaming(cx, self);
  self.stage = Stage::kStreamEnded;
  self.connection().EndBody();
  return ErrResult::Ok(cx);
}

bool IsConnected(Response& self) {
  if (self.handle == nullptr || self.stage == Stage::kStreamEnded) return false;
  // A reply with no body, as to HEAD, is over as soon as its stream has begun.
  const bool is_streaming = self.stage == Stage::kStreaming || self.websocket != nullptr;
  if (is_streaming && !self.connection().wants_body()) return false;
  return self.stage == Stage::kSent ? self.connection().is_connected()
                                    : self.connection().CheckConnected();
}

Result<> DropWhenBehind(Response& self, int32_t bytes) {
  const bool has_connection =
      self.stage == Stage::kFresh || self.stage == Stage::kStreaming || self.websocket != nullptr;
  return LimitUnsent(has_connection ? &self.connection().stream() : nullptr, bytes);
}

// ---- WebSocket ----

Result<ErrResult*> Upgrade(Context& cx, Request& request, Response& response,
                           bool allows_any_origin) {
  if (!response.Begin(Stage::kSent)) return AlreadySent(cx);
  const io::Status status = WebSocket::Handshake(response.connection(), request.method->view(),
                                                 request.headers->view(), allows_any_origin);
  if (status.ok())
    response.websocket = AdoptResource(std::make_unique<WebSocket>(response.connection()));
  return ResultOf(cx, status, "Cannot upgrade to", "a WebSocket");
}

void ReadFrames(Context& /*cx*/, Response& response) {
  sched::SetBackground(true);
  response.websocket->object->ReadFrames();
}

Giving<Str> ReceiveMessage(Context& cx, Response& response) {
  WebSocket* socket = ResourceOf<WebSocket>(response.websocket);
  auto message = socket != nullptr ? socket->Receive() : io::kEndOfInput;
  if (message.status() == io::kEndOfInput) return std::tuple(Str(), ErrResult::EndOfInput(cx));
  return Give(Str::From(message.value()),
              ResultOf(cx, message.status(), "Cannot receive on", "the WebSocket"));
}

Result<ErrResult*> SendMessage(Context& cx, Response& response, std::string_view data,
                               bool is_binary) {
  WebSocket* socket = ResourceOf<WebSocket>(response.websocket);
  const WebSocket::Kind kind = is_binary ? WebSocket::Kind::kBinary : WebSocket::Kind::kText;
  const io::Status status = socket != nullptr ? socket->Send(kind, data) : io::kClosed;
  return HarmlessIf(status == kWebSocketGone,
                    ResultOf(cx, status, "Cannot send on", "the WebSocket"));
}

bool WasBinary(Response& response) {
  const WebSocket* socket = ResourceOf<WebSocket>(response.websocket);
  return socket != nullptr && socket->last_was_binary();
}

Result<ErrResult*> CloseWebSocket(Context& cx, Response& response, int32_t code,
                                  std::string_view reason) {
  WebSocket* socket = ResourceOf<WebSocket>(response.websocket);
  return ResultOf(cx, socket != nullptr ? socket->CloseForScript(code, reason) : io::kOk,
                  "Cannot close", "the WebSocket");
}

}  // namespace

void DefineServer(Module& module) {
  module.Def<Listen>("_listen", {"port", "host", "isTls", "certificateFile", "keyFile"});
  module.Def<Port>("_port", {"server"});
  module.Def<Close>("_closeServer", {"server", "graceMs"});
  module.Def<CancelStragglers>("_cancelStragglers", {"server"});
  module.Def<NextConnection>("_nextConnection", {"server"});
  module.Def<MoveToBackground>("_moveToBackground");
  module.Def<RetireIfDraining>("_retireIfDraining");
  module.Def<Converse>("_converse", {"server", "connection", "handler"});
  module.Def<Peer>("_peer", {"request"});
  module.Def<SetStatus>("_setStatus", {"response", "code"});
  module.Def<AddHeader>("_addHeader", {"response", "name", "value"});
  module.Def<Send>("_send", {"response", "body", "contentType"});
  module.Def<SendStaticFile>("_sendFile", {"response", "path", "contentType"});
  module.Def<SendStatic>("_sendStatic", {"response", "folder", "relative"});
  module.Def<StreamBegin>("_streamBegin", {"response", "contentType"});
  module.Def<StreamWrite>("_streamWrite", {"response", "chunk"});
  module.Def<StreamEnd>("_streamEnd", {"response"});
  module.Def<IsConnected>("_isConnected", {"response"});
  module.Def<DropWhenBehind>("_dropWhenBehind", {"response", "bytes"});
  module.Def<Upgrade>("_upgrade", {"request", "response", "anyOrigin"});
  module.Def<ReadFrames>("_readFrames", {"response"});
  module.Def<ReceiveMessage>("_receiveMessage", {"response"});
  module.Def<SendMessage>("_sendMessage", {"response", "data", "isBinary"});
  module.Def<WasBinary>("_wasBinary", {"response"});
  module.Def<CloseWebSocket>("_closeWebSocket", {"response", "code", "reason"});
}

}  // namespace fw::stdlib::http
