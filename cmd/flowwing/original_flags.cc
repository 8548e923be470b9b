#include "cmd/flowwing/original_flags.h"

#include <algorithm>
#include <filesystem>

#include "cmd/flowwing/session.h"

namespace fw::cmd {
namespace {

using Words = std::span<const std::string>;

enum class Meaning : uint8_t { kVersion, kFile, kCode, kOutput, kFormat, kNothing, kRefused };

struct Flag {
  std::string_view name;
  std::string_view long_name;
  Meaning meaning;
  std::string_view advice;  // Of one that is refused.
};

constexpr Flag kFlags[] = {
    {"-V", "", Meaning::kVersion},
    {"-F", "--file", Meaning::kFile},
    {"-C", "--code", Meaning::kCode},
    {"-o", "--output-exe", Meaning::kOutput},
    {"-FM", "--format", Meaning::kFormat},
    {"-O0", "", Meaning::kNothing},
    {"-O1", "", Meaning::kNothing},
    {"-O2", "", Meaning::kNothing},
    {"-O3", "", Meaning::kNothing},
    {"--emit", "", Meaning::kRefused,
     "`flowwing disasm SCRIPT` shows the bytecode and the machine code"},
    {"-FP", "--format-print", Meaning::kRefused,
     "`flowwing fmt - < SCRIPT` prints the formatted text"},
    {"-OD", "--output-dir", Meaning::kRefused, "`-o FOLDER/NAME` says where the one file goes"},
    {"-E", "--entry-point", Meaning::kRefused, "a program starts at the script that you name"},
    {"-S", "--server", Meaning::kRefused, "`bring vortex` is all that a server needs"},
    {"-L", "", Meaning::kRefused, "give `-l` a library's path, or set LD_LIBRARY_PATH"},
};

// A value may follow its name after `=`.
const Flag* FindFlag(std::string_view word) {
  const std::string_view name = word.substr(0, word.find('='));
  const auto* found = std::ranges::find_if(
      kFlags, [&](const Flag& flag) { return name == flag.name || name == flag.long_name; });
  return word.starts_with('-') && found != std::end(kFlags) ? found : nullptr;
}

bool ReadsArguments(Source script) {
  Session trial;
  Diagnostics diagnostics;
  return trial.ReadsArguments(trial.analyzer().Analyze(std::move(script), diagnostics),
                              diagnostics);
}

class Translator {
 public:
  Translator(Words words, const std::function<bool(const std::string&)>& takes_value)
      : rest_(words), takes_value_(takes_value) {}

  std::vector<std::string> Run() {
    while (!rest_.empty() && rest_[0] != "--") TakeWord();
    if (!rest_.empty()) Take();
    if (!script_ && !code_ && !rest_.empty()) script_ = Take();
    arguments_.insert(arguments_.end(), rest_.begin(), rest_.end());
    return asks_version_ ? std::vector<std::string>{"--version"} : Command();
  }

 private:
  const std::string& Take() { return std::exchange(rest_, rest_.subspan(1))[0]; }

  std::string ValueOf(const std::string& word) {
    if (const size_t equals = word.find('='); equals != word.npos) return word.substr(equals + 1);
    if (rest_.empty()) throw UsageError(fmt::format("{} needs something after it", word));
    return Take();
  }

  void TakeWord() {
    const std::string& word = Take();
    const bool is_option = word.starts_with('-') && word != "-";
    if (const Flag* flag = FindFlag(word)) return Obey(*flag, word);
    if (is_named_ ? !word.starts_with("-l") : !is_option && (script_ || code_))
      return arguments_.push_back(word);
    if (is_option && word != "-e") {
      options_.push_back(word);
      if (takes_value_(word)) options_.push_back(ValueOf(word));
      return;
    }
    is_option ? code_ = ValueOf(word) : script_ = word;
    is_named_ = true;
    if (HasOriginalFlag(rest_) && !MayReadArguments()) return;
    if (!rest_.empty() && rest_[0] == "--") return;
    arguments_.assign(rest_.begin(), rest_.end());
    rest_ = {};
  }

  [[nodiscard]] bool MayReadArguments() const {
    if (code_) return ReadsArguments({"<code>", *code_});
    return !CanBeReadTwice(*script_) || ReadsArguments(ReadSource(*script_));
  }

  void Obey(const Flag& flag, const std::string& word) {
    const bool names_program = flag.meaning == Meaning::kFile || flag.meaning == Meaning::kCode;
    if (names_program && (script_ || code_))
      throw UsageError(fmt::format("{} names a second program, and there can be only one", word));
    switch (flag.meaning) {
      case Meaning::kVersion: asks_version_ = true; break;
      case Meaning::kFile: script_ = ValueOf(word); break;
      case Meaning::kCode: code_ = ValueOf(word); break;
      case Meaning::kOutput: output_ = ValueOf(word); break;
      case Meaning::kFormat: formats_ = true; break;
      case Meaning::kNothing: break;
      case Meaning::kRefused:
        throw UsageError(
            fmt::format("{} is a flag of the original compiler that has no meaning here; {}",
                        word.substr(0, word.find('=')), flag.advice));
    }
  }

  // `run` gets a `--` before the arguments, since it drops the first.
  [[nodiscard]] std::vector<std::string> Command() const {
    if (!script_ && !code_) throw UsageError("name a script, or give code after -C");
    if (formats_ && (output_ || code_))
      throw UsageError("-FM formats a file in place, so it takes neither -o nor -C");
    std::vector<std::string> words = {formats_ ? "fmt" : output_ ? "build" : "run"};
    words.insert(words.end(), options_.begin(), options_.end());
    if (output_) words.insert(words.end(), {"-o", *output_});
    if (code_) words.insert(words.end(), {"-e", *code_});
    if (script_)
      words.push_back(script_->starts_with('-') && *script_ != "-" ? "./" + *script_ : *script_);
    if (words[0] == "run") words.emplace_back("--");
    words.insert(words.end(), arguments_.begin(), arguments_.end());
    return words;
  }

  Words rest_;
  const std::function<bool(const std::string&)>& takes_value_;
  std::optional<std::string> script_;
  std::optional<std::string> code_;
  std::optional<std::string> output_;
  std::vector<std::string> options_;  // Ours, with their values.
  std::vector<std::string> arguments_;
  bool is_named_ = false;  // The program was given in our way, so what follows may be its own.
  bool formats_ = false;
  bool asks_version_ = false;
};

}  // namespace

bool CanBeReadTwice(const std::string& script) {
  std::error_code ignored;
  return script != "-" && !std::filesystem::is_other(script, ignored);
}

bool HasOriginalFlag(Words words) {
  return std::any_of(words.begin(), std::ranges::find(words, "--"), FindFlag);
}

std::vector<std::string> TranslateOriginalFlags(
    Words words, const std::function<bool(const std::string&)>& takes_value) {
  return Translator(words, takes_value).Run();
}

}  // namespace fw::cmd
