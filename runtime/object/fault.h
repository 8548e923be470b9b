// Run-time errors. They travel as return values, so that destructors run on the way out.

#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace fw {

struct Function;

// The instruction of `function` that was running.
struct CallSite {
  const Function* function;
  uint32_t instruction;
};

struct Fault {
  enum class Cause : uint8_t {
    kError,
    kStackOverflow,
    kNullObject,  // These four get their message once their place is known.
    kUnsetFunction,
    kNoResult,
    kNullValue,
    kCancelled,     // The task is to end, and nothing is reported.
    kTerminated,    // The process is to end with `signal`, and nothing more is to run.
    kOutputClosed,  // Nobody reads standard output any more, so the run ends quietly.
  };

  Cause cause = Cause::kError;
  int signal = 0;
  std::string message;          // Without "Runtime Error: ". Later lines are details.
  std::string_view hint;        // A last line for whoever reads the report. It is a literal.
  std::vector<CallSite> stack;  // Innermost first; added to as calls end.
  size_t elided = 0;            // Calls dropped from the middle of a deep stack.
  std::vector<Fault> later;     // Of deferred code that ran because of this one.
};

struct FaultDeleter {
  [[gnu::cold]] void operator()(Fault* fault) const;
};
using FaultPtr = std::unique_ptr<Fault, FaultDeleter>;

[[gnu::cold, gnu::returns_nonnull]] Fault* NewFault(fmt::string_view message,
                                                    fmt::format_args arguments);

template <class... A>
FaultPtr Fail(fmt::format_string<const A&...> message, const A&... arguments) {
  return FaultPtr(NewFault(message, fmt::make_format_args(arguments...)));
}

[[gnu::cold]] FaultPtr FaultOf(Fault::Cause cause, const char* message = "");
[[gnu::cold]] FaultPtr Cancelled();
// `what` is "Array", "String" or "List".
[[gnu::cold]] FaultPtr OutOfBounds(const char* what, int64_t index, int64_t length);
// The fault for the C++ exception being handled.
[[gnu::cold]] FaultPtr FaultFromException();

template <class T = void>
class [[nodiscard]] Result {
 public:
  // NOLINTBEGIN(google-explicit-constructor): so that a function can return either.
  Result(T value) : value_(std::move(value)) {}
  Result(FaultPtr fault) : fault_(std::move(fault)) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] bool ok() const { return fault_ == nullptr; }
  T& operator*() { return value_; }
  T* operator->() { return &value_; }
  FaultPtr TakeFault() { return std::move(fault_); }

 private:
  T value_{};
  FaultPtr fault_;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(FaultPtr fault) : fault_(std::move(fault)) {}  // NOLINT(google-explicit-constructor)

  [[nodiscard]] bool ok() const { return fault_ == nullptr; }
  FaultPtr TakeFault() { return std::move(fault_); }

 private:
  FaultPtr fault_;
};

}  // namespace fw
