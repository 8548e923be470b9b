// Invariant: a call that fails still gives an object, which acts as a closed one, so that a script
// that does not check the result gets further errors as values and not a null access.

#include <string>

#include "runtime/io/socket.h"
#include "runtime/io/tls.h"
#include "stdlib/net/stream.h"

namespace fw::stdlib {
namespace {

struct Acceptor {
  std::unique_ptr<io::Listener> listener;
  io::TlsIdentity identity;
};

using Listener = Handle<Acceptor, "net::Listener", "net::listen">;

struct Datagram : Instance<"net::Datagram"> {
  Traced<Str> data;
  Traced<Str> host;
  int32_t port;
};

struct UdpSocket : Handle<io::DatagramSocket, "net::UdpSocket", "net::bindUdp"> {
  int64_t timeout_ms;
};

using StreamOrFailure = io::Expected<std::unique_ptr<io::Stream>>;
using ListenerOrFailure = io::Expected<std::unique_ptr<io::Listener>>;

// ---- Connecting ----

Fallible<Socket*> Connected(Context& cx, StreamOrFailure stream, std::string_view target) {
  const std::string peer =
      stream.ok() ? io::Address::PeerOf(stream.value()->descriptor()).ToString() : "";
  auto* socket =
      NetStream::New<Socket>(cx, std::move(stream.value()), peer.empty() ? target : peer);
  return WithResult(socket, ResultOf(cx, stream.status(), "Cannot connect to", target));
}

Fallible<Socket*> Connect(Context& cx, const std::string& host, int32_t port) {
  sched::ReleaseTasks();
  return Connected(cx, io::Connect(host, port), io::JoinHostAndPort(host, port));
}

Fallible<Socket*> ConnectTls(Context& cx, const std::string& host, int32_t port,
                             const std::string& authority_file) {
  sched::ReleaseTasks();
  StreamOrFailure stream = io::Connect(host, port);
  if (stream.ok()) {
    const io::Status secured = io::SecureAsClient(*stream.value(), host, authority_file);
    if (!secured.ok()) stream = secured;
  }
  return Connected(cx, std::move(stream), io::JoinHostAndPort(host, port));
}

Fallible<Socket*> ConnectUnix(Context& cx, const std::string& path) {
  sched::ReleaseTasks();
  auto address = io::Address::OfPath(path);
  return Connected(cx, address.ok() ? io::Connect(address.value()) : address.status(), path);
}

Fallible<List<Str>*> Resolve(Context& cx, const std::string& host) {
  sched::ReleaseTasks();
  auto addresses = io::Resolve(host, 0);
  List<Str>* numbers = NewList<Str>(cx);
  for (const io::Address& address : addresses.value()) numbers->Push(Str::From(address.host()));
  return WithResult(numbers, ResultOf(cx, addresses.status(), "Cannot resolve", host));
}

// ---- Listening ----

Fallible<Listener*> Listening(Context& cx, ListenerOrFailure opened, std::string_view address,
                              io::TlsIdentity identity = {},
                              std::string_view action = "Cannot listen on") {
  auto acceptor = std::make_unique<Acceptor>(OrClosed(opened.value()), std::move(identity));
  return WithResult(NewResource<Listener>(cx, std::move(acceptor)),
                    ResultOf(cx, opened.status(), action, address));
}

Fallible<Listener*> Listen(Context& cx, int32_t port, const std::string& host) {
  sched::ReleaseTasks();
  return Listening(cx, io::Listener::Open(host, port), io::JoinHostAndPort(host, port));
}

Fallible<Listener*> ListenTls(Context& cx, int32_t port, const std::string& certificate_file,
                              const std::string& key_file, const std::string& host) {
  sched::ReleaseTasks();
  auto identity = io::TlsIdentity::Load(certificate_file, key_file);
  if (!identity.ok())
    return Listening(cx, identity.status(), certificate_file + " and " + key_file, {},
                     "Cannot load");
  return Listening(cx, io::Listener::Open(host, port), io::JoinHostAndPort(host, port),
                   identity.value());
}

Fallible<Listener*> ListenUnix(Context& cx, const std::string& path) {
  sched::ReleaseTasks();
  auto address = io::Address::OfPath(path);
  return Listening(cx, address.ok() ? io::Listener::Open(address.value()) : address.status(), path);
}

Fallible<Socket*> Accept(Context& cx, Listener& self) {
  StreamOrFailure stream = self->listener->Accept();
  if (!stream.ok()) {
    const io::Address& bound = self->listener->address();
    const std::string address = bound.family() != AF_UNSPEC ? bound.ToString() : "a listener";
    return WithResult(NetStream::New<Socket>(cx, nullptr, address),
                      Explain(cx, stream.status(), "Cannot accept on", address));
  }
  if (self->identity) self->identity.Secure(*stream.value());
  return Connected(cx, std::move(stream), "a client");
}

int32_t ListenerPort(Listener& self) { return self->listener->address().port(); }
void CloseListener(Listener& self) { self->listener->Close(); }

// ---- Datagrams ----

Fallible<UdpSocket*> BindUdp(Context& cx, int32_t port, const std::string& host) {
  sched::ReleaseTasks();
  auto opened = io::DatagramSocket::Open(host, port);
  return WithResult(NewResource<UdpSocket>(cx, OrClosed(opened.value())),
                    ResultOf(cx, opened.status(), "Cannot bind", io::JoinHostAndPort(host, port)));
}

Result<ErrResult*> SendTo(Context& cx, UdpSocket& self, std::string data, const std::string& host,
                          int32_t port) {
  const io::Status status = self->Send(std::move(data), host, port);
  if (status.ok()) return ErrResult::Ok(cx);
  return Explain(cx, status, "Cannot send to", io::JoinHostAndPort(host, port));
}

int32_t UdpPort(UdpSocket& self) { return self->address().port(); }
void SetUdpTimeout(UdpSocket& self, int64_t milliseconds) { self.timeout_ms = milliseconds; }
void CloseUdp(UdpSocket& self) { self->Close(); }

Fallible<Datagram*> ReceiveFrom(Context& cx, UdpSocket& self) {
  const int64_t deadline = self.timeout_ms > 0
                               ? sched::DeadlineAfter(sched::FromMilliseconds(self.timeout_ms))
                               : sched::kNever;
  auto received = self->Receive(deadline);
  auto* datagram = NewInstance<Datagram>(cx);
  datagram->data = Str::From(received.value().bytes);
  datagram->host = Str::From(received.value().sender.host());
  datagram->port = received.value().sender.port();
  return WithResult(datagram, ResultOf(cx, received.status(), "Cannot receive on port",
                                       std::to_string(UdpPort(self))));
}

}  // namespace

void DefineNet(Module& module) {
  constexpr std::string_view kLoopback = R"(host = "127.0.0.1")";
  module.Def<Connect>("connect", {"host", "port"});
  module.Def<ConnectTls>("connectTls", {"host", "port", R"(authorityFile = "")"});
  module.Def<ConnectUnix>("connectUnix", {"path"});
  module.Def<Resolve>("resolve", {"host"});
  module.Def<Listen>("listen", {"port", kLoopback});
  module.Def<ListenTls>("listenTls", {"port", "certificateFile", "keyFile", kLoopback});
  module.Def<ListenUnix>("listenUnix", {"path"});
  module.Def<BindUdp>("bindUdp", {"port", kLoopback});
  module.Class<Listener>();
  module.Method<Accept>("accept");
  module.Method<ListenerPort>("port");
  module.Method<CloseListener>("close");
  module.Class<Datagram>(
      {{"data", &Datagram::data}, {"host", &Datagram::host}, {"port", &Datagram::port}});
  module.Class<UdpSocket>({{"_timeoutMs", &UdpSocket::timeout_ms}});
  module.Method<SendTo>("send", {"data", "host", "port"});
  module.Method<ReceiveFrom>("receive");
  module.Method<SetUdpTimeout>("setTimeout", {"ms"});
  module.Method<UdpPort>("port");
  module.Method<CloseUdp>("close");
  DefineStreams(module);
}

}  // namespace fw::stdlib
