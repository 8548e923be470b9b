// Where the REPL's lines come from.
//
// Invariant: waiting for a line parks the task, so other tasks run meanwhile.

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/io/status.h"

namespace fw::cmd::repl {

class Input {
 public:
  virtual ~Input() = default;

  // Without its line end. Gives kEndOfInput at the end, and kCancelled after Ctrl-C.
  virtual io::Expected<std::string> ReadLine(const char* prompt) = 0;
};

// The words that could take the place of the last `typed` bytes of a line.
struct Choices {
  size_t typed = 0;
  std::vector<std::string> words;
};
using Completer = std::function<Choices(std::string_view line)>;

// With editing, history and completion. However the process ends, the terminal is left as it was.
std::unique_ptr<Input> OpenTerminal(Completer complete);

// Shows no prompts.
std::unique_ptr<Input> OpenPipe();

// The input that has arrived but has not been read, as the rest of a paste has.
std::string_view PendingInput();

}  // namespace fw::cmd::repl
