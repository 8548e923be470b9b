#include <unistd.h>

#include "runtime/base/diagnostics.h"
#include "runtime/io/file.h"
#include "runtime/object/native.h"
#include "stdlib/Err/result.h"
#include "stdlib/file/reading.h"
#include "stdlib/io/terminal.h"

namespace fw::stdlib {
namespace {

// The escape sequence that starts a colour, or nothing.
std::string_view ColourCode(std::string_view colour) {
  static constexpr std::pair<std::string_view, std::string_view> kCodes[] = {
      {"dim", "\033[2m"},     {"red", "\033[31m"},  {"green", "\033[32m"},
      {"yellow", "\033[33m"}, {"cyan", "\033[36m"},
  };
  for (const auto& [name, code] : kCodes) {
    if (name == colour) return code;
  }
  return colour.starts_with('\033') ? colour : "";
}

Result<> Flush(Context& cx) { return cx.output.Flush(); }

Result<> Write(Context& cx, bool to_errors, std::string_view text, std::string_view colour,
               bool ends_line) {
  const std::string_view code = ColourCode(colour);
  std::string all(text);
  if (!code.empty() && UsesColour(to_errors ? STDERR_FILENO : STDOUT_FILENO)) {
    all.insert(0, code).append("\033[0m");
  }
  if (ends_line) all += '\n';
  if (to_errors) {
    cx.output.FlushQuietly();
    WriteAll(STDERR_FILENO, all);  // There is nowhere to report a failure.
    return {};
  }
  if (Result<> written = cx.output.Write(all); !written.ok()) return written;
  return ends_line ? Flush(cx) : Result<>();
}

// Shows any prompt before it waits for the answer.
io::Expected<std::string_view> ReadInputLine(Context& cx) {
  static constinit bool is_first = true;
  io::FileReader& input = io::StandardInput();
  if (input.input().empty()) cx.output.FlushQuietly();
  return ReadTextLine(input, is_first);
}

Result<std::tuple<Str, ErrResult*>> Report(Context& cx, io::Expected<std::string_view> read) {
  if (read.status() == io::kCancelled) return Cancelled();
  const Str text = Str::From(read.value());
  if (read.ok()) return std::tuple(text, ErrResult::Ok(cx));
  if (read.status() == kIsUtf16)
    return std::tuple(text,
                      ErrResult::Invalid(cx, "Failed to read standard input", kIsUtf16.reason()));
  const std::string_view reason = read.status() == io::kEndOfInput ? "" : read.status().reason();
  return std::tuple(text,
                    ErrResult::Failed(cx, "EOF or failed to read from standard input", reason));
}

Result<std::tuple<Str, ErrResult*>> ReadLine(Context& cx) { return Report(cx, ReadInputLine(cx)); }

Result<std::tuple<Str, ErrResult*>> ReadAll(Context& cx) {
  cx.output.FlushQuietly();
  return Report(cx, io::StandardInput().ReadAll());
}

Result<std::tuple<Str, bool>> NextLine(Context& cx) {
  return AsIteration(ReadInputLine(cx), "standard input");
}

}  // namespace

void DefineIo(Module& m) {
  m.Def<Flush>("flush");
  m.Def<ReadLine>("readLine");
  m.Def<ReadAll>("readAll");
  m.Def<NextLine>("_nextLine");
  m.Def<Write>("_write", {"toErrors", "text", "color", "endsLine"});
  DefineTerminal(m);
}

}  // namespace fw::stdlib
