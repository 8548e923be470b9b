#include "runtime/base/text_limit.h"

#include <new>
#include <stdexcept>

namespace fw {

constinit size_t (*room_for_text)() = [] { return kLongestString; };

void RefuseText(size_t size) {
  if (size > kLongestString) throw std::length_error("A string cannot be longer than 2 GiB.");
  throw std::bad_alloc();
}

}  // namespace fw
