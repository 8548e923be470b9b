// Finds the file-level variables that some functions could use, through all that they could call.
// Those of standard modules are left out, since a worker has its own.

#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <unordered_map>
#include <vector>

#include "runtime/bytecode/program.h"

namespace fw::parallel {

// What each function and class names itself. It is worked out once, and holds until the program
// grows.
class Mentions {
 public:
  struct Named {
    std::vector<const gc::Layout*> layouts;  // Of functions, as closures, and of classes.
    std::vector<Global*> globals;
  };

  explicit Mentions(const Program& program);

  const Named& Of(const gc::Layout* layout);
  // Null unless `word` is a function that captures nothing.
  [[nodiscard]] const gc::Layout* FunctionAt(gc::Word word) const;

 private:
  [[nodiscard]] Named Find(const gc::Layout* layout) const;

  boost::unordered_flat_set<gc::Word> function_values_;
  std::unordered_map<const gc::Layout*, Named> known_;
};

class Reach {
 public:
  explicit Reach(Mentions& mentions) : mentions_(mentions) {}

  // Of a closure or an instance, whose methods could then be called. Any other adds nothing.
  void Add(const gc::Layout* layout);
  [[nodiscard]] const std::vector<Global*>& globals() const { return globals_; }

 private:
  Mentions& mentions_;
  boost::unordered_flat_set<const void*> seen_;
  std::vector<Global*> globals_;
};

}  // namespace fw::parallel
