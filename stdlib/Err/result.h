// `Err::Result` for natives. A module whose natives give one must `bring Err`.
//
// Invariant: all successes are one object, unless the program assigns to a result's fields. Every
// failure is a new one.

#pragma once

#include <string>
#include <string_view>
#include <tuple>

#include "runtime/object/abi.h"

namespace fw::stdlib {

struct ErrResult : Instance<"Err::Result"> {
  enum class Code : int8_t { kOk, kNotFound, kFailed, kInvalidArgument };

  static ErrResult* Ok(Context& cx) {
    ErrResult* result = cx.shares_success ? Shared(cx) : NewInstance<ErrResult>(cx);
    result->message.Initialize(Str::From("OK"));
    return result;
  }

  // `message` says what failed, and names the path or address; `details` is the system's reason.
  static ErrResult* Error(Context& cx, Code code, std::string_view message,
                          std::string_view details = {});

  static ErrResult* Failed(Context& cx, std::string_view message, std::string_view details = {}) {
    return Error(cx, Code::kFailed, message, details);
  }

  static ErrResult* Invalid(Context& cx, std::string_view message, std::string_view details = {}) {
    return Error(cx, Code::kInvalidArgument, message, details);
  }

  static ErrResult* EndOfInput(Context& cx) { return Error(cx, Code::kNotFound, "EOF"); }

  // It is not on the heap, and its message is too short to be.
  static ErrResult* Shared(Context& cx) {
    static constinit Slot storage[5] = {};
    static_assert(sizeof storage == sizeof(ErrResult));
    auto* shared = reinterpret_cast<ErrResult*>(storage);
    shared->layout = &TypeOf<ErrResult*>(cx)->layout;
    return shared;
  }

  Traced<Str> message;
  Code code;
  Traced<Str> details;
  bool is_harmless;  // The script loses nothing by this failure, so need not check for it.
};

// A value and its result, or the fault that ends the task instead.
template <class T>
using Fallible = Result<std::tuple<T, ErrResult*>>;

template <class T>
Fallible<T> WithResult(T value, Result<ErrResult*> outcome) {
  if (!outcome.ok()) return outcome.TakeFault();
  return std::tuple(value, *outcome);
}

// Writes `message` to standard error, and ends the process with status 1.
void ExitWith(Context& cx, std::string_view message);

// The start of `text`, in quotes and with control characters escaped, for a message.
std::string Excerpt(std::string_view text);

}  // namespace fw::stdlib
