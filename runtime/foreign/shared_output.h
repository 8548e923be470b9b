// While one exists, what C writes to `stdout` joins the script's own buffered output, so that the
// two stay in order.

#pragma once

#include <cstdio>
#include <string>

#include "runtime/io/lifetime.h"

namespace fw::foreign {

class SharedOutput final : io::PendingOutput {
 public:
  SharedOutput();
  ~SharedOutput();

  bool FlushAtExit() override;

 private:
  FILE* original_ = stdout;
};

// While one exists, it keeps what C writes to `stdout` on this thread, which may not be the
// script's.
class HeldOutput {
 public:
  HeldOutput();
  HeldOutput(const HeldOutput&) = delete;
  HeldOutput& operator=(const HeldOutput&) = delete;
  ~HeldOutput();

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace fw::foreign
