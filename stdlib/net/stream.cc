#include "stdlib/net/stream.h"

namespace fw::stdlib {
namespace {

constexpr io::Status kNegativeCount(EINVAL, "the count is negative");

Fallible<Str> Deliver(Context& cx, NetStream& self, io::Expected<std::string_view> bytes) {
  if (!bytes.value().empty()) self.is_at_start = false;
  const Str text = Str::From(bytes.value());
  if (bytes.status() == io::kEndOfInput) return std::tuple(text, ErrResult::EndOfInput(cx));
  return WithResult(text, ResultOf(cx, bytes.status(), "Cannot read from", self.name->view()));
}

template <io::Expected<std::string_view> (io::Reader::*kRead)(size_t)>
Fallible<Str> ReadCounted(Context& cx, NetStream& self, int32_t count) {
  return Deliver(cx, self, count < 0 ? kNegativeCount : ((*self).*kRead)(count));
}

Fallible<Str> ReadLine(Context& cx, NetStream& self, int32_t limit) {
  const io::Status status = self.is_at_start ? SkipByteOrderMark(*self, self.is_at_start) : io::kOk;
  if (!status.ok()) return Deliver(cx, self, status);
  return ReadCounted<&io::Reader::ReadLine>(cx, self, limit);
}

Fallible<Str> ReadAll(Context& cx, NetStream& self) { return Deliver(cx, self, self->ReadAll()); }

int32_t Available(NetStream& self) { return std::min(self->input().size(), Str::kMaxSize); }

Result<ErrResult*> Sent(Context& cx, const NetStream& self, io::Status status,
                        std::string_view action) {
  if (status.ok()) return ErrResult::Ok(cx);
  return HarmlessIf(self->has_lost_peer(), Explain(cx, status, action, self.name->view()));
}

Result<ErrResult*> Write(Context& cx, NetStream& self, std::string_view data) {
  return Sent(cx, self, self->Write(data), "Cannot write to");
}

Result<ErrResult*> Shutdown(Context& cx, Socket& self) {
  return Sent(cx, self, self->Shutdown(), "Cannot shut down");
}

void SetTimeout(NetStream& self, int64_t milliseconds) {
  self->set_timeout(milliseconds > 0 ? sched::FromMilliseconds(milliseconds) : sched::kNever);
}

Result<> DropWhenBehind(NetStream& self, int32_t bytes) { return LimitUnsent(&*self, bytes); }
bool IsClosed(NetStream& self) { return self->input_status() == io::kClosed; }
void Close(NetStream& self) { self->Close(); }
Str Peer(Socket& self) { return self.name; }

}  // namespace

Result<ErrResult*> Explain(Context& cx, io::Status failure, std::string_view action,
                           std::string_view subject) {
  if (failure == io::kCancelled) return Cancelled();
  ErrResult::Code code = ErrResult::Code::kFailed;
  if (failure.code() == EINVAL || failure == kIsUtf16) code = ErrResult::Code::kInvalidArgument;
  if (failure.code() == ENOENT) code = ErrResult::Code::kNotFound;
  return ErrResult::Error(cx, code, fmt::format("{} {}", action, subject), failure.reason());
}

Result<ErrResult*> HarmlessIf(bool has_lost_peer, Result<ErrResult*> outcome) {
  if (outcome.ok()) (*outcome)->is_harmless = has_lost_peer;
  return outcome;
}

Result<> LimitUnsent(io::Stream* stream, int32_t bytes) {
  if (bytes < 0)
    return Fail(
        "Cannot let a peer fall {} bytes behind.\nGive dropWhenBehind a count of 0 or more.",
        bytes);
  if (stream != nullptr) stream->set_unsent_limit(bytes);
  return {};
}

void DefineStreams(Module& module) {
  module.Class<NetStream>({{"_name", &NetStream::name}, {"_isAtStart", &NetStream::is_at_start}});
  module.Method<ReadCounted<&io::Reader::Read>>("read", {"max = 65536"});
  module.Method<ReadLine>("readLine", {"limit = 16777216"});
  module.Method<ReadCounted<&io::Reader::ReadExactly>>("readExactly", {"n"});
  module.Method<ReadAll>("readAll");
  module.Method<Available>("available");
  module.Method<Write>("write", {"data"});
  module.Method<SetTimeout>("setTimeout", {"ms"});
  module.Method<DropWhenBehind>("dropWhenBehind", {"bytes = 8388608"});
  module.Method<IsClosed>("_isClosed");
  module.Method<Close>("close");
  module.Class<Socket, NetStream>();
  module.Method<Shutdown>("shutdown");
  module.Method<Peer>("peer");
}

}  // namespace fw::stdlib
