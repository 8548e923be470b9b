// Joins connections to scripts: `vortex::Server`, `Request`, `Response` and `WebSocket`.

#include "runtime/io/workers.h"
#include "runtime/object/heap.h"
#include "runtime/sched/task_end.h"
#include "stdlib/net/stream.h"
#include "stdlib/vortex/connection.h"
#include "stdlib/vortex/headers.h"
#include "stdlib/vortex/natives.h"
#include "stdlib/vortex/script_types.h"
#include "stdlib/vortex/static_files.h"
#include "stdlib/vortex/url.h"
#include "stdlib/vortex/websocket.h"

namespace fw::stdlib::http {
namespace {

using ServerHandle = Handle<Server, "vortex::_Server">;
using Stage = Response::Stage;

struct Upgraded : Instance<"vortex::WebSocket", "vortex::upgrade"> {
  bool is_blank() const { return response == nullptr; }

  Traced<Response*> response;  // It has no `websocket` if the upgrade failed.
};

using Handler = Callback<void(Request*, Response*)>;

// ---- The server ----

Fallible<ServerHandle*> Listen(Context& cx, int32_t port, const std::string& host, bool is_tls,
                               const std::string& certificate_file, const std::string& key_file) {
  sched::ReleaseTasks();
  auto identity = is_tls ? io::TlsIdentity::Load(certificate_file, key_file) : io::TlsIdentity();
  if (!identity.ok()) {
    return WithResult<ServerHandle*>(nullptr, Explain(cx, identity.status(), "Cannot load",
                                                      certificate_file + " and " + key_file));
  }
  auto listener = io::Listener::Open(host, port);
  if (listener.status() == io::kCancelled) return Cancelled();
  if (!listener.ok()) {
    const std::string message = fmt::format("Vortex failed to bind to port {}", port);
    return WithResult<ServerHandle*>(nullptr,
                                     ErrResult::Failed(cx, message, listener.status().reason()));
  }
  auto* server = NewResource<ServerHandle>(
      cx, std::make_unique<Server>(std::move(listener.value()), identity.value()));
  return std::tuple(server, ErrResult::Ok(cx));
}

int32_t Port(ServerHandle& server) { return server->port(); }
void Close(ServerHandle& server, int64_t ms) { server->Close(sched::FromMilliseconds(ms)); }
void AllowUploads(ServerHandle& server, int64_t bytes) { server->AllowUploads(bytes); }
void CancelStragglers(Context& /*cx*/, ServerHandle& server) { server->CancelStragglers(); }

// Once the server is closed, it waits for the last connection and returns null.
Result<ConnectionHandle*> NextConnection(Context& cx, ServerHandle& server) {
  auto connection = server->Accept();
  if (connection.ok()) return NewResource<ConnectionHandle>(cx, std::move(connection.value()));
  if (!server->AwaitLastConnection().ok() || connection.status() == io::kCancelled)
    return Cancelled();
  return static_cast<ConnectionHandle*>(nullptr);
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

Request* NewRequest(Context& cx, const Message& message, ConnectionHandle* connection) {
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
  if (std::unique_ptr<Form> form = (*connection)->TakeForm()) {
    heap::AddPressure(form->text_size());
    request->form = NewHandle<FormHandle>(cx, std::move(form));
  }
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

Result<> RunHandler(Context& cx, Request* request, Response* response, Handler handler) {
  FaultPtr fault = handler(cx, request, response).TakeFault();
  const bool is_cancelled = fault != nullptr && fault->cause == Fault::Cause::kCancelled;
  sched::RunTaskEndHooks();  // The next request must not inherit this one's transaction.
  if (fault != nullptr) heap::RequestCollection();  // It closes what only the handler held.
  if (WebSocket* websocket = response->upgraded()) {
    const int code = is_cancelled ? WebSocket::kGoingAway : WebSocket::kInternalError;
    websocket->Close(fault ? code : WebSocket::kNormalClosure);
  }
  if (fault == nullptr) return {};
  if (fault->cause == Fault::Cause::kOutputClosed) return fault;
  if (!is_cancelled) cx.Report(*fault);
  AnswerFailure(*response, is_cancelled ? 503 : 500);
  return {};
}

Result<> RunAfterReply(Context& cx, Response& response) {
  response.sent_status = response.connection().sent_status();
  response.sent_bytes = response.connection().sent_bytes();
  response.is_over = true;
  if (response.after_reply->closure == nullptr) return {};
  FaultPtr fault = response.after_reply.get()(cx).TakeFault();
  sched::RunTaskEndHooks();
  if (fault == nullptr || fault->cause == Fault::Cause::kCancelled) return {};
  if (fault->cause == Fault::Cause::kOutputClosed) return fault;
  cx.Report(*fault);
  return {};
}

// Not inlined, so that an idle connection's task has a small stack and holds no old request.
[[gnu::noinline]] Result<> Answer(Context& cx, const Message& message, ConnectionHandle* connection,
                                  Handler handler) {
  Request* request = NewRequest(cx, message, connection);
  auto* response = NewInstance<Response>(cx);
  response->handle.Initialize(connection);
  response->stage = Stage::kFresh;
  FaultPtr fault = RunHandler(cx, request, response, handler).TakeFault();
  if (fault != nullptr) (*connection)->Abort();
  (*connection)->AwaitReply();
  if (fault == nullptr) fault = RunAfterReply(cx, *response).TakeFault();
  if (request->form != nullptr) (*request->form)->DeleteFiles();
  return fault;
}

// The server is a parameter so that it lives as long as this does.
Result<> Converse(Context& cx, ServerHandle& /*server*/, ConnectionHandle& handle,
                  Handler handler) {
  Connection& connection = *handle;
  connection.Begin();
  FaultPtr fault;
  try {
    while (const Message* message = connection.NextRequest()) {
      fault = Answer(cx, *message, &handle, handler).TakeFault();
      if (fault != nullptr) connection.Abort();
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
  if (request.connection == nullptr) return "";
  return io::Address::PeerOf((*request.connection)->stream().descriptor()).ToString();
}

// ---- Replies ----

ErrResult* AlreadySent(Context& cx) { return ErrResult::Failed(cx, kAlreadySent); }

Result<ErrResult*> Sent(Context& cx, io::Status status) {
  return ResultOf(cx, status, "Cannot send", "the response");
}

Response* SetStatus(Response& self, int32_t code) {
  if (self.stage == Stage::kFresh) self.connection().SetStatus(code);
  return &self;
}

Response* AddHeader(Response& self, std::string_view name, std::string_view value) {
  if (self.stage == Stage::kFresh) self.connection().AddHeader(name, value);
  return &self;
}

Result<ErrResult*> SendAs(Context& cx, Response& self, std::string_view body,
                          std::string_view type) {
  if (!self.Begin(Stage::kSent)) return AlreadySent(cx);
  if (!type.empty()) self.connection().SuggestHeader("Content-Type", type);
  return Sent(cx, self.connection().Send(body));
}

Result<ErrResult*> Send(Context& cx, Response& self, std::string_view body) {
  return SendAs(cx, self, body, "");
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
  if (self.stage == Stage::kStreamEnded) return false;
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

Result<ErrResult*> Upgrade(Context& cx, Response& response, Request& request,
                           bool allows_any_origin) {
  if (!response.Begin(Stage::kSent)) return AlreadySent(cx);
  const io::Status status = WebSocket::Handshake(response.connection(), request.method->view(),
                                                 request.headers->view(), allows_any_origin);
  if (status.ok())
    response.websocket =
        NewResource<FramesHandle>(cx, std::make_unique<WebSocket>(response.connection()));
  return ResultOf(cx, status, "Cannot upgrade to", "a WebSocket");
}

void ReadFrames(Context& /*cx*/, Response& response) {
  sched::SetBackground(true);
  response.upgraded()->ReadFrames();
}

Fallible<Str> ReceiveMessage(Context& cx, Upgraded& self) {
  WebSocket* socket = self.response->upgraded();
  auto message = socket != nullptr ? socket->Receive() : io::kEndOfInput;
  if (message.status() == io::kEndOfInput) return std::tuple(Str(), ErrResult::EndOfInput(cx));
  return WithResult(Str::From(message.value()),
                    ResultOf(cx, message.status(), "Cannot receive on", "the WebSocket"));
}

template <WebSocket::Kind kKind>
Result<ErrResult*> SendMessage(Context& cx, Upgraded& self, std::string_view data) {
  WebSocket* socket = self.response->upgraded();
  const io::Status status = socket != nullptr ? socket->Send(kKind, data) : io::kClosed;
  return HarmlessIf(status == kWebSocketGone,
                    ResultOf(cx, status, "Cannot send on", "the WebSocket"));
}

Result<> LimitMessages(Upgraded& self, int32_t bytes) {
  return DropWhenBehind(*self.response, bytes);
}

bool WasBinary(Upgraded& self) {
  const WebSocket* socket = self.response->upgraded();
  return socket != nullptr && socket->last_was_binary();
}

Result<ErrResult*> CloseWebSocket(Context& cx, Upgraded& self, int32_t code,
                                  std::string_view reason) {
  WebSocket* socket = self.response->upgraded();
  return ResultOf(cx, socket != nullptr ? socket->CloseForScript(code, reason) : io::kOk,
                  "Cannot close", "the WebSocket");
}

}  // namespace

void DefineServer(Module& module) {
  module.Def<Listen>("_listen", {"port", "host", "isTls", "certificateFile", "keyFile"});
  module.Def<MoveToBackground>("_moveToBackground");
  module.Def<RetireIfDraining>("_retireIfDraining");
  module.Class<ConnectionHandle>();
  module.Class<FramesHandle>();
  module.Class<ServerHandle>();
  module.Method<Port>("port");
  module.Method<Close>("close", {"graceMs"});
  module.Method<AllowUploads>("allowUploads", {"maxBytes"});
  module.Method<CancelStragglers>("cancelStragglers");
  module.Method<NextConnection>("nextConnection");
  module.Method<Converse>("converse", {"connection", "handler"});
  module.Class<Request>({{"method", &Request::method},
                         {"path", &Request::path},
                         {"body", &Request::body},
                         {"query", &Request::query},
                         {"_headers", &Request::headers},
                         {"_route", &Request::route},
                         {"_connection", &Request::connection},
                         {"_form", &Request::form}});
  module.Method<Peer>("peer");
  module.Class<Response>({{"_connection", &Response::handle},
                          {"_websocket", &Response::websocket},
                          {"_afterReply", &Response::after_reply},
                          {"_stage", &Response::stage},
                          {"_sentStatus", &Response::sent_status},
                          {"_sentBytes", &Response::sent_bytes},
                          {"_isOver", &Response::is_over}});
  module.Method<SetStatus>("status", {"code"});
  module.Method<AddHeader>("header", {"key", "val"});
  module.Method<Send>("send", {"body"});
  module.Method<SendAs>("_sendAs", {"body", "contentType"});
  module.Method<SendStaticFile>("sendStaticFile", {"filepath", R"(contentType = "")"});
  module.Method<SendStatic>("_sendStatic", {"folder", "relative"});
  module.Method<StreamBegin>("streamBegin", {"contentType"});
  module.Method<StreamWrite>("streamWrite", {"chunk"});
  module.Method<StreamEnd>("streamEnd");
  module.Method<IsConnected>("isConnected");
  module.Method<DropWhenBehind>("dropWhenBehind", {"bytes = 8388608"});
  module.Method<Upgrade>("_upgrade", {"request", "anyOrigin"});
  module.Method<ReadFrames>("_readFrames");
  module.Class<Upgraded>({{"_response", &Upgraded::response}});
  module.Method<ReceiveMessage>("receive");
  module.Method<WasBinary>("isBinary");
  module.Method<SendMessage<WebSocket::Kind::kText>>("send", {"text"});
  module.Method<SendMessage<WebSocket::Kind::kBinary>>("sendBinary", {"data"});
  module.Method<LimitMessages>("dropWhenBehind", {"bytes = 8388608"});
  module.Method<CloseWebSocket>("close", {"code = 1000", R"(reason = "")"});
}

}  // namespace fw::stdlib::http
