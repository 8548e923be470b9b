#include "runtime/io/link.h"

#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "runtime/io/address.h"
#include "runtime/sched/exploration.h"

namespace fw::io {
namespace {

constexpr size_t kLargestGather = size_t{64} << 10;
constexpr size_t kSlice = size_t{128} << 10;
// How long a closed stream, and an ending process, wait for a peer that takes nothing.
constexpr uint64_t kLingerMilliseconds = 30'000;
constexpr int64_t kExitTimeout = 5'000'000'000;

constinit int links = 0;
constinit int links_writing = 0;
constinit bool has_dropped_output = false;
[[clang::no_destroy]] constinit std::vector<Stream::Link*> gathering;

struct WriteRequest : uv_write_t {
  Buffer bytes;
};

uv_buf_t Lend(std::string_view bytes) { return {const_cast<char*>(bytes.data()), bytes.size()}; }

bool IsPipe(int descriptor) {
  struct stat info;
  return fstat(descriptor, &info) == 0 && S_ISFIFO(info.st_mode);
}

}  // namespace

Stream::Link::Link(Stream* owner) : owner_(owner) { ++links; }

Expected<Stream::Link*> Stream::Link::Open(Descriptor descriptor, Stream* owner) {
  uv_loop_t* loop = Loop();
  auto* link = new Link(owner);
  uv_pipe_init(loop, &link->pipe_, /*ipc=*/0);  // A pipe handle takes any stream descriptor.
  link->pipe_.data = link;
  if (const int result = uv_pipe_open(&link->pipe_, descriptor.number())) {
    link->Destroy();
    return Status::FromUv(result);
  }
  link->descriptor_ = descriptor.Release();
  return link;
}

int Stream::Link::count() { return links; }

// ---- Reading ----

void Stream::Link::BeginReading() {
  reading_ = true;
  const auto lend = [](uv_handle_t*, size_t, uv_buf_t* buffer) {
    static char scratch[64 << 10];  // Shared, so that a silent connection holds no buffer.
    *buffer = uv_buf_init(scratch, sched::Perhaps(4) ? 1 + sched::Roll(16) : sizeof scratch);
  };
  if (const int result = uv_read_start(stream(), lend, OnRead))
    owner_->EndInput(Status::FromUv(result));
}

void Stream::Link::StopReading() {
  if (std::exchange(reading_, false)) uv_read_stop(stream());
}

void Stream::Link::OnRead(uv_stream_t* handle, ssize_t count, const uv_buf_t* buffer) {
  const Link& link = OwnerOf<Link>(handle);
  Stream& owner = *link.owner_;
  if (count < 0) owner.EndInput(count == UV_EOF ? link.ExplainEndOfInput() : Status::FromUv(count));
  if (count > 0) owner.Receive({buffer->base, static_cast<size_t>(count)});
}

// libuv gives UV_EOF after POLLHUP without reading again, which would have shown a reset. The
// kernel reports a reset only once, so a write may have met it first.
Status Stream::Link::ExplainEndOfInput() const {
  char byte = 0;
  if (recv(descriptor_, &byte, 1, MSG_PEEK) < 0 && errno != ENOTSOCK && errno != EAGAIN)
    return Status::FromErrno();
  if (write_failure_.code() == ECONNRESET || write_failure_.code() == ETIMEDOUT)
    return write_failure_;
  // A filter reports a proper end itself, and nothing is read after that.
  return filter_ != nullptr && filter_->is_established() ? kCutShort : kEndOfInput;
}

Status Stream::Link::Decode(std::string_view received, Buffer& plain) {
  const Status status = filter_->Decode(received, plain, queue_);
  Flush();
  return status;
}

// ---- Writing ----

void Stream::Link::Send(std::string_view bytes) {
  if (backlog_.empty() && bytes.size() <= Backlog::kLargestCopied) return SendSlice(bytes);
  size_t sent = 0;
  while (backlog_.empty() && can_write_now() && sent < bytes.size()) {
    const std::string_view slice = bytes.substr(sent, kSlice);
    SendSlice(slice);
    sent += slice.size();
  }
  if (write_failure_.ok()) backlog_.Append(bytes, sent);
}

void Stream::Link::Gather(std::string_view bytes) {
  if (!backlog_.empty() || queue_.size() + bytes.size() > kLargestGather) return Send(bytes);
  if (!is_gathering_) {
    if (gathering.empty()) Defer(FlushGathered);
    gathering.push_back(this);
    is_gathering_ = true;
  }
  Enqueue(bytes);
}

void Stream::Link::FlushGathered() {
  for (Link* link : gathering) {
    link->is_gathering_ = false;
    link->Flush();
  }
  gathering.clear();
}

void Stream::Link::Enqueue(std::string_view plain) {
  if (filter_ == nullptr) return queue_.Append(plain);
  if (write_failure_.ok()) write_failure_ = filter_->Encode(plain, queue_);
}

void Stream::Link::SendSlice(std::string_view plain) {
  if (filter_ != nullptr) Enqueue(std::exchange(plain, {}));
  WriteOut(plain);
}

// Writes the queue and then `wire`, copying only what the kernel does not take.
void Stream::Link::WriteOut(std::string_view wire) {
  if (can_write_now()) TryWrite(wire);
  if (!output_status().ok()) return queue_.Clear();
  queue_.Append(wire);
  queue_.Trim(kKeptCapacity);
  if (!writing_ && !queue_.empty()) StartWrite();
}

void Stream::Link::TryWrite(std::string_view& wire) {
  const uv_buf_t parts[] = {Lend(queue_.view()), Lend(wire)};
  const unsigned count = !queue_.empty() + !wire.empty();
  if (count == 0) return;
  const int written = uv_try_write(stream(), parts + queue_.empty(), count);
  if (written >= 0) {
    wire.remove_prefix(written - queue_.Consume(written).size());
  } else if (written != UV_EAGAIN) {
    write_failure_ = Status::FromUv(written);
  }
}

void Stream::Link::StartWrite() {
  auto request = std::make_unique<WriteRequest>();
  request->bytes.Swap(queue_);
  const uv_buf_t part = Lend(request->bytes.view());
  write_failure_ = Status::FromUv(uv_write(request.get(), stream(), &part, 1, OnWritten));
  if (!write_failure_.ok()) return;
  request.release();  // OnWritten frees it.
  writing_ = true;
  ++links_writing;
}

void Stream::Link::OnWritten(uv_write_t* request, int result) {
  Link& link = OwnerOf<Link>(request->handle);
  delete static_cast<WriteRequest*>(request);
  link.writing_ = false;
  --links_writing;
  if (uv_is_closing(reinterpret_cast<uv_handle_t*>(&link.pipe_))) return;
  if (link.write_failure_.ok()) link.write_failure_ = Status::FromUv(result);
  link.Flush();
  // libuv may call this ahead of its poll, which must then not block.
  uv_stop(link.pipe_.loop);
  if (link.owner_ != nullptr) return link.owner_->writers_.WakeAll();
  if (!link.writing_) link.Destroy();
}

void Stream::Link::Flush() {
  WriteOut();
  while (!backlog_.empty() && can_write_now()) {
    while (!backlog_.empty() && queue_.size() < kSlice) Enqueue(backlog_.Take(kSlice));
    WriteOut();
  }
  if (!backlog_.empty() && write_failure_.ok()) return;
  backlog_.Clear();
  if (is_ending_) EndOutput();
}

// ---- Ending ----

void Stream::Link::SetIncomplete(bool is_incomplete) {
  is_incomplete_ = is_incomplete;
  const linger reset_on_close{.l_onoff = is_incomplete, .l_linger = 0};
  setsockopt(descriptor_, SOL_SOCKET, SO_LINGER, &reset_on_close, sizeof reset_on_close);
}

void Stream::Link::EndAfterQueue() {
  is_ending_ = true;
  Flush();
}

void Stream::Link::EndOutput() {
  if (is_incomplete_) return;
  if (filter_ != nullptr && !std::exchange(has_ended_filter_, true)) {
    filter_->End(queue_);
    WriteOut();
  }
  if (!writing_ && owner_ != nullptr && !std::exchange(is_shut_down_, true))
    shutdown(descriptor_, SHUT_WR);
}

void Stream::Link::DestroyAfterQueue() {
  StopReading();
  owner_ = nullptr;
  EndAfterQueue();
  if (!writing_) return Destroy();
  // A child may be slow to start reading, and a pipe has no reset to tell it of a loss.
  if (IsPipe(descriptor_)) return;
  linger_ = std::move(MakeHandle(this, uv_timer_init).value());
  unsent_at_last_check_ = unsent();
  uv_update_time(pipe_.loop);
  uv_timer_start(linger_.get(), CheckProgress, kLingerMilliseconds, kLingerMilliseconds);
}

void Stream::Link::CheckProgress(uv_timer_t* timer) {
  Link& link = OwnerOf<Link>(timer);
  if (std::exchange(link.unsent_at_last_check_, link.unsent()) != link.unsent()) return;
  link.GiveUp();
  link.Destroy();
}

void Stream::Link::GiveUp() {
  if (unsent() == 0) return;
  SetIncomplete(true);
  if (!is_promised_) return;
  has_dropped_output = true;
  const std::string peer = Address::PeerOf(descriptor_).ToString();
  std::fprintf(stderr,
               "flowwing: %zu bytes were not sent, because %s stopped reading; to wait for it, "
               "read its answer before closing or ending\n",
               unsent(), peer.empty() ? "a child process" : peer.c_str());
}

void Stream::Link::Destroy() {
  if (writing_) SetIncomplete(true);
  owner_ = nullptr;
  linger_.reset();
  if (is_gathering_) std::erase(gathering, this);
  --links;
  uv_close(reinterpret_cast<uv_handle_t*>(&pipe_),
           [](uv_handle_t* handle) { delete &OwnerOf<Link>(handle); });
}

template <class Visit>
void Stream::Link::ForEach(Visit visit) {
  if (links == 0) return;
  const auto step = [](uv_handle_t* handle, void* visitor) {
    if (handle->type == UV_NAMED_PIPE && !uv_is_closing(handle))
      (*static_cast<Visit*>(visitor))(OwnerOf<Link>(handle));
  };
  uv_walk(Loop(), step, &visit);
}

void Stream::Link::ForgetAll() {
  links = links_writing = 0;
  has_dropped_output = false;
  gathering.clear();
}

bool Stream::Link::DrainAll() {
  RunDeferred();
  ForEach([](Link& link) {
    if (link.filter_ != nullptr) link.EndAfterQueue();
  });
  size_t least_unsent = SIZE_MAX;
  int64_t give_up_at = 0;
  while (links_writing > 0) {
    const int64_t now = uv_hrtime();
    size_t unsent = 0;
    ForEach([&](const Link& link) { unsent += link.unsent(); });
    if (unsent < least_unsent) {
      least_unsent = unsent;
      give_up_at = now + kExitTimeout;
    }
    if (now >= give_up_at) break;
    RunLoopOnce(give_up_at - now);
  }
  ForEach([](Link& link) { link.GiveUp(); });
  return !has_dropped_output;
}

}  // namespace fw::io
