#include "cmd/flowwing/debug/debuggee.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cmd/flowwing/debug/launch.h"
#include "runtime/base/utf8.h"

namespace fw::cmd::debug {
namespace {

// All that `descriptor` holds now. It is closed at its end.
std::string ReadWaiting(io::Descriptor& descriptor) {
  pollfd readable{.fd = descriptor.number(), .events = POLLIN};
  if (!descriptor.is_open() || poll(&readable, 1, 0) <= 0) return "";
  int waiting = 0;
  ioctl(descriptor.number(), FIONREAD, &waiting);
  std::string bytes(std::max(waiting, 1), '\0');
  bytes.resize(std::max<ssize_t>(read(descriptor.number(), bytes.data(), bytes.size()), 0));
  if (bytes.empty()) descriptor = {};
  return bytes;
}

// Where a character starts that the end of `text` may have cut short, or else the end.
size_t WholeCharactersIn(std::string_view text) {
  for (size_t start = text.size(); start > 0 && text.size() - start < utf8::kMaxBytes - 1;) {
    if (!utf8::IsContinuation(text[--start]))
      return utf8::Decode(text.substr(start)).valid ? text.size() : start;
  }
  return text.size();
}

}  // namespace

Debuggee::Debuggee(const Request& launch, Numbering numbering, const HeldSignals& signals) {
  int ends[2];
  Require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0, "cannot make a socket");
  channel_ = io::Descriptor(ends[0]);
  const io::Descriptor far_end(ends[1]);
  Pipe output;
  Pipe errors;
  pid_ = ForkAsLeader(signals, [&] {
    dup2(errors.writing.number(), STDERR_FILENO);
    dup2(output.writing.number(), STDOUT_FILENO);
    Redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
    for (io::Descriptor* unused :
         {&channel_, &output.reading, &output.writing, &errors.reading, &errors.writing}) {
      *unused = {};
    }
    return Launch(launch, numbering, far_end.number());
  });
  streams_ = {{{"stdout", std::move(output.reading)}, {"stderr", std::move(errors.reading)}}};
}

Debuggee::~Debuggee() {
  if (pid_ != 0) Finish();
}

int Debuggee::Finish() { return ShellStatus(EndGroup(std::exchange(pid_, 0))); }

std::array<pollfd, 3> Debuggee::Interests() const {
  return {{{channel_.number(), static_cast<int16_t>(unsent_.empty() ? POLLIN : POLLIN | POLLOUT)},
           {streams_[0].pipe.number(), POLLIN},
           {streams_[1].pipe.number(), POLLIN}}};
}

void Debuggee::Stream::ReadInto(std::vector<json::object>& events) {
  unfinished += ReadWaiting(pipe);
  const size_t size = pipe.is_open() ? WholeCharactersIn(unfinished) : unfinished.size();
  if (size > 0) events.push_back(OutputEvent(category, unfinished.substr(0, size)));
  unfinished.erase(0, size);
}

// The channel is read first, so that the pipes hold whatever was written before its messages.
std::vector<json::object> Debuggee::Exchange() {
  if (!unsent_.empty()) {
    const ssize_t sent = send(channel_.number(), unsent_.data(), unsent_.size(), MSG_DONTWAIT);
    unsent_.erase(0, sent >= 0 ? sent : errno == EAGAIN ? 0 : unsent_.size());
  }
  received_.Append(ReadWaiting(channel_));
  std::vector<json::object> messages;
  for (Stream& stream : streams_) stream.ReadInto(messages);
  while (const std::optional<std::string> body = received_.Take()) {
    json::error_code ignored;
    messages.push_back(std::move(ParseMessage(*body, ignored).as_object()));
  }
  return messages;
}

}  // namespace fw::cmd::debug
