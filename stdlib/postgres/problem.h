// Why a call to PostgreSQL failed.
//
// Invariant: a reason never quotes the URL, which may hold a password.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace fw::stdlib::postgres {

struct Problem {
  enum class Kind : uint8_t {
    kFailure,
    kMisuse,  // The call was wrong, whatever the database holds.
    kCancelled,
  };

  std::string reason;
  Kind kind = Kind::kFailure;
};
using Error = std::optional<Problem>;

inline Error Failure(std::string reason) { return Problem{std::move(reason)}; }
inline Error Misuse(std::string reason) {
  return Problem{std::move(reason), Problem::Kind::kMisuse};
}
inline Error Cancellation() { return Problem{"it was cancelled", Problem::Kind::kCancelled}; }

inline bool IsCancellation(const Error& error) {
  return error && error->kind == Problem::Kind::kCancelled;
}

}  // namespace fw::stdlib::postgres
