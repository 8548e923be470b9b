// Finds the names in a file that nothing uses.
//
// Invariant: a name that another file could use is never reported.

#pragma once

#include <unordered_map>
#include <vector>

#include "runtime/sema/symbols.h"

namespace fw::sema {

class UnusedNames {
 public:
  UnusedNames(const Unit& unit, Diagnostics& warnings);

  // The variables that a block declares in `scope`, once it has been checked.
  void CheckLocals(syntax::Stmts block, const Scope& scope);
  // A script is a file that is there to be run, and so is not brought. That is asked only if need
  // be.
  void CheckFileLevel(const std::function<bool()>& is_script);

  // Whether the name is written anywhere in the file.
  [[nodiscard]] bool Has(std::string_view name) const { return mentions_.contains(name); }

 private:
  struct Mentions {
    std::vector<uint32_t> offsets;
    bool is_module = false;  // One of them has a `::` after it.
  };

  [[nodiscard]] bool IsMentionedOnce(const syntax::Identifier& name, Span within) const;
  void CheckBring(const syntax::Bring& bring);
  void CheckBrings(syntax::Stmts statements);

  const Unit& unit_;
  Diagnostics& warnings_;
  std::unordered_map<std::string_view, Mentions> mentions_;
};

}  // namespace fw::sema
