#include "stdlib/Err/result.h"

namespace fw::stdlib {

ErrResult* ErrResult::Error(Context& cx, Code code, std::string_view message,
                            std::string_view details) {
  auto* result = NewInstance<ErrResult>(cx);
  result->code = code;
  result->message = Str::From(message);
  result->details = Str::From(details);
  return result;
}

}  // namespace fw::stdlib
