// Child processes.
//
// Invariant: every child is reaped, whether or not anything waits for it. Starting one takes the
// same time at any heap size, since nothing is forked.

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/io/process_tree.h"
#include "runtime/io/stream.h"

namespace fw::io {

struct Command {
  std::vector<std::string> arguments;  // The first is the program, looked up in PATH.
  std::string directory;               // Empty for ours.
  // What is not piped is inherited.
  bool pipe_input = false;
  bool pipe_output = false;
  bool pipe_errors = false;
};

struct Termination {
  int status = 0;  // As a shell gives it: 128 + N after signal N.
  int signal = 0;
};

struct Outcome {
  Termination termination;
  std::string output;
  std::string errors;
};

class Child {
 public:
  static Expected<std::unique_ptr<Child>> Start(const Command& command);

  int pid() const;
  // Given its pipes, of which any may be null or closed: closes its input, reads the others to
  // their end, and waits until it has ended.
  Expected<Outcome> Finish(Stream* in, Stream* out, Stream* err);
  // Does nothing once the child has ended.
  Status Kill(int signal);
  // Kills it and whatever it has started, even if it has ended.
  void KillTree();

  // Null unless piped. They may be taken.
  std::unique_ptr<Stream> input;
  std::unique_ptr<Stream> output;
  std::unique_ptr<Stream> errors;

  struct Record;

 private:
  std::shared_ptr<Record> record_;  // Null if it was not started.
  ProcessTree tree_;
};

// Feeds `input` to the child, and waits until it has ended and closed its piped outputs.
// If the task is cancelled, the child and whatever it has started are killed.
Expected<Outcome> RunToEnd(const Command& command, std::string_view input = {});

}  // namespace fw::io
