#include "runtime/io/stream.h"

#include <new>

#include "runtime/io/link.h"

namespace fw::io {
namespace {

constexpr size_t kHighWater = size_t{256} << 10;
// A writer yields after about a millisecond, counting each system call as so many bytes.
constexpr size_t kBytesPerYield = size_t{1} << 20;
constexpr size_t kCostOfASend = 4096;

bool IsLossOfPeer(Status status) {
  return !status.ok() && status != kEndOfInput && status.code() != ENOMEM &&
         status.code() != ENOBUFS;
}

}  // namespace

Expected<std::unique_ptr<Stream>> Stream::Open(Descriptor descriptor) {
  auto stream = std::make_unique<Stream>();
  auto link = Link::Open(std::move(descriptor), stream.get());
  if (!link.ok()) return link.status();
  stream->link_ = link.value();
  stream->input_status_ = kOk;
  return stream;
}

int Stream::count() { return Link::count(); }

int Stream::descriptor() const { return is_open() ? link_->descriptor() : -1; }

void Stream::Receive(std::string_view bytes) try {
  if (link_->filter() == nullptr) {
    input_.Append(bytes);
  } else if (const Status status = link_->Decode(bytes, input_); !status.ok()) {
    return EndInput(status);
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
  sent_since_yield_ = 0;
  return readers_.ParkUntil([this, known = input_version_] { return input_version_ != known; },
                            deadline);
}

void Stream::ReadAhead() {
  reads_ahead_ = true;
  if (input_status_.ok()) link_->StartReading();
}

Status Stream::CheckOutputIsOpen() const {
  if (!is_open()) return kClosed;
  return link_->is_ending() ? Status(EPIPE, "the output has been shut down") : kOk;
}

Status Stream::Send(std::string_view bytes) {
  sent_since_yield_ += bytes.size() + kCostOfASend;
  if (const Status status = CheckOutputIsOpen(); !status.ok()) return status;
  link_->Send(bytes);
  return link_->output_status();
}

Status Stream::Gather(std::string_view bytes) {
  sent_since_yield_ += bytes.size();
  if (const Status status = CheckOutputIsOpen(); !status.ok()) return status;
  link_->Gather(bytes);
  return link_->output_status();
}

size_t Stream::unsent() const { return is_open() ? link_->unsent() : 0; }

Status Stream::output_status() const { return is_open() ? link_->output_status() : kClosed; }

bool Stream::has_lost_peer() const {
  if (!is_open()) return had_lost_peer_;
  return IsLossOfPeer(link_->write_failure()) || IsLossOfPeer(input_status_) ||
         (is_in_handshake() && input_status_ == kEndOfInput);
}

Status Stream::DropIfBehind() {
  if (unsent() <= unsent_limit_) return kOk;
  Abort();
  had_lost_peer_ = true;
  return kTooFarBehind;
}

void Stream::SetIncomplete(bool is_incomplete) {
  if (is_open()) link_->SetIncomplete(is_incomplete);
}

Status Stream::AwaitRoom() {
  if (sent_since_yield_ > kBytesPerYield) {
    sent_since_yield_ = 0;
    if (sched::Yield() == sched::Wake::kCancelled) return kCancelled;
  }
  const auto has_room = [this] {
    return !output_status().ok() || link_->unsent() <= kHighWater || unsent_limit_ != kNoLimit;
  };
  while (!has_room()) {
    const size_t unsent = link_->unsent();
    const auto has_progressed = [&] { return has_room() || link_->unsent() < unsent; };
    const Status status = writers_.ParkUntil(has_progressed, Deadline());
    if (!status.ok() && (status != kTimedOut || !has_progressed())) return status;
  }
  return output_status();
}

Status Stream::Write(std::string_view bytes) {
  SharedBytes kept;
  Status status = DropIfBehind();
  if (is_in_handshake()) {
    bytes = *(kept = Share(bytes));  // They are only borrowed until the first wait.
    status = AwaitEstablished();
  }
  if (is_open()) link_->set_promised(false);
  if (status.ok()) status = Send(bytes);
  // Scripts may ignore this failure, and a loop that does must not starve other tasks.
  if (!status.ok())
    return has_lost_peer() && sched::Yield() == sched::Wake::kCancelled ? kCancelled : status;
  status = AwaitRoom();
  if (status.ok()) link_->set_promised(!is_accepted_);
  return status;
}

Status Stream::Shutdown() {
  if (!is_open()) return kClosed;
  if (link_->is_ending()) return kOk;
  const Status status = link_->output_status();
  link_->EndAfterQueue();
  return status;
}

void Stream::Close() {
  if (is_open()) Release()->DestroyAfterQueue();
}

void Stream::Abort() {
  if (is_open()) Release()->Destroy();
}

Stream::Link* Stream::Release() {
  // Closing is the usual answer to the end of input, and other tasks may still be writing.
  had_lost_peer_ = has_lost_peer() || input_status_ == kEndOfInput;
  EndInput(kClosed);
  writers_.WakeAll();
  Discard();
  input_.Trim();
  return std::exchange(link_, nullptr);
}

void Stream::SetFilter(std::unique_ptr<Filter> filter) {
  link_->set_filter(std::move(filter));
  Receive({});  // A client speaks first.
}

bool Stream::is_in_handshake() const {
  return is_open() && link_->filter() != nullptr && !link_->filter()->is_established();
}

Status Stream::AwaitEstablished() {
  const int64_t deadline = Deadline();
  while (is_in_handshake()) {
    if (const Status status = FillBefore(deadline); !status.ok()) return status;
  }
  return is_open() ? kOk : kClosed;
}

bool DrainStreams() { return Stream::Link::DrainAll(); }

}  // namespace fw::io
