// The lines to stop at, and their conditions.

#pragma once

#include <map>
#include <unordered_map>

#include "cmd/flowwing/debug/evaluator.h"
#include "cmd/flowwing/debug/protocol.h"

namespace fw::cmd::debug {

class Breakpoints {
 public:
  // A generic's line has a site for each instantiation, and a condition is compiled for each.
  struct Trap {
    int64_t id;
    const Evaluator::Code* condition;  // Null if there is none.
  };

  Breakpoints(const codegen::Linker& code, Evaluator& evaluator, Numbering numbering)
      : code_(code), evaluator_(evaluator), numbering_(numbering) {}

  // Answers `setBreakpoints`, which replaces all those of one file.
  json::object Set(const Arguments& arguments);

  [[nodiscard]] std::span<const Trap> At(const codegen::Site& site) const {
    return site.number < traps_.size() ? traps_[site.number] : std::span<const Trap>();
  }

 private:
  using SitesByLine = std::multimap<uint32_t, const codegen::Site*>;

  [[nodiscard]] SitesByLine SitesIn(const std::string& path) const;
  void Place(int64_t id, uint32_t line, const std::string& condition, const SitesByLine& sites);

  const codegen::Linker& code_;
  Evaluator& evaluator_;
  Numbering numbering_;
  std::vector<std::vector<Trap>> traps_;  // By the numbers of their sites.
  int64_t last_id_ = 0;
};

}  // namespace fw::cmd::debug
