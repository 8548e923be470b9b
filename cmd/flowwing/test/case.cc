#include "cmd/flowwing/test/case.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/files.h"
#include "cmd/flowwing/test/diff.h"
#include "runtime/syntax/lexer.h"

namespace fw::cmd::test {
namespace {

namespace fs = std::filesystem;

constexpr uint32_t kHeaderLines = 5;

int StatusIn(const std::string& text, const Case& test) {
  uint8_t status = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, status) == std::from_chars_result{end, std::errc()})
    return status;
  throw UsageError(
      fmt::format("{}: EXPECT_STATUS takes a number from 0 to 255, not '{}'", test.Name(), text));
}

void ReadHeaders(const Source& source, std::span<const Span> comments, Case& test) {
  static const RE2 kError(R"(/;\s*EXPECT_ERROR:\s*(.*?)\s*)");
  static const RE2 kStatus(R"(/;\s*EXPECT_STATUS:\s*(.*?)\s*)");
  static const RE2 kEnvironment(R"(/;\s*ENV:\s*(\w+)=(.*?)\s*)");
  static const RE2 kStress(R"(/;\s*FW_GC_STRESS\b.*)");
  for (const Span comment : comments) {
    if (source.PositionOf(comment.begin).line > kHeaderLines) break;
    const std::string line(source.Text(comment));
    std::string name;
    std::string value;
    if (RE2::FullMatch(line, kError, &value)) test.expected_error = value;
    if (RE2::FullMatch(line, kStatus, &value)) test.expected_status = StatusIn(value, test);
    if (RE2::FullMatch(line, kEnvironment, &name, &value))
      test.environment.emplace_back(name, value);
    if (RE2::FullMatch(line, kStress)) test.environment.emplace_back("FW_GC_STRESS", "1");
  }
}

// Read from the tokens, so that a syntax error fails a script's tests and does not hide them.
std::vector<std::string> TestFunctions(const Source& source,
                                       std::span<const syntax::Token> tokens) {
  std::vector<std::string> names;
  int depth = 0;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    const syntax::TokenKind kind = tokens[i].kind;
    depth += (kind == syntax::TokenKind::kLeftBrace) - (kind == syntax::TokenKind::kRightBrace);
    const std::string_view next = source.Text(tokens[i + 1].span);
    if (depth <= 0 && kind == syntax::TokenKind::kFun && next.starts_with("test_")) {
      names.emplace_back(next);
    }
  }
  return names;
}

// The same wherever the script is kept, and on any terminal.
std::string Portable(std::string text, const fs::path& script) {
  static const RE2 kColour("\x1b\\[[0-9;]*m", RE2::Latin1);
  RE2::GlobalReplace(&text, kColour, "");
  const fs::path folder = fs::absolute(script).lexically_normal().parent_path();
  if (folder == folder.root_path()) return text;
  RE2::GlobalReplace(&text, RE2(RE2::QuoteMeta((folder / "").native()), RE2::Latin1), "");
  return text;
}

// Editors and git change a file's line ends, so they are no difference.
std::string WithPlainLineEnds(std::string text) {
  static const RE2 kLineEnd("\r\n?", RE2::Latin1);
  RE2::GlobalReplace(&text, kLineEnd, "\n");
  return text;
}

std::optional<std::string> FlawInStatus(const Case& test, const Ending& ending) {
  if (test.expected_status || test.expected_error) {
    const int expected = test.expected_status.value_or(1);
    if (ending.status == expected) return std::nullopt;
    return fmt::format("exit status {}, not {}", ending.status, expected);
  }
  const bool picks_status = test.function.empty() && !ending.has_finished &&
                            test.code.find("sys::exit(") != test.code.npos;
  if (ending.status != 0 && !picks_status) return fmt::format("exit status {}", ending.status);
  if (test.function.empty() || ending.has_finished) return std::nullopt;
  return "it exited before its end; return from the test instead of calling sys::exit";
}

std::optional<std::string> FlawInEnding(const Case& test, const Ending& ending,
                                        std::string errors) {
  if (ending.timed_out) return fmt::format("did not end within {:.3g} s", ending.time.count());
  if (ending.signal != 0) return fmt::format("ended by a signal: {}", strsignal(ending.signal));
  if (std::optional<std::string> flaw = FlawInStatus(test, ending)) return flaw;
  if (!test.expected_error) {
    if (ending.failed_check.empty()) return std::nullopt;
    std::string message = ending.failed_check;
    std::ranges::replace(message, '\n', ' ');
    return "a task hid this error: " + message;
  }
  RE2::GlobalReplace(&errors, RE2(RE2::QuoteMeta(test.script.filename().native()), RE2::Latin1),
                     "");
  if (errors.find(*test.expected_error) != std::string::npos) return std::nullopt;
  return fmt::format("no error says '{}'", *test.expected_error);
}

}  // namespace

std::string Case::Name() const {
  return function.empty() ? script.native() : script.native() + "::" + function;
}

fs::path Case::Beside(const char* extension) const {
  return fs::path(script).replace_extension(extension);
}

std::vector<Case> CasesIn(const fs::path& script, bool is_golden) {
  const Source source = ReadSource(script);
  Diagnostics ignored;
  Case whole{.script = script, .code = std::string(source.text())};
  const syntax::Tokens lexed = syntax::Lex(source, {}, ignored);
  ReadHeaders(source, lexed.comments, whole);
  const std::vector<std::string> functions = TestFunctions(source, lexed.tokens);
  whole.compares_output = fs::exists(whole.Beside(".expect")) || (is_golden && functions.empty());
  if (whole.compares_output || whole.expected_error || whole.expected_status) return {whole};
  std::vector<Case> cases(functions.size(), whole);
  for (size_t i = 0; i < cases.size(); ++i) {
    cases[i].function = functions[i];
    cases[i].code += fmt::format("\n{}()\n", functions[i]);
  }
  return cases;
}

std::optional<Failure> Judge(const Case& test, const Ending& ending, bool update) {
  const std::string errors = Portable(ending.errors, test.script);
  const std::string actual = WithPlainLineEnds(Portable(ending.output, test.script) + errors);
  if (std::optional<std::string> flaw = FlawInEnding(test, ending, errors)) {
    return Failure{*std::move(flaw), Tail(actual)};
  }
  if (!test.compares_output) return std::nullopt;
  const fs::path expect = test.Beside(".expect");
  const bool exists = fs::exists(expect);
  const std::string expected =
      exists ? WithPlainLineEnds(std::string(ReadSource(expect).text())) : "";
  if (exists && actual == expected) return std::nullopt;
  if (!update) return Failure{"the output differs", Diff(expected, actual)};
  WriteFile(expect, actual);
  return std::nullopt;
}

}  // namespace fw::cmd::test
