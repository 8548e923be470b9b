#include "runtime/io/socket.h"

#include <netdb.h>
#include <sys/resource.h>

#include <atomic>
#include <cstring>
#include <thread>

#include "runtime/io/file.h"
#include "runtime/io/handle.h"
#include "runtime/io/lifetime.h"
#include "runtime/io/testing.h"

namespace {
std::atomic<bool> resolver_is_stalled = false;
}

// Stands in for the system's resolver, and knows no name.
extern "C" int getaddrinfo(const char*, const char*, const addrinfo*, addrinfo**) {
  resolver_is_stalled.wait(true);
  return EAI_NONAME;
}

namespace fw::io::testing {
namespace {

class SocketTest : public ::testing::Test {
 protected:
  std::unique_ptr<Stream> Dial() { return std::move(Connect(listener_->address()).value()); }

  // Runs `body` with `near_` connected to `far_`.
  void RunConnected(const sched::testing::Body& body) {
    RunTasks([&] {
      near_ = Dial();
      far_ = std::move(listener_->Accept().value());
      body();
    });
  }

  std::unique_ptr<Listener> listener_ = std::move(Listener::Open("127.0.0.1", 0).value());
  std::unique_ptr<Stream> near_;
  std::unique_ptr<Stream> far_;
};

TEST_F(SocketTest, AVanishedPeerIsAnErrorValue) {
  RunConnected([&] {
    far_->Close();
    Status status;
    while (status.ok()) status = near_->Write("anyone there?");
    EXPECT_TRUE(status.code() == EPIPE || status.code() == ECONNRESET) << status.reason();
  });
}

TEST_F(SocketTest, AReaderThatStopsHoldsTheWriterBack) {
  constexpr size_t kBlocks = 1000;
  const std::string block(64 << 10, 'x');
  size_t written = 0;
  RunConnected([&] {
    Go([&] {
      for (; written < kBlocks; ++written) ASSERT_EQ(near_->Write(block), kOk);
      near_->Shutdown();
    });
    EXPECT_EQ(far_->ReadExactly(block.size()).value(), block);
    sched::Sleep(30 * kMillisecond);
    EXPECT_LT(written, kBlocks * 3 / 4);  // The kernel's buffers hold some.
    EXPECT_LT(far_->input().size(), 1 << 20);
    for (size_t i = 1; i < kBlocks; ++i) ASSERT_EQ(far_->ReadExactly(block.size()).value(), block);
    EXPECT_EQ(far_->Read(1).status(), kEndOfInput);
  });
}

TEST_F(SocketTest, ClosingSendsWhatIsQueued) {
  const std::string bytes(16 << 20, 'x');
  RunConnected([&] {
    near_->Gather("first ");
    near_->Send(bytes);
    near_->Close();
    near_->Close();
    near_.reset();
    EXPECT_TRUE(far_->ReadAll().value() == "first " + bytes);
  });
}

TEST_F(SocketTest, ClosingFailsEveryWaiter) {
  const std::string bytes(64 << 20, 'x');
  RunConnected([&] {
    Go([&] { EXPECT_EQ(near_->Read(1).status(), kClosed); });
    Go([&] { EXPECT_EQ(near_->Write(bytes), kClosed); });
    Go([&] { EXPECT_EQ(listener_->Accept().status(), kClosed); });
    sched::Sleep(kMillisecond);
    near_->Abort();
    listener_->Close();
  });
}

TEST_F(SocketTest, ATimeoutConsumesNothing) {
  RunConnected([&] {
    far_->set_timeout(2 * kMillisecond);
    near_->Send("ha");
    EXPECT_EQ(far_->ReadLine().status(), kTimedOut);
    far_->set_timeout(sched::kNever);
    near_->Gather("lf\r\n");
    EXPECT_EQ(far_->ReadLine().value(), "half");
  });
}

TEST_F(SocketTest, ABurstOfClientsIsAllAccepted) {
  std::vector<std::unique_ptr<Stream>> streams;
  RunTasks([&] {
    for (int i = 0; i < 1000; ++i) Go([&] { streams.push_back(Dial()); });
    for (int i = 0; i < 1000; ++i) ASSERT_TRUE(listener_->Accept().ok());
  });
  EXPECT_EQ(streams.size(), 1000);
}

TEST_F(SocketTest, ABadPortIsRefused) {
  EXPECT_EQ(Listener::Open("127.0.0.1", listener_->address().port()).status().code(), EADDRINUSE);
  EXPECT_EQ(Listener::Open("127.0.0.1", 70000).status().reason(), "a port is from 0 to 65535");
  listener_->Close();
  RunTasks([&] { EXPECT_EQ(Connect(listener_->address()).status().code(), ECONNREFUSED); });
}

TEST_F(SocketTest, AStalledResolverDelaysNeitherFilesNorNumericHosts) {
  resolver_is_stalled = true;
  RunTasks([&] {
    for (int i = 0; i < 8; ++i) {
      Go([] {
        EXPECT_EQ(Resolve("stalled.invalid", 80, sched::DeadlineAfter(kMillisecond)).status(),
                  kTimedOut);
      });
    }
    sched::Yield();
    EXPECT_EQ(RunBlocking([] { return kOk; }), kOk);
    EXPECT_TRUE(Connect("127.0.0.1", listener_->address().port()).ok());
  });
  resolver_is_stalled = false;
  resolver_is_stalled.notify_all();
  RunTasks([] {
    EXPECT_EQ(Resolve("unknown.invalid", 80).status().reason(), "unknown node or service");
    while (jobs_in_flight > 0) sched::Sleep(kMillisecond);
  });
}

TEST_F(SocketTest, TheEndOfTheProcessSendsWhatIsQueued) {
  RunConnected([&] { near_->Send(std::string(16 << 20, 'x')), near_.reset(); });
  size_t received = 0;
  std::thread reader([&, socket = far_->descriptor()] {
    std::vector<char> block(1 << 16);
    for (ssize_t count = 1; count != 0; received += std::max<ssize_t>(count, 0)) {
      count = read(socket, block.data(), block.size());
    }
  });
  EXPECT_TRUE(FlushEverything());
  reader.join();
  EXPECT_EQ(received, 16 << 20);
}

}  // namespace
}  // namespace fw::io::testing
