// What a file declares, from its syntax alone.

#pragma once

#include <vector>

#include "runtime/base/arena.h"
#include "runtime/sema/candidates.h"

namespace fw::frontend {

struct OutlineItem : sema::Candidate {
  Span whole;
  std::vector<OutlineItem> members;
  const syntax::NamedType* parent = nullptr;  // Of a class.
};

// It points into its own source, so it stays where it is made.
struct Outline {
  explicit Outline(Source text);
  Outline(const Outline&) = delete;

  Source source;
  Arena arena;
  Diagnostics errors;            // Of syntax. What has one is left out.
  std::string_view module_name;  // Empty if it is no module.
  std::vector<OutlineItem> items;
};

}  // namespace fw::frontend
