// The edit that a diagnostic's hint asks for, where the hint says exactly what to write.

#pragma once

#include <optional>
#include <string>

#include "runtime/base/diagnostics.h"

namespace fw::cmd::lsp {

struct Fix {
  std::string title;
  Span span;
  std::string text;
};

std::optional<Fix> FixFor(const Diagnostic& diagnostic);

}  // namespace fw::cmd::lsp
