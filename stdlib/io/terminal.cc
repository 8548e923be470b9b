// `io::isTerminal` and `io::Progress`.
//
// Invariant: a progress bar writes only to a terminal, and stays on one line of it.

#include "stdlib/io/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/sched/scheduler.h"
#include "stdlib/Err/result.h"
#include "stdlib/text/unicode.h"

namespace fw::stdlib {
namespace {

Result<bool> IsTerminal(std::string_view stream) {
  if (stream == "stdin") return isatty(STDIN_FILENO) == 1;
  if (stream == "stdout") return isatty(STDOUT_FILENO) == 1;
  if (stream == "stderr") return isatty(STDERR_FILENO) == 1;
  return Fail(R"(A stream is "stdin", "stdout" or "stderr", not {}.)", Excerpt(stream));
}

struct Progress : Instance<"io::Progress"> {
  Traced<Str> label;
  int64_t total;
  int64_t done;
  int64_t next_drawing;
  bool is_shown;
};

size_t TerminalColumns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string Gauge(const Progress& progress) {
  constexpr int kBarColumns = 24;
  if (progress.total <= 0) return std::to_string(progress.done);
  const __int128_t done = std::clamp<int64_t>(progress.done, 0, progress.total);
  return fmt::format("[{:<{}}] {:3}% {}/{}", std::string(done * kBarColumns / progress.total, '#'),
                     kBarColumns, static_cast<int>(done * 100 / progress.total), progress.done,
                     progress.total);
}

// A label may be a file's name, whose control characters must not reach the terminal.
std::string Fitted(std::string_view text, size_t columns) {
  std::string fitted;
  while (!text.empty()) {
    const Grapheme next = FirstGrapheme(text);
    const auto first = static_cast<uint8_t>(text[0]);
    const bool is_control =
        first < ' ' || (first >= 0x7F && first < 0xA0) ||
        (first == 0xC2 && next.size > 1 && static_cast<uint8_t>(text[1]) < 0xA0);
    const size_t width = is_control ? 1 : next.width;
    if (width > columns) break;
    columns -= width;
    fitted += is_control ? " " : text.substr(0, next.size);
    text.remove_prefix(next.size);
  }
  return fitted;
}

void Draw(Context& cx, Progress& self, std::string_view ending) {
  constexpr int64_t kPause = sched::FromMilliseconds(100);
  self.next_drawing = sched::Now() + kPause;
  const size_t columns = TerminalColumns() - 1;  // Writing in the last one may start a new line.
  const std::string gauge = Gauge(self).substr(0, columns);
  const std::string label =
      Fitted(self.label->view(), std::max<size_t>(columns - gauge.size(), 1) - 1);
  cx.output.FlushQuietly();
  WriteAll(STDERR_FILENO,
           fmt::format("\r{}{}{}\033[K{}", label, label.empty() ? "" : " ", gauge, ending));
}

void Init(Context& cx, Blank<Progress> blank, int64_t total, Str label) {
  Progress& self = blank.instance;
  const char* kind = std::getenv("TERM");
  self.total = total;
  self.label = label;
  self.is_shown =
      isatty(STDERR_FILENO) == 1 && (kind == nullptr || std::string_view(kind) != "dumb");
  if (self.is_shown) Draw(cx, self, "");
}

void Advance(Context& cx, Progress& self, int64_t count) {
  if (__builtin_add_overflow(self.done, count, &self.done)) self.done = count < 0 ? 0 : INT64_MAX;
  if (self.is_shown && sched::Now() >= self.next_drawing) Draw(cx, self, "");
}

void Finish(Context& cx, Progress& self) {
  if (std::exchange(self.is_shown, false)) Draw(cx, self, "\n");
}

}  // namespace

void DefineTerminal(Module& m) {
  m.Def<IsTerminal>("isTerminal", {R"(stream = "stdout")"});
  m.Class<Progress>({{"_label", &Progress::label},
                     {"_total", &Progress::total},
                     {"_done", &Progress::done},
                     {"_nextDrawing", &Progress::next_drawing},
                     {"_isShown", &Progress::is_shown}});
  m.Method<Init>("init", {"total", R"(label = "")"});
  m.Method<Advance>("advance", {"count = 1"});
  m.Method<Finish>("finish");
}

}  // namespace fw::stdlib
