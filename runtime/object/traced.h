// Stores into the heap from C++, through the collector's barrier where the value needs it.

#pragma once

#include <type_traits>

#include "gc/heap.h"
#include "runtime/object/dyn.h"

namespace fw {

template <class T>
void StoreValue(T* place, std::type_identity_t<T> value) {
  if constexpr (std::is_same_v<T, Dyn>) {
    gc::WillWrite(&place->bits);
  } else if constexpr (!std::is_arithmetic_v<T> && !std::is_enum_v<T>) {
    gc::WillWrite(static_cast<const void*>(place));
  }
  *place = value;
}

// A field of a cell that holds a reference, a string or a dyn.
template <class T>
class Traced {
 public:
  using Value = T;

  Traced(const Traced&) = delete;
  Traced& operator=(const Traced& other) { return *this = other.value_; }  // NOLINT(cert-oop54-cpp)
  Traced& operator=(T value) {
    StoreValue(&value_, value);
    return *this;
  }

  // Without the barrier: only while no other cell has been allocated since this one.
  void Initialize(T value) { value_ = value; }

  [[nodiscard]] const T& get() const { return value_; }
  operator const T&() const { return value_; }  // NOLINT(google-explicit-constructor)
  auto operator->() const {
    if constexpr (std::is_pointer_v<T>) {
      return value_;
    } else {
      return &value_;
    }
  }

 private:
  T value_;
};

}  // namespace fw
