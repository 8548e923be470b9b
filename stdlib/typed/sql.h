// What the modules for SQL databases share.

#pragma once

#include "stdlib/Err/result.h"

namespace fw::stdlib::typed {

// The text of a Template, with a parameter in each hole. `marker` is a format, given its number.
Result<Str> SqlWithParameters(const List<Str>* pieces, const List<Dyn>* other_values,
                              std::string_view marker);

// For a query whose rows do not fit the type that was asked for.
ErrResult* Misfit(Context& cx, std::string_view problem);

}  // namespace fw::stdlib::typed
