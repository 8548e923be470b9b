// The base of a closed family of tree nodes, such as all expressions. Nodes live in an arena.

#pragma once

#include <cstdint>
#include <type_traits>

namespace fw {

template <class... Kinds>
struct Node {
  template <class T>
  static constexpr uint8_t KindOf() {
    static_assert((std::is_same_v<T, Kinds> || ...));
    uint8_t index = 0;
    static_cast<void>(((std::is_same_v<T, Kinds> ? false : ++index > 0) && ...));
    return index;
  }

  template <class T>
  [[nodiscard]] bool Is() const {
    return kind == KindOf<T>();
  }

  // Null if it is of another kind.
  template <class T>
  [[nodiscard]] const T* As() const {
    return Is<T>() ? static_cast<const T*>(this) : nullptr;
  }

  // Calls `visit` with this node as its own kind.
  template <class F>
  auto Visit(F visit) const {
    using R = std::common_type_t<std::invoke_result_t<F&, const Kinds&>...>;
    static constexpr R (*kCases[])(const Node&, F&) = {
        [](const Node& node, F& f) -> R { return f(static_cast<const Kinds&>(node)); }...};
    return kCases[kind](*this, visit);
  }

  uint8_t kind;
};

}  // namespace fw
