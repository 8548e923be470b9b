// The base classes of the C++ structs that define standard modules' classes.
//
// Invariant: such a struct is never constructed. It starts as zeroed memory, and holds each
// reference in a Traced.

#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <string_view>

#include "gc/collector.h"

namespace fw {

// A string literal as a template argument.
template <size_t N>
struct FixedString {
  // NOLINTNEXTLINE(google-explicit-constructor)
  consteval FixedString(const char (&literal)[N]) { std::copy_n(literal, N, text); }
  char text[N];
};

// `kName` is like "net::Socket". A blank instance is one that `kMaker` did not set up, as when a
// subclass omits `super()`. If the struct has an `is_blank()`, natives never get a blank one.
template <FixedString kName, FixedString kMaker = "">
struct Instance : gc::Cell {
  static constexpr std::string_view kClassName = kName.text;
  static constexpr std::string_view kMadeBy = kMaker.text;
};

// An instance that owns a C++ object. The object is deleted once the collector finds the instance
// dead, so its destructor touches neither the heap nor scripts.
template <class T, FixedString kName, FixedString kMaker = "">
class Handle : public Instance<kName, kMaker> {
 public:
  using Object = T;

  void Own(std::unique_ptr<T> owned) {
    gc::AddFinalizer(this, [](void* object) { delete static_cast<T*>(object); }, owned.get());
    object_ = owned.release();
  }

  [[nodiscard]] bool is_blank() const { return object_ == nullptr; }
  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }

 private:
  T* object_;
};

// The name is tested first, since `derived_from` is an error for an incomplete type.
template <class T>
concept ScriptClass = requires { T::kClassName; } && std::derived_from<T, gc::Cell>;
template <class T>
concept HandleClass = ScriptClass<T> && requires { typename T::Object; };

[[noreturn, gnu::cold]] void RefuseInstance(const gc::Cell* instance, std::string_view class_name,
                                            std::string_view maker);

// Throws std::invalid_argument if `instance` is null or blank.
template <ScriptClass T>
T& Checked(T* instance) {
  bool is_usable = instance != nullptr;
  if constexpr (requires { instance->is_blank(); }) is_usable = is_usable && !instance->is_blank();
  if (!is_usable) RefuseInstance(instance, T::kClassName, T::kMadeBy);
  return *instance;
}

// The first parameter of a native `init`.
template <class T>
struct Blank {
  T& instance;
};

}  // namespace fw
