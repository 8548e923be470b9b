// Memory for trees and types: handed out by bumping a pointer, and freed all at once.
//
// Invariant: nothing in an arena has a destructor, so no depth of tree can overflow on the way out.

#pragma once

#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace fw {

class Arena {
 public:
  template <class T, class... A>
  T* New(A&&... arguments) {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (memory_.allocate(sizeof(T), alignof(T))) T{std::forward<A>(arguments)...};
  }

  template <class T>
  std::span<T> NewArray(size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    if (count == 0) return {};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    T* first = static_cast<T*>(memory_.allocate(count * sizeof(T), alignof(T)));
    std::uninitialized_value_construct_n(first, count);
    return {first, count};
  }

  template <class Range>
  auto Copy(const Range& items) {
    auto copy = NewArray<std::remove_cvref_t<decltype(*std::begin(items))>>(std::size(items));
    std::copy(std::begin(items), std::end(items), copy.begin());
    return copy;
  }

  std::string_view CopyText(std::string_view text) { return {Copy(text).data(), text.size()}; }

 private:
  std::pmr::monotonic_buffer_resource memory_{size_t{16} << 10};
};

}  // namespace fw
