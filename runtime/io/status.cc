#include "runtime/io/status.h"

#include <uv.h>

#include <cstring>

namespace fw::io {

static_assert(kEndOfInput == Status::FromUv(UV_EOF));

std::string_view Status::reason() const {
  if (reason_ != nullptr) return reason_;
  // uv_strerror leaks its text for a code that it does not know.
  switch (-code_) {
#define FW_REASON(name, text) \
  case UV_##name: return text;
    UV_ERRNO_MAP(FW_REASON)
    default: return std::strerror(code_);
  }
}

}  // namespace fw::io
