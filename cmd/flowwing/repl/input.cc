#include "cmd/flowwing/repl/input.h"

#include <histedit.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <clocale>
#include <csignal>
#include <cwchar>

#include "runtime/base/output_watcher.h"
#include "runtime/base/utf8.h"
#include "runtime/io/file.h"
#include "runtime/io/lifetime.h"
#include "runtime/object/output.h"
#include "runtime/sched/scheduler.h"

namespace fw::cmd::repl {
namespace {

constexpr int kHistoryLines = 1000;
constexpr const char* kIndent = "  ";

class Pipe final : public Input {
  io::Expected<std::string> ReadLine(const char* /*prompt*/) override {
    io::Expected<std::string_view> line = io::StandardInput().ReadLine(kMaxLineBytes);
    if (!line.ok()) return line.status();
    return std::string(line.value());
  }

  static constexpr size_t kMaxLineBytes = size_t{256} << 20;
};

termios original_modes;

void RestoreModes() { tcsetattr(STDIN_FILENO, TCSANOW, &original_modes); }

// Does what the signal would have, with the terminal as it was. Only a stop returns.
void YieldToSignal(int signal) {
  termios current;
  tcgetattr(STDIN_FILENO, &current);
  RestoreModes();
  struct sigaction ours;
  const struct sigaction plain{};
  sigaction(signal, &plain, &ours);
  raise(signal);
  sigaction(signal, &ours, nullptr);
  tcsetattr(STDIN_FILENO, TCSANOW, &current);
}

size_t Columns() {
  constexpr size_t kUsualWidth = 80;
  winsize window{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
  return window.ws_col > 0 ? window.ws_col : kUsualWidth;
}

std::string InColumns(const std::vector<std::string>& words) {
  const size_t width = std::ranges::max(words, {}, &std::string::size).size() + 2;
  const size_t columns = std::max<size_t>(1, Columns() / width);
  std::string text;
  for (size_t i = 0; i < words.size(); ++i) {
    text += i % columns == 0 ? "\n" : std::string(width - words[i - 1].size(), ' ');
    text += words[i];
  }
  return text + "\n";
}

class Terminal final : public Input, io::PendingOutput {
 public:
  explicit Terminal(Completer complete) : complete_(std::move(complete)) {
    tcgetattr(STDIN_FILENO, &original_modes);
    struct sigaction action{};
    action.sa_handler = YieldToSignal;
    action.sa_flags = SA_NODEFER | SA_RESTART;
    for (const int signal : {SIGQUIT, SIGABRT, SIGTSTP}) sigaction(signal, &action, nullptr);

    std::setlocale(LC_CTYPE, "C.UTF-8");
    editor_ = el_init("flowwing", stdin, stdout, stderr);
    el_set(editor_, EL_CLIENTDATA, this);
    el_set(editor_, EL_EDITOR, "emacs");
    el_set(editor_, EL_PROMPT, +[](EditLine* editor) { return Of(editor).prompt_; });
    el_set(editor_, EL_GETCFN, +[](EditLine* editor, wchar_t* c) { return Of(editor).ReadKey(c); });
    el_set(
        editor_, EL_ADDFN, "complete", "Complete a name",
        +[](EditLine* editor, int /*key*/) { return Of(editor).Complete(); });
    el_set(editor_, EL_BIND, "^I", "complete", nullptr);
    el_set(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_set(editor_, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    el_set(editor_, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
    LoadHistory();
    el_source(editor_, nullptr);
    current_ = this;
    sched::AddIdleHook([] {
      current_->Redraw();
      return false;
    });
  }

  ~Terminal() override {
    el_end(editor_);
    history_end(history_);
  }

  io::Expected<std::string> ReadLine(const char* prompt) override {
    prompt_ = prompt;
    status_ = io::kOk;
    el_resize(editor_);
    el_set(editor_, EL_PREP_TERM,
           1);  // Before the prompt shows, or a quick key would be echoed twice.
    int size = 0;
    const char* typed = el_gets(editor_, &size);
    if (typed == nullptr || !status_.ok()) {
      WriteAll(STDOUT_FILENO, "\n");
      return status_.ok() ? io::kEndOfInput : status_;
    }
    std::string line(typed);
    if (line.ends_with('\n')) line.pop_back();
    if (line.find_first_not_of(' ') != std::string::npos) Remember(line);
    return line;
  }

 private:
  static Terminal& Of(EditLine* editor) {
    void* terminal = nullptr;
    el_get(editor, EL_CLIENTDATA, &terminal);
    return *static_cast<Terminal*>(terminal);
  }

  void Salvage() override { RestoreModes(); }

  bool FlushAtExit() override {
    RestoreModes();
    return true;
  }

  // Gives libedit 1 for a character, and 0 when there will be none.
  int ReadKey(wchar_t* key) {
    std::fflush(stdout);
    std::string bytes;
    do {
      io::Expected<std::string_view> byte = AwaitByte();
      status_ = byte.status();
      if (!status_.ok()) return 0;
      bytes += byte.value();
    } while (std::ssize(bytes) <
             std::min<int>(std::countl_one(static_cast<uint8_t>(bytes[0])), utf8::kMaxBytes));
    *key = static_cast<wchar_t>(utf8::Decode(bytes).code);
    return 1;
  }

  // Other tasks run meanwhile. What they print takes the place of the line being typed, which is
  // drawn again below it once they all wait.
  io::Expected<std::string_view> AwaitByte() {
    output_watcher = [](int descriptor, std::string_view text) {
      if (!text.empty() && isatty(descriptor) == 1) current_->MakeWayFor(text);
    };
    io::Expected<std::string_view> byte = io::StandardInput().Read(1);
    output_watcher = nullptr;
    Redraw();
    return byte;
  }

  void MakeWayFor(std::string_view text) {
    is_mid_line_ = !text.ends_with('\n');
    if (std::exchange(is_erased_, true)) return;
    const char* kind = std::getenv("TERM");
    if (kind == nullptr || std::string_view(kind) == "dumb") {
      std::fputs("\n", stdout);
    } else {
      const LineInfoW* line = el_wline(editor_);
      const int typed = std::max(0, wcswidth(line->buffer, line->cursor - line->buffer));
      if (const size_t rows = (std::strlen(prompt_) + typed) / Columns())
        std::printf("\x1b[%zuA", rows);
      std::fputs("\r\x1b[J", stdout);
    }
    std::fflush(stdout);
  }

  void Redraw() {
    if (!std::exchange(is_erased_, false)) return;
    if (is_mid_line_) std::fputs("\n", stdout);
    el_set(editor_, EL_REFRESH);
    std::fflush(stdout);
  }

  unsigned char Complete() {
    const LineInfo* info = el_line(editor_);
    const std::string line(info->buffer, info->cursor);
    const bool is_pasted = PendingInput().find_first_of("\r\n") != std::string_view::npos;
    if (is_pasted || line.find_first_not_of(" \t") == std::string::npos) {
      el_insertstr(editor_, is_pasted ? "\t" : kIndent);
      return CC_REFRESH;
    }
    const auto [typed, words] = complete_(line);
    if (words.empty()) return CC_ERROR;
    std::string shared = words[0];
    for (const std::string& word : words)
      shared.erase(std::ranges::mismatch(shared, word).in1, shared.end());
    if (shared.size() > typed) el_insertstr(editor_, shared.c_str() + typed);
    if (shared.size() > typed || words.size() == 1) return CC_REFRESH;
    WriteAll(STDOUT_FILENO, InColumns(words));
    return CC_REDISPLAY;
  }

  void LoadHistory() {
    if (const char* home = std::getenv("HOME"))
      history_file_ = std::string(home) + "/.flowwing_history";
    HistEvent event;
    history(history_, &event, H_SETSIZE, kHistoryLines);
    history(history_, &event, H_SETUNIQUE, 1);
    history(history_, &event, H_LOAD, history_file_.c_str());
    history(history_, &event, H_SAVE, history_file_.c_str());  // Trims it, or makes it private.
    el_set(editor_, EL_HIST, history, history_);
  }

  // Appended at once, since the line may be the one that ends the process.
  void Remember(const std::string& line) {
    HistEvent event;
    const bool is_new = history(history_, &event, H_ENTER, line.c_str()) > 0;
    if (FILE* file = is_new ? std::fopen(history_file_.c_str(), "ae") : nullptr) {
      history(history_, &event, H_NSAVE_FP, size_t{0}, file);  // The newest, and none before it.
      std::fclose(file);
    }
  }

  static inline Terminal* current_ = nullptr;

  Completer complete_;
  EditLine* editor_;
  History* history_ = history_init();
  std::string history_file_;
  const char* prompt_ = "";
  io::Status status_;
  bool is_erased_ = false;
  bool is_mid_line_ = false;  // The output since then has not ended its line.
};

}  // namespace

std::unique_ptr<Input> OpenTerminal(Completer complete) {
  return std::make_unique<Terminal>(std::move(complete));
}

std::unique_ptr<Input> OpenPipe() { return std::make_unique<Pipe>(); }

std::string_view PendingInput() { return io::StandardInput().input().view(); }

}  // namespace fw::cmd::repl
