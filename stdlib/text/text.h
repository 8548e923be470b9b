// The parts of the `text` module.

#pragma once

#include "runtime/object/native.h"

namespace fw::stdlib {

void DefineTextConversions(Module& m);
void DefineTextDecode(Module& m);
// Without Unicode's white space at either end.
std::string_view Trim(std::string_view text);

void DefineTextFormat(Module& m);
void DefineTextNormalize(Module& m);
void DefineTextSeparators(Module& m);

}  // namespace fw::stdlib
