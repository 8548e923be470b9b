#include "runtime/io/workers.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "runtime/io/lifetime.h"
#include "runtime/io/socket.h"

namespace fw::io {

constinit bool is_draining = false;

namespace {

// A worker cancels its own requests after 30 s, and their clean-up gets the rest.
constexpr int64_t kDrainLimit = sched::FromMilliseconds(35'000);
// Keeps a worker that dies at once from being restarted in a tight loop.
constexpr int64_t kRestartInterval = sched::FromMilliseconds(250);

constinit int supervisor_channel = -1;

// The answer to a request for a listener: an errno value, and a descriptor if that is 0.
struct Grant {
  Grant() = default;
  Grant(const Grant&) = delete;

  int error = 0;
  iovec body{&error, sizeof error};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr message{
      .msg_iov = &body, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
};

void SendGrant(int channel, Expected<int> socket) {
  Grant grant;
  grant.error = socket.status().code();
  cmsghdr* header = CMSG_FIRSTHDR(&grant.message);
  *header = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), &socket.value(), sizeof(int));
  if (!socket.ok()) grant.message.msg_controllen = 0;
  sendmsg(channel, &grant.message, MSG_NOSIGNAL);
}

struct Worker {
  pid_t pid = 0;         // 0 while it is not running.
  int64_t start_at = 0;  // kNever once it is not to be started again.
  Descriptor channel;
  bool has_listened = false;
  int ports_picked = 0;
};

class Supervisor {
 public:
  explicit Supervisor(int count) : workers_(count) {
    sigset_t handled;
    sigemptyset(&handled);
    for (const int number : {SIGCHLD, SIGTERM, SIGINT}) sigaddset(&handled, number);
    std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, statuses would be lost.
    sigprocmask(SIG_BLOCK, &handled, &original_mask_);
    signals_ = Descriptor(signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK));
  }

  // Returns only in a worker.
  void Run() {
    while (true) {
      for (size_t i = 0; i < workers_.size(); ++i) {
        if (workers_[i].pid == 0 && sched::Now() >= workers_[i].start_at && Fork(i)) return;
      }
      const auto is_over = [](const Worker& w) {
        return w.pid == 0 && w.start_at == sched::kNever;
      };
      if (std::ranges::all_of(workers_, is_over)) _exit(status_);
      AwaitEvents();
    }
  }

 private:
  // Returns true in the new worker.
  bool Fork(size_t index) {
    int ends[2] = {-1, -1};
    const bool paired = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
    Descriptor ours(ends[0]);
    Descriptor theirs(ends[1]);
    const pid_t pid = paired ? fork() : -1;
    if (pid == 0) {
      prctl(PR_SET_PDEATHSIG, SIGTERM);
      sigprocmask(SIG_SETMASK, &original_mask_, nullptr);
      setenv("FW_WORKER", std::to_string(index + 1).c_str(), 1);
      supervisor_channel = theirs.Release();
      return true;
    }
    if (pid < 0) {
      std::perror("flowwing: cannot start a worker");
      Stop(1);
      return false;
    }
    workers_[index] = {
        .pid = pid, .start_at = sched::DeadlineAfter(kRestartInterval), .channel = std::move(ours)};
    return false;
  }

  void AwaitEvents() {
    std::vector<pollfd> watched;
    int64_t deadline = kill_at_;
    for (const Worker& worker : workers_) {
      watched.push_back({.fd = worker.channel.number(), .events = POLLIN});
      if (worker.pid == 0) deadline = std::min(deadline, worker.start_at);
    }
    watched.push_back({.fd = signals_.number(), .events = POLLIN});
    const int64_t milliseconds = std::max<int64_t>(deadline - sched::Now(), 0) / 1'000'000 + 1;
    poll(watched.data(), watched.size(), deadline == sched::kNever ? -1 : milliseconds);
    for (size_t i = 0; i < workers_.size(); ++i) {
      if (watched[i].revents != 0) Answer(workers_[i]);
    }
    for (signalfd_siginfo signal; read(signals_.number(), &signal, sizeof signal) > 0;) {
      if (signal.ssi_signo != SIGCHLD) Stop(0);
    }
    for (Worker& worker : workers_) Reap(worker);
    if (sched::Now() >= kill_at_) KillStragglers();
  }

