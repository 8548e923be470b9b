// The Debug Adapter Protocol's requests, responses and events.

#pragma once

#include <fmt/core.h>

#include <boost/json/value.hpp>
#include <boost/json/value_to.hpp>
#include <optional>
#include <stdexcept>
#include <string>

namespace fw::cmd::debug {

namespace json = boost::json;

// A request cannot be met, for a reason that its response gives.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The members of an object that a client sent. Asking for one of another type throws Refusal.
class Arguments {
 public:
  Arguments() = default;
  explicit Arguments(const json::value& value);

  template <class T>
  [[nodiscard]] std::optional<T> Find(std::string_view name) const {
    const json::value* found = members_.if_contains(name);
    if (found == nullptr || found->is_null()) return std::nullopt;
    try {
      return json::value_to<T>(*found);
    } catch (const std::exception&) {
      throw Refusal(fmt::format("'{}' has the wrong type of value", name));
    }
  }

  template <class T>
  [[nodiscard]] T Get(std::string_view name) const {
    if (std::optional<T> found = Find<T>(name)) return *std::move(found);
    throw Refusal(fmt::format("'{}' is missing", name));
  }

 private:
  json::object members_;
};

struct Request {
  // Throws Refusal if it is not one.
  static Request Parse(std::string_view body);

  [[nodiscard]] json::object Success(json::object body = {}) const;
  [[nodiscard]] json::object Failure(std::string_view reason) const;

  int64_t number = 0;
  std::string command;
  Arguments arguments;
};

json::object Event(std::string_view name, json::object body = {});
// `category` is "stdout", "stderr" or "console".
json::object OutputEvent(std::string_view category, std::string_view text);

// What the client adds to lines and columns that count from 1.
struct Numbering {
  int line_shift = 0;
  int column_shift = 0;
};

}  // namespace fw::cmd::debug
