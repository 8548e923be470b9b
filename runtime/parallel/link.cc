#include "runtime/parallel/link.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <system_error>

#include "runtime/object/output.h"

namespace fw::parallel {
namespace {

constexpr size_t kBufferBytes = size_t{256} << 10;
constexpr const char* kCannotCopy = "Cannot copy data to or from a worker";

// A packet starts with the size of the memory file, or with 0 if the message follows.
struct Packet {
  Packet(void* bytes, size_t size) : parts{{&file_size, sizeof file_size}, {bytes, size}} {}
  Packet(const Packet&) = delete;

  uint64_t file_size = 0;
  iovec parts[2];
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr message{
      .msg_iov = parts, .msg_iovlen = 2, .msg_control = control, .msg_controllen = sizeof control};
};

[[noreturn]] void Throw(int error) {
  throw std::system_error(error, std::generic_category(), kCannotCopy);
}

}  // namespace

std::pair<io::Descriptor, io::Descriptor> NewLink() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    throw std::system_error(errno, std::generic_category(), "Cannot start a worker");
  return {io::Descriptor(ends[0]), io::Descriptor(ends[1])};
}

void Outgoing::AddBytes(std::span<const std::byte> bytes) {
  if (bytes.size() < kBufferBytes) {
    std::ranges::copy(bytes, AddRoom(bytes.size()));
    return;
  }
  Spill();
  Write(bytes);
  buffer_.resize(Parts::Padded(bytes.size()) - bytes.size());
  Spill();
}

std::byte* Outgoing::AddRoom(size_t bytes) {
  if (buffer_.size() >= kBufferBytes) Spill();
  const size_t start = buffer_.size();
  buffer_.resize(start + Parts::Padded(bytes));
  return buffer_.data() + start;
}

void Outgoing::Write(std::span<const std::byte> bytes) {
  if (!file_.is_open()) {
    auto opened = io::OpenDescriptor([] { return memfd_create("flowwing", MFD_CLOEXEC); });
    if (!opened.ok()) Throw(opened.status().code());
    file_ = std::move(opened.value());
  }
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (const int error = WriteAll(file_.number(), text); error != 0) Throw(error);
  written_ += bytes.size();
}

void Outgoing::Spill() {
  Write(buffer_);
  buffer_.clear();
}

bool Outgoing::SendTo(const io::Descriptor& link) {
  if (size() > kMaxPacketBytes) Spill();
  return SendTo(link, file_);
}

bool Outgoing::SendTo(const io::Descriptor& link, const io::Descriptor& attached) {
  Packet packet(buffer_.data(), buffer_.size());
  packet.file_size = written_;
  cmsghdr* header = CMSG_FIRSTHDR(&packet.message);
  *header = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  const int number = attached.number();
  std::memcpy(CMSG_DATA(header), &number, sizeof number);
  if (!attached.is_open()) packet.message.msg_controllen = 0;
  return TEMP_FAILURE_RETRY(sendmsg(link.number(), &packet.message, MSG_NOSIGNAL)) >= 0;
}

std::optional<Incoming> Incoming::From(const io::Descriptor& link, Wait wait) {
  static std::byte buffer[kMaxPacketBytes];
  Packet packet(buffer, sizeof buffer);
  const int flags = MSG_CMSG_CLOEXEC | (wait == Wait::kNo ? MSG_DONTWAIT : 0);
  const ssize_t size = TEMP_FAILURE_RETRY(recvmsg(link.number(), &packet.message, flags));
  if (size < 0 && errno == EAGAIN) return std::nullopt;
  Incoming received;
  if (size <= 0) return received;
  if ((packet.message.msg_flags & MSG_CTRUNC) != 0) Throw(EMFILE);
  if (const cmsghdr* header = CMSG_FIRSTHDR(&packet.message)) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(header), sizeof number);
    received.attached_ = io::Descriptor(number);
  }
  if (packet.file_size == 0) {
    received.packet_.assign(buffer, buffer + size - sizeof packet.file_size);
    received.bytes_ = received.packet_;
    return received;
  }
  void* mapped =
      mmap(nullptr, packet.file_size, PROT_READ, MAP_SHARED, received.TakeAttached().number(), 0);
  if (mapped == MAP_FAILED) Throw(errno);
  received.bytes_ = {static_cast<const std::byte*>(mapped), packet.file_size};
  received.is_mapped_ = true;
  return received;
}

std::optional<Incoming> Incoming::Soon(const io::Descriptor& link) {
  using Clock = std::chrono::steady_clock;
  constexpr auto kPollingTime = std::chrono::microseconds(50);
  for (const Clock::time_point end = Clock::now() + kPollingTime; Clock::now() < end;
       sched_yield()) {
    if (std::optional<Incoming> received = From(link, Wait::kNo)) return received;
  }
  return std::nullopt;
}

Incoming::Incoming(Incoming&& other) noexcept
    : packet_(std::move(other.packet_)),
      attached_(std::move(other.attached_)),
      bytes_(other.bytes_),
      is_mapped_(std::exchange(other.is_mapped_, false)) {}

Incoming::~Incoming() {
  if (is_mapped_) munmap(const_cast<std::byte*>(bytes_.data()), bytes_.size());
}

}  // namespace fw::parallel
