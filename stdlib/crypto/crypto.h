// The parts of the `crypto` module. No library is set up until a script calls it.

#pragma once

#include <string_view>

#include "runtime/object/native.h"

namespace fw::stdlib {

inline const unsigned char* UnsignedBytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

void DefineDigests(Module& m);
void DefineSecrets(Module& m);

}  // namespace fw::stdlib
