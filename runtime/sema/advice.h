// Hints that fit one mistake better than the hint of its whole kind does. Each is empty if there is
// nothing better to say.

#pragma once

#include <string>

#include "runtime/sema/index.h"

namespace fw::sema {

// `name` is not `among` those names.
std::string AdviceOnName(const syntax::Identifier& name, const Among& among,
                         const Declarations& declarations);
std::string AdviceOnMismatch(const typed::Expr* value, const Type* wanted);
std::string AdviceOnOperands(const Type* left, const Type* right);

}  // namespace fw::sema
