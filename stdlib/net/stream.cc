#include "stdlib/net/stream.h"

#include "stdlib/file/reading.h"

namespace fw::stdlib {
namespace {

constexpr io::Status kNegativeCount(EINVAL, "the count is negative");

// Gives what `call` does, or kClosed if there is no stream.
auto WithStream(const NetStream& self, auto call) {
  io::Stream* stream = ResourceOf<io::Stream>(self.handle);
  using Outcome = decltype(call(*stream));
  return stream != nullptr ? call(*stream) : Outcome(io::kClosed);
}

Giving<Str> Deliver(Context& cx, NetStream& self, io::Expected<std::string_view> bytes) {
  if (!bytes.value().empty()) self.is_at_start = false;
  const Str text = Str::From(bytes.value());
  if (bytes.status() == io::kEndOfInput) return std::tuple(text, ErrResult::EndOfInput(cx));
  return Give(text, ResultOf(cx, bytes.status(), "Cannot read from", self.name->view()));
}

template <io::Expected<std::string_view> (io::Reader::*kRead)(size_t)>
Giving<Str> ReadCounted(Context& cx, NetStream& self, int32_t count) {
  if (count < 0) return Deliver(cx, self, kNegativeCount);
  return Deliver(cx, self,
                 WithStream(self, [&](io::Stream& stream) { return (stream.*kRead)(count); }));
}

Giving<Str> ReadLine(Context& cx, NetStream& self, int32_t limit) {
  if (self.is_at_start) {
    const io::Status status = WithStream(
        self, [&](io::Stream& stream) { return SkipByteOrderMark(stream, self.is_at_start); });
    if (!status.ok()) return Deliver(cx, self, status);
  }
  return ReadCounted<&io::Reader::ReadLine>(cx, self, limit);
}

Giving<Str> ReadAll(Context& cx, NetStream& self) {
  return Deliver(cx, self, WithStream(self, [](io::Stream& stream) { return stream.ReadAll(); }));
}

int32_t Available(NetStream& self) {
  io::Stream* stream = ResourceOf<io::Stream>(self.handle);
  return stream != nullptr ? std::min(stream->input().size(), Str::kMaxSize) : 0;
}

Result<ErrResult*> Sent(Context& cx, const NetStream& self, io::Status status,
                        std::string_view action) {
  if (status.ok()) return ErrResult::Ok(cx);
  const io::Stream* stream = ResourceOf<io::Stream>(self.handle);
  return HarmlessIf(stream != nullptr && stream->has_lost_peer(),
                    Explain(cx, status, action, self.name->view()));
}

Result<ErrResult*> Write(Context& cx, NetStream& self, std::string_view data) {
  const io::Status status =
      WithStream(self, [&](io::Stream& stream) { return stream.Write(data); });
  return Sent(cx, self, status, "Cannot write to");
}

Result<ErrResult*> Shutdown(Context& cx, NetStream& self) {
  const io::Status status = WithStream(self, [](io::Stream& stream) { return stream.Shutdown(); });
  return Sent(cx, self, status, "Cannot shut down");
}

void SetTimeout(NetStream& self, int64_t milliseconds) {
  if (io::Stream* stream = ResourceOf<io::Stream>(self.handle)) {
    stream->set_timeout(milliseconds > 0 ? sched::FromMilliseconds(milliseconds) : sched::kNever);
  }
}

Result<> DropWhenBehind(NetStream& self, int32_t bytes) {
  return LimitUnsent(ResourceOf<io::Stream>(self.handle), bytes);
}

bool IsClosed(NetStream& self) {
  const io::Stream* stream = ResourceOf<io::Stream>(self.handle);
  return stream == nullptr || stream->input_status() == io::kClosed;
}

void Close(NetStream& self) {
  if (io::Stream* stream = ResourceOf<io::Stream>(self.handle)) stream->Close();
}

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
  module.Def<ReadCounted<&io::Reader::Read>>("_read", {"stream", "max"});
  module.Def<ReadLine>("_readLine", {"stream", "limit"});
  module.Def<ReadCounted<&io::Reader::ReadExactly>>("_readExactly", {"stream", "n"});
  module.Def<ReadAll>("_readAll", {"stream"});
  module.Def<Available>("_available", {"stream"});
  module.Def<Write>("_write", {"stream", "data"});
  module.Def<Shutdown>("_shutdown", {"stream"});
  module.Def<SetTimeout>("_setTimeout", {"stream", "ms"});
  module.Def<DropWhenBehind>("_dropWhenBehind", {"stream", "bytes"});
  module.Def<IsClosed>("_isClosed", {"stream"});
  module.Def<Close>("_close", {"stream"});
}

}  // namespace fw::stdlib
