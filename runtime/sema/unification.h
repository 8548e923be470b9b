// Works out a generic's type arguments, by matching the types of its parameters against those of
// the values that it is given. In the former, a placeholder stands for each type parameter.
//
//     T[] against int[], and [(T) -> U] against [(int) -> str], give T = int and U = str.

#pragma once

#include <vector>

#include "runtime/sema/symbols.h"

namespace fw::sema {

using TypeList = std::vector<const Type*>;

class Unification {
 public:
  Unification(const TypeList& placeholders, const Declarations& declarations)
      : placeholders_(placeholders),
        declarations_(declarations),
        types_(placeholders),
        is_exact_(placeholders.size()) {}

  // A value of `type` goes where `pattern` is written. Types that do not match teach nothing, and
  // the check of the call reports them.
  void Match(const Type* pattern, const Type* type) { Match(pattern, type, false, 0); }
  // Whether `type` has a placeholder in it.
  [[nodiscard]] bool IsOpen(const Type* type) const;
  // Whether `type` is a placeholder that no further value can change.
  [[nodiscard]] bool IsSettled(const Type* type) const;

  // One that is not known yet is its placeholder.
  [[nodiscard]] const TypeList& types() const { return types_; }

 private:
  void Match(const Type* pattern, const Type* type, bool is_exact, int depth);
  void MatchParts(const Type* pattern, const Type* type, int depth);
  void Bind(size_t index, const Type* type, bool is_exact);

  const TypeList& placeholders_;
  const Declarations& declarations_;
  TypeList types_;
  std::vector<bool> is_exact_;  // It is part of another type, so it cannot be widened.
};

}  // namespace fw::sema
