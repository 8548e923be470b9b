// Reads JSON straight into a value of a known type. It takes the same text as parser.h does.

#pragma once

#include <string_view>

#include "stdlib/Err/result.h"

namespace fw::stdlib {

// After a success, the value is the one element of `results`.
ErrResult* DecodeJson(Context& cx, std::string_view text, AnyList* results);

}  // namespace fw::stdlib
