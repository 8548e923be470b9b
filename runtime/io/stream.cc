#include "runtime/io/stream.h"

#include <sys/socket.h>

#include <algorithm>
#include <new>
#include <string>
#include <vector>

#include "runtime/io/handle.h"
#include "runtime/sched/exploration.h"

namespace fw::io {
namespace {

constexpr size_t kHighWater = size_t{256} << 10;
constexpr size_t kLargestGather = size_t{64} << 10;
// A writer yields after about a millisecond, counting each system call as so many bytes.
constexpr size_t kLongestTurn = size_t{1} << 20;
constexpr size_t kCostOfASend = 4096;
// An idle connection keeps no more buffer than this.
constexpr size_t kKeptCapacity = 4096;
// How long a closed stream, and an ending process, wait for a peer that takes nothing.
constexpr uint64_t kLingerMilliseconds = 30'000;
constexpr int64_t kExitPatience = 5'000'000'000;

constinit int links = 0;
constinit int links_writing = 0;

}  // namespace

// The libuv side of a stream, which outlives it for as long as output is queued.
class Stream::Link {
 public:
  static Expected<Link*> Open(Descriptor descriptor, Stream* owner) {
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

  static size_t TotalUnsent() {
    size_t total = 0;
    uv_walk(
        Loop(),
        [](uv_handle_t* handle, void* sum) {
          if (handle->type == UV_NAMED_PIPE)
            *static_cast<size_t*>(sum) += OwnerOf<Link>(handle).unsent();
        },
        &total);
    return total;
  }

  int descriptor() const { return descriptor_; }
  Status output_status() const { return output_status_; }
  size_t unsent() const { return queue_.size() + uv_stream_get_write_queue_size(stream()); }
  Buffer& queue() { return queue_; }

  void StartReading() {
    if (std::exchange(reading_, true)) return;
    const auto lend = [](uv_handle_t*, size_t, uv_buf_t* buffer) {
      static char scratch[64 << 10];  // Shared, so that a silent connection holds no buffer.
      *buffer = uv_buf_init(scratch, sched::Perhaps(4) ? 1 + sched::Roll(16) : sizeof scratch);
    };
    if (const int result = uv_read_start(stream(), lend, OnRead))
      owner_->EndInput(Status::FromUv(result));
  }

  void StopReading() {
    if (std::exchange(reading_, false)) uv_read_stop(stream());
  }

  // Writes the queue and then `bytes`, copying only what the kernel does not take.
  void Flush(std::string_view bytes = {}) {
    if (!writing_ && output_status_.ok()) TryWrite(bytes);
    if (!output_status_.ok()) return queue_.Clear();
    queue_.Append(bytes);
    queue_.Trim(kKeptCapacity);
    if (!writing_ && !queue_.empty()) StartWrite();
    if (!writing_ && ending_) EndOutput();
  }

  void FlushBeforeNextTurn() {
    if (is_gathering_) return;
    if (gathering.empty()) Defer(FlushGathered);
    gathering.push_back(this);
    is_gathering_ = true;
  }

  bool is_ending() const { return ending_; }
  void EndAfterQueue() {
    ending_ = true;
    Flush();
  }

  void DestroyAfterQueue() {
    StopReading();
    Flush();
    owner_ = nullptr;
    if (!writing_) return Destroy();
    linger_ = std::move(MakeHandle(this, uv_timer_init).value());
    unsent_at_last_check_ = unsent();
    uv_update_time(pipe_.loop);
    uv_timer_start(linger_.get(), CheckProgress, kLingerMilliseconds, kLingerMilliseconds);
  }

  void Destroy() {
    owner_ = nullptr;
    linger_.reset();
    if (is_gathering_) std::erase(gathering, this);
    --links;
    uv_close(reinterpret_cast<uv_handle_t*>(&pipe_),
             [](uv_handle_t* handle) { delete &OwnerOf<Link>(handle); });
  }

 private:
  struct Request : uv_write_t {
    Buffer bytes;
  };

  explicit Link(Stream* owner) : owner_(owner) { ++links; }

  uv_stream_t* stream() const {
    return reinterpret_cast<uv_stream_t*>(const_cast<uv_pipe_t*>(&pipe_));
  }

  static uv_buf_t Lend(std::string_view bytes) {
    return {const_cast<char*>(bytes.data()), bytes.size()};
  }

  static void FlushGathered() {
    for (Link* link : gathering) {
      link->is_gathering_ = false;
      link->Flush();
    }
    gathering.clear();
  }

  static void OnRead(uv_stream_t* handle, ssize_t count, const uv_buf_t* buffer) {
    Stream& owner = *OwnerOf<Link>(handle).owner_;
    if (count < 0) owner.EndInput(Status::FromUv(count));
    if (count > 0) owner.Receive({buffer->base, static_cast<size_t>(count)});
  }

  void TryWrite(std::string_view& bytes) {
    const uv_buf_t parts[] = {Lend(queue_.view()), Lend(bytes)};
    const unsigned count = !queue_.empty() + !bytes.empty();
    if (count == 0) return;
    const int written = uv_try_write(stream(), parts + queue_.empty(), count);
    if (written >= 0) {
      bytes.remove_prefix(written - queue_.Consume(written).size());
    } else if (written != UV_EAGAIN) {
      output_status_ = Status::FromUv(written);
    }
  }

  void StartWrite() {
    auto request = std::make_unique<Request>();
    request->bytes.Swap(queue_);
    const uv_buf_t part = Lend(request->bytes.view());
    output_status_ = Status::FromUv(uv_write(request.get(), stream(), &part, 1, OnWritten));
    if (!output_status_.ok()) return;
    request.release();  // OnWritten frees it.
    writing_ = true;
    ++links_writing;
  }

  static void OnWritten(uv_write_t* request, int result) {
    Link& link = OwnerOf<Link>(request->handle);
    delete static_cast<Request*>(request);
    link.writing_ = false;
    --links_writing;
    if (uv_is_closing(reinterpret_cast<uv_handle_t*>(&link.pipe_))) return;
    link.output_status_ = Status::FromUv(result);
    link.Flush();
    // libuv may call this ahead of its poll, which must then not block.
    uv_stop(link.pipe_.loop);
    if (link.owner_ != nullptr) return link.owner_->writers_.WakeAll();
    if (!link.writing_) link.Destroy();
  }

  void EndOutput() {
    shutdown(descriptor_, SHUT_WR);
    output_status_ = Status(EPIPE);
  }

  static void CheckProgress(uv_timer_t* timer) {
    Link& link = OwnerOf<Link>(timer);
    if (std::exchange(link.unsent_at_last_check_, link.unsent()) == link.unsent()) link.Destroy();
  }

  [[clang::no_destroy]] static constinit inline std::vector<Link*> gathering;

  uv_pipe_t pipe_;
  Stream* owner_;  // Null once it has closed.
  Buffer queue_;   // Comes after what the one write request holds.
  Status output_status_;
  Handle<uv_timer_t> linger_;
  size_t unsent_at_last_check_ = 0;
  int descriptor_ = -1;
  bool reading_ = false;
  bool writing_ = false;
  bool ending_ = false;
  bool is_gathering_ = false;
};

Expected<std::unique_ptr<Stream>> Stream::Open(Descriptor descriptor) {
  std::unique_ptr<Stream> stream(new Stream);
  auto link = Link::Open(std::move(descriptor), stream.get());
  if (!link.ok()) return link.status();
  stream->link_ = link.value();
  return stream;
}

int Stream::count() { return links; }

int Stream::descriptor() const { return is_open() ? link_->descriptor() : -1; }

void Stream::Receive(std::string_view bytes) try {
  if (filter_ == nullptr) {
    input_.Append(bytes);
  } else {
    const Status status = filter_->Decode(bytes, input_, link_->queue());
    link_->Flush();
    if (!status.ok()) return EndInput(status);
  }
  if (reads_ahead_ && !TextFits(input_.size())) {
    Abort();  // Merely to stop reading would leave the writer waiting for ever.
    input_status_ = kTooLong;
    return;
  }
  if (!reads_ahead_ && input_.size() > kHighWater && readers_.empty()) link_->StopReading();
  WakeReaders();
} catch (const std::bad_alloc&) {
  EndInput(Status(ENOMEM));
}

void Stream::EndInput(Status reason) {
  input_status_ = reason;
  link_->StopReading();
  WakeReaders();
}

Status Stream::FillBefore(int64_t deadline) {
  if (input_status_.ok()) link_->StartReading();
  if (!input_status_.ok()) return input_status_;
  input_.Trim(kKeptCapacity);
  sent_this_turn_ = 0;
  return readers_.ParkUntil([this, known = news_] { return news_ != known; }, deadline);
}

void Stream::ReadAhead() {
  reads_ahead_ = true;
  if (input_status_.ok()) link_->StartReading();
}

Status Stream::Send(std::string_view bytes) {
  sent_this_turn_ += bytes.size() + kCostOfASend;
  if (!is_open()) return kClosed;
  if (link_->is_ending()) return Status(EPIPE, "the output has been shut down");
  if (filter_ != nullptr) {
    const Status status = filter_->Encode(std::exchange(bytes, {}), link_->queue());
    if (!status.ok()) return status;
  }
  link_->Flush(bytes);
  return link_->output_status();
}

Status Stream::Gather(std::string_view bytes) {
  if (!is_open() || link_->is_ending() || link_->queue().size() + bytes.size() > kLargestGather) {
    return Send(bytes);
  }
  link_->FlushBeforeNextTurn();
  if (filter_ != nullptr) return filter_->Encode(bytes, link_->queue());
  link_->queue().Append(bytes);
  return link_->output_status();
}

size_t Stream::unsent() const { return is_open() ? link_->unsent() : 0; }

Status Stream::output_status() const { return is_open() ? link_->output_status() : kClosed; }

Status Stream::AwaitRoom() {
  if (sent_this_turn_ > kLongestTurn) {
    sent_this_turn_ = 0;
    if (sched::Yield() == sched::Wake::kCancelled) return kCancelled;
  }
  const auto has_room = [this] { return !output_status().ok() || link_->unsent() <= kHighWater; };
  while (!has_room()) {
    const size_t unsent = link_->unsent();
    const auto has_progressed = [&] { return has_room() || link_->unsent() < unsent; };
    const Status status = writers_.ParkUntil(has_progressed, Deadline());
    if (!status.ok() && (status != kTimedOut || !has_progressed())) return status;
  }
  return output_status();
}

Status Stream::Write(std::string_view bytes) {
  std::string kept;
  if (filter_ != nullptr && !filter_->is_established()) {
    bytes = kept = bytes;  // They are only lent until the first wait.
    if (const Status status = AwaitEstablished(); !status.ok()) return status;
  }
  const Status status = Send(bytes);
  return status.ok() ? AwaitRoom() : status;
}

Status Stream::Shutdown() {
  if (!is_open()) return kClosed;
  if (link_->is_ending()) return kOk;
  const Status status = link_->output_status();
  if (filter_ != nullptr) filter_->End(link_->queue());
  link_->EndAfterQueue();
  return status;
}

void Stream::Close() {
  if (!is_open()) return;
  if (filter_ != nullptr && !link_->is_ending()) filter_->End(link_->queue());
  Release()->DestroyAfterQueue();
}

void Stream::Abort() {
  if (is_open()) Release()->Destroy();
}

Stream::Link* Stream::Release() {
  EndInput(kClosed);
  writers_.WakeAll();
  filter_.reset();
  Discard();
  input_.Trim();
  return std::exchange(link_, nullptr);
}

void Stream::SetFilter(std::unique_ptr<Filter> filter) {
  filter_ = std::move(filter);
  Receive({});  // A client speaks first.
}

Status Stream::AwaitEstablished() {
  if (filter_ == nullptr || filter_->is_established()) return kOk;
  const int64_t deadline = Deadline();
  while (is_open() && !filter_->is_established()) {
    if (const Status status = FillBefore(deadline); !status.ok()) return status;
  }
  return is_open() ? kOk : kClosed;
}

void DrainStreams() {
  RunDeferred();
  size_t unsent = SIZE_MAX;
  int64_t give_up_at = 0;
  while (links_writing > 0) {
    const int64_t now = uv_hrtime();
    if (const size_t left = Stream::Link::TotalUnsent(); left < unsent) {
      unsent = left;
      give_up_at = now + kExitPatience;
    }
    if (now >= give_up_at) return;
    TurnLoop(give_up_at - now);
  }
}

}  // namespace fw::io
