#include "runtime/io/file.h"

#include <fcntl.h>
#include <pty.h>
#include <sys/stat.h>

#include <fstream>

#include "runtime/io/lifetime.h"
#include "runtime/io/testing.h"
#include "runtime/io/watch.h"

namespace fw::io::testing {
namespace {

std::string FileHolding(const std::string& text) {
  const std::string path = ScratchPath("file");
  std::ofstream(path) << text;
  return path;
}

TEST(ReadFile, GivesEveryByteAtAnySize) {
  for (const size_t size : {0, 256, 3'000'000}) {
    std::string bytes;
    for (size_t i = 0; i < size; ++i) bytes += static_cast<char>(i);
    const std::string path = FileHolding(bytes);
    RunTasks([&] {
      for (int i = 0; i < 2; ++i) Go([&] { EXPECT_EQ(ReadFile(path).value(), bytes); });
    });
  }
}

TEST(ReadFile, ReadsAFileThatClaimsToBeEmpty) {
  RunTasks([] { EXPECT_TRUE(ReadFile("/proc/self/status").value().starts_with("Name:")); });
}

TEST(ReadFile, NamesTheCause) {
  RunTasks([] {
    EXPECT_EQ(ReadFile(ScratchPath("none")).status().reason(), "no such file or directory");
    EXPECT_EQ(ReadFile("/").status().reason(), "is a directory");
    EXPECT_EQ(ReadFile({"a\0b", 3}).status().reason(), "it contains a zero byte");
  });
}

TEST(ReadFile, MoreSilentFifosThanThreadsDelayNothing) {
  const std::string plain = FileHolding(std::string(1'000'000, 'x'));
  std::vector<std::string> fifos;
  RunTasks([&] {
    for (int i = 0; i < 8; ++i) {
      fifos.push_back(ScratchPath("fifo" + std::to_string(i)));
      mkfifo(fifos[i].c_str(), 0600);
      Go([&fifos, i] { EXPECT_EQ(ReadFile(fifos[i]).value(), "late"); });
    }
    sched::Sleep(kMillisecond);
    EXPECT_EQ(ReadFile(plain).value().size(), 1'000'000);
    for (const std::string& fifo : fifos) std::ofstream(fifo) << "late";
  });
}

TEST(FileReader, TwoTasksShareTheLinesAndLoseNone) {
  std::string text;
  for (int i = 1; i <= 100'000; ++i) text += std::to_string(i) + (i % 2 ? "\n" : "\r\n");
  FileReader reader(std::move(OpenForReading(FileHolding(text + "7")).value()));
  int64_t sum = 0;
  const auto add_lines = [&] {
    for (auto line = reader.ReadLine(); line.ok(); line = reader.ReadLine()) {
      sum += std::stoi(std::string(line.value()));
    }
  };
  RunTasks([&] { Go(add_lines), Go(add_lines); });
  EXPECT_EQ(sum, 5'000'050'007);
}

TEST(FileReader, SeeksFromWhatWasConsumed) {
  FileReader reader(std::move(OpenForReading(FileHolding("abcdef")).value()));
  RunTasks([&] {
    EXPECT_EQ(reader.Read(2).value(), "ab");
    EXPECT_EQ(reader.Seek(1, SEEK_CUR).value(), 3);
    EXPECT_EQ(reader.ReadLine(2).status(), kTooLong);
    EXPECT_EQ(reader.ReadAll().value(), "def");
    reader.Close();
    EXPECT_EQ(reader.Read(1).status(), kClosed);
  });
}

// Exits with 0 if stdin gives `expected`, typed at `keyboard` by another task, with its flags kept.
void ReadStandardInput(int source, int keyboard, std::string_view expected) {
  source < 0 ? close(STDIN_FILENO) : dup2(source, STDIN_FILENO);
  StartProcess();
  bool as_expected = false;
  RunTasks([&] {
    Go([keyboard] { sched::Sleep(kMillisecond), std::ignore = write(keyboard, "hi\n", 3); });
    as_expected = StandardInput().ReadLine().value() == expected;
  });
  Exit(as_expected && (fcntl(STDIN_FILENO, F_GETFL) & O_NONBLOCK) == 0 ? 0 : 1);
}

TEST(StandardInput, MayBeAFileAPipeATerminalOrClosed) {
  UseFreshProcesses();
  const auto succeeds = ::testing::ExitedWithCode(0);
  int ends[2];
  EXPECT_EXIT(ReadStandardInput(open(FileHolding("hi\n").c_str(), O_RDONLY), -1, "hi"), succeeds,
              "");
  ASSERT_EQ(pipe(ends), 0);
  EXPECT_EXIT(ReadStandardInput(ends[0], ends[1], "hi"), succeeds, "");
  EXPECT_EXIT((openpty(&ends[1], &ends[0], nullptr, nullptr, nullptr),
               ReadStandardInput(ends[0], ends[1], "hi")),
              succeeds, "");
  EXPECT_EXIT(ReadStandardInput(-1, -1, ""), succeeds, "");
}

TEST(FileWatch, NamesEachChangedEntryOnce) {
  const std::string folder = ScratchPath("watched");
  mkdir(folder.c_str(), 0700);
  RunTasks([&] {
    const auto watch = std::move(FileWatch::Start(folder).value());
    for (const char* name : {"/a", "/b", "/a"}) std::ofstream(folder + name) << "text";
    EXPECT_EQ(watch->Next().value(), "a");
    EXPECT_EQ(watch->Next().value(), "b");
    EXPECT_EQ(watch->Next(sched::DeadlineAfter(kMillisecond)).status(), kTimedOut);
    EXPECT_EQ(FileWatch::Start(folder + "/none").status().code(), ENOENT);
  });
}

}  // namespace
}  // namespace fw::io::testing
