// While one exists, what C writes to `stdout` joins the script's own buffered output, so that the
// two stay in order.

#pragma once

#include <cstdio>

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

}  // namespace fw::foreign
