// Ends a child together with the processes that it started.
//
// Invariant: children stay in our process group, so that Ctrl-C at a terminal reaches them and they
// may read the terminal. So they are found through /proc, and not killed as a group.

#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

namespace fw::io {

class ProcessTree {
 public:
  // Make it before the child starts: nothing older can belong to it.
  ProcessTree();

  // Whatever holds this end of a pipe belongs to the tree, even once its parent has ended. The
  // other end proves nothing: every child of ours holds it until its exec is over.
  void AddPipe(int descriptor);

  // Sends SIGKILL to `root`, to the holders of the pipes, and to all their descendants. `root` is
  // 0 if it has been reaped.
  void Kill(pid_t root) const;

 private:
  struct PipeEnd {
    std::string name;  // As /proc gives it.
    bool is_writable;
  };

  bool HoldsAPipe(pid_t pid) const;

  int64_t born_;  // In clock ticks since boot.
  std::vector<PipeEnd> pipes_;
};

}  // namespace fw::io
