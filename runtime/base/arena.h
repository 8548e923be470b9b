// Memory for trees and types: handed out by bumping a pointer, and freed all at once.
//
// Invariant: nothing in an arena has a destructor, so no depth of tree can overflow on the way out.

#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace fw {

class Arena {
 public:
  template <class T, class... A>
  T* New(A&&... arguments) {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (Allocate<T>(1)) T{std::forward<A>(arguments)...};
  }

  template <class T>
  std::span<T> NewArray(size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    if (count == 0) return {};
    T* first = static_cast<T*>(Allocate<T>(count));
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
  static constexpr size_t kAlignment = alignof(void*);

  template <class T>
  void* Allocate(size_t count) {
    static_assert(alignof(T) <= kAlignment);
    const size_t bytes = (count * sizeof(T) + kAlignment - 1) & ~(kAlignment - 1);
    if (bytes > free_.size()) AddBlock(bytes);
    return std::exchange(free_, free_.subspan(bytes)).data();
  }

  void AddBlock(size_t least);

  std::vector<std::unique_ptr<std::byte[]>> blocks_;
  std::span<std::byte> free_;
};

}  // namespace fw