  void Answer(Worker& worker) {
    Address address;
    if (recv(worker.channel.number(), &address, sizeof address, 0) != sizeof address) {
      worker.channel = {};
      return;
    }
    const bool picks_port = address.family() != AF_UNIX && address.port() == 0;
    const Expected<int> socket = ListenerFor(address, picks_port ? worker.ports_picked++ : 0);
    worker.has_listened |= socket.ok();
    SendGrant(worker.channel.number(), socket);
  }

  Expected<int> ListenerFor(const Address& address, int ordinal) {
    if (stopping_) return Status(ESHUTDOWN);
    Descriptor& listener = listeners_[{address.ToString(), ordinal}];
    if (!listener.is_open()) {
      auto bound = BindAndListen(address);
      if (!bound.ok()) return bound.status();
      listener = std::move(bound.value());
    }
    return listener.number();
  }

  void Reap(Worker& worker) {
    int status = 0;
    if (worker.pid == 0 || waitpid(worker.pid, &status, WNOHANG) <= 0) return;
    const pid_t pid = std::exchange(worker.pid, 0);
    worker.channel = {};
    if (stopping_ || status == 0) {
      worker.start_at = sched::kNever;
      if (status_ == 0 && WIFEXITED(status)) status_ = WEXITSTATUS(status);
    } else if (WIFSIGNALED(status)) {
      std::fprintf(stderr, "flowwing: worker %d ended by signal %d; starting another\n", pid,
                   WTERMSIG(status));
    } else if (worker.has_listened && WEXITSTATUS(status) != kOutputClosedStatus) {
      std::fprintf(stderr, "flowwing: worker %d ended with status %d; starting another\n", pid,
                   WEXITSTATUS(status));
    } else {
      Stop(WEXITSTATUS(status));
    }
  }

  void Stop(int status) {
    if (std::exchange(stopping_, true)) return;
    status_ = status;
    kill_at_ = sched::DeadlineAfter(kDrainLimit);
    listeners_.clear();
    for (Worker& worker : workers_) {
      worker.start_at = sched::kNever;
      if (worker.pid != 0) kill(worker.pid, SIGTERM);
    }
  }

  void KillStragglers() {
    for (const Worker& worker : workers_) {
      if (worker.pid == 0) continue;
      std::fprintf(stderr, "flowwing: worker %d did not finish in time; killing it\n", worker.pid);
      kill(worker.pid, SIGKILL);
      status_ = 1;
    }
    kill_at_ = sched::kNever;
  }

  std::vector<Worker> workers_;
  std::map<std::pair<std::string, int>, Descriptor> listeners_;
  Descriptor signals_;
  sigset_t original_mask_;
  bool stopping_ = false;
  int64_t kill_at_ = sched::kNever;
  int status_ = 0;
};

}  // namespace

// In a worker, the supervisor's destructor closes the descriptors that came with the fork.
void ForkWorkers(int count) { Supervisor(count).Run(); }

bool IsWorker() { return supervisor_channel >= 0; }

Expected<Descriptor> BorrowListener(const Address& address) {
  Grant grant;
  if (send(supervisor_channel, &address, sizeof address, MSG_NOSIGNAL) < 0 ||
      TEMP_FAILURE_RETRY(recvmsg(supervisor_channel, &grant.message, MSG_CMSG_CLOEXEC)) <= 0) {
    return Status(ESHUTDOWN, "the supervising process has gone");
  }
  if (grant.error != 0) return Status(grant.error);
  const cmsghdr* header = CMSG_FIRSTHDR(&grant.message);
  if (header == nullptr) return Status(EMFILE);
  int number = -1;
  std::memcpy(&number, CMSG_DATA(header), sizeof number);
  return Descriptor(number);
}

}  // namespace fw::io
