// Reports the errors of generic code to the file that uses it, each with the uses that led to it.

#pragma once

#include <span>
#include <vector>

#include "runtime/sema/symbols.h"

namespace fw::sema {

struct Reached {
  Instantiation::Use use;
  size_t user;  // Its place among those reached, or SIZE_MAX for one of the first uses.
};

// Each instantiation that `uses` lead to, once, by the shortest way.
std::vector<Reached> Reach(std::span<const Instantiation::Use> uses);

// `trials` are those of the generics that `unit` declares.
void ReportInstantiationErrors(Unit& unit, std::span<const Instantiation* const> trials);

}  // namespace fw::sema
