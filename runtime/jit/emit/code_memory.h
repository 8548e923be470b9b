// Executable memory. In each chunk, code that usually runs is packed from the start, and cold code
// from the end. So the first takes fewer pages and cache sets, and a branch still reaches the
// second.
//
// Invariant: code never changes once it is installed, and the instruction cache is flushed then.

#pragma once

#include <asmjit/core.h>

#include <vector>

namespace fw::jit::emit {

class CodeMemory {
 public:
  // No address is both writable and executable, unless `is_for_perf`.
  explicit CodeMemory(bool is_for_perf) : is_for_perf_(is_for_perf) {}
  ~CodeMemory();
  CodeMemory(const CodeMemory&) = delete;
  CodeMemory& operator=(const CodeMemory&) = delete;

  // Gives where the text section went, and each section's offset then counts from there. The others
  // are cold. Gives null if memory is refused, or a branch falls short.
  const std::byte* Install(asmjit::CodeHolder& code);

 private:
  struct Chunk {
    asmjit::VirtMem::DualMapping mapping{};
    size_t size = 0;
  };

  bool AddChunk(size_t least);

  bool is_for_perf_;
  std::vector<Chunk> chunks_;
  size_t free_start_ = 0;  // These two are within the last chunk.
  size_t free_end_ = 0;
};

}  // namespace fw::jit::emit
