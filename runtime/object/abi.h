// Abi<T> pairs a C++ type with a FlowWing type, and moves its values in and out of slots.

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/object/context.h"
#include "runtime/object/instance.h"
#include "runtime/object/list.h"
#include "runtime/object/map.h"

namespace fw {

template <class T>
struct Abi;

// A function value. `Callback<bool(int32_t)>` is `[(int) -> bool]`.
template <class Signature>
struct Callback;

template <class R, class... A>
struct Callback<R(A...)> {
  Result<R> operator()(Context& cx, A... arguments) const {
    Slot slots[(2 + ... + Abi<A>::kSlots)] = {};
    [[maybe_unused]] Slot* next = slots;
    ((Abi<A>::Store(next, arguments), next += Abi<A>::kSlots), ...);
    if (Result<> called = cx.Call(closure, slots); !called.ok()) return called.TakeFault();
    if constexpr (std::is_void_v<R>) {
      return {};
    } else {
      return Abi<R>::Load(slots);
    }
  }

  Closure* closure;  // May be null; calling it is then a fault.
};

// As a last parameter, all the arguments that are left.
struct Rest {
  std::span<const Dyn> values;
};

template <class T>
struct SlotAbi {
  static constexpr int kSlots = std::is_same_v<T, Dyn> ? 2 : 1;
  // Whether a native that is given one could change what scripts see.
  static constexpr bool kIsMutable = std::is_pointer_v<T>;

  static T Load(const Slot* slots) {
    const T value = Read<T>(slots);
    if constexpr (requires { value.Share(); }) value.Share();  // The native may keep it.
    return value;
  }
  static void Store(Slot* slots, T value) {
    if constexpr (requires { value.Share(); }) value.Share();  // It may have come from a field.
    Write(slots, value);
  }
};

template <class T, const Type* kType>
struct PrimitiveAbi : SlotAbi<T> {
  static std::string Spelling() { return std::string(kType->name); }
  static const Type* Resolve(TypeTable& /*types*/) { return kType; }
};

// clang-format off
template <> struct Abi<bool> : PrimitiveAbi<bool, &kBoolType> {};
template <> struct Abi<int8_t> : PrimitiveAbi<int8_t, &kInt8Type> {};
template <> struct Abi<int32_t> : PrimitiveAbi<int32_t, &kIntType> {};
template <> struct Abi<int64_t> : PrimitiveAbi<int64_t, &kInt64Type> {};
template <> struct Abi<float> : PrimitiveAbi<float, &kDeci32Type> {};
template <> struct Abi<double> : PrimitiveAbi<double, &kDeciType> {};
template <> struct Abi<char32_t> : PrimitiveAbi<char32_t, &kCharType> {};
template <> struct Abi<Str> : PrimitiveAbi<Str, &kStrType> {};
template <> struct Abi<Dyn> : PrimitiveAbi<Dyn, &kDynType> {};
// clang-format on

// A string that is only lent. Its bytes may be on the task's stack, and while the task waits
// another may change them: copy them before parking.
template <>
struct Abi<std::string_view> : Abi<Str> {
  static std::string_view Load(const Slot* slots) {
    return reinterpret_cast<const Str*>(slots)->view();
  }
  static void Store(Slot* slots, std::string_view text) { Write(slots, Str::From(text)); }
};

// Lent too, for a native that gives a Piece of it.
template <>
struct Abi<const Str&> : Abi<Str> {
  static const Str& Load(const Slot* slots) { return *reinterpret_cast<const Str*>(slots); }
};

template <>
struct Abi<std::string> : Abi<std::string_view> {
  static std::string Load(const Slot* slots) {
    return std::string(Abi<std::string_view>::Load(slots));
  }
};

template <>
struct Abi<const std::string&> : Abi<std::string> {};

template <ScriptClass T>
struct Abi<T*> : SlotAbi<T*> {
  static std::string Spelling() { return std::string(T::kClassName); }
  static const Type* Resolve(TypeTable& types) { return types.Published(T::kClassName); }
  static T* Load(const Slot* slots) {
    static_assert(!HandleClass<T>, "Take a handle by reference, so that it is checked.");
    return Read<T*>(slots);
  }
};

template <ScriptClass T>
struct Abi<T&> : Abi<T*> {
  static T& Load(const Slot* slots) { return Checked(Read<T*>(slots)); }
};

template <ScriptClass T>
struct Abi<Blank<T>> : Abi<T*> {
  static Blank<T> Load(const Slot* slots) { return {*Read<T*>(slots)}; }
};

template <class T>
struct Abi<List<T>*> : SlotAbi<List<T>*> {
  static std::string Spelling() { return Abi<T>::Spelling() + "[]"; }
  static const Type* Resolve(TypeTable& types) { return types.ListOf(Abi<T>::Resolve(types)); }
};

template <class K, class V>
struct Abi<Map<K, V>*> : SlotAbi<Map<K, V>*> {
  static std::string Spelling() {
    return "[" + Abi<K>::Spelling() + ": " + Abi<V>::Spelling() + "]";
  }
  static const Type* Resolve(TypeTable& types) {
    return types.MapOf(Abi<K>::Resolve(types), Abi<V>::Resolve(types));
  }
};

// For a generic native, which declares the type parameters T and K.
template <>
struct Abi<AnyList*> : SlotAbi<AnyList*> {
  static std::string Spelling() { return "T[]"; }
};

// The same for a list of its other type parameter, U.
struct AnyListOfU : AnyList {};
template <>
struct Abi<AnyListOfU*> : SlotAbi<AnyListOfU*> {
  static std::string Spelling() { return "U[]"; }
};

template <>
struct Abi<AnyMap*> : SlotAbi<AnyMap*> {
  static std::string Spelling() { return "[K: T]"; }
};

template <>
struct Abi<Rest> : Abi<List<Dyn>*> {
  static constexpr bool kIsMutable = false;
  static Rest Load(const Slot* slots) { return {Read<List<Dyn>*>(slots)->items()}; }
};

template <class... T>
std::string SpellAll() {
  std::string text;
  ((text += (text.empty() ? "" : ", ") + Abi<T>::Spelling()), ...);
  return text;
}

template <class R, class... A>
struct Abi<Callback<R(A...)>> : SlotAbi<Callback<R(A...)>> {
  static std::string Spelling() {
    if constexpr (std::is_void_v<R>) {
      return "[(" + SpellAll<A...>() + ") -> nthg]";
    } else {
      return "[(" + SpellAll<A...>() + ") -> " + Abi<R>::Spelling() + "]";
    }
  }
};

template <class T>
const Type* TypeOf(Context& cx) {
  static constinit const Type* known = nullptr;
  if (known == nullptr) [[unlikely]] {
    cx.type_caches.push_back(&known);
    known = Abi<T>::Resolve(cx.types);
  }
  return known;
}

// An instance whose fields are all zero. No initialiser runs, so the caller fills any list or map.
template <ScriptClass T>
T* NewInstance(Context& cx) {
  return static_cast<T*>(gc::Allocate(&TypeOf<T*>(cx)->layout, sizeof(T)));
}

template <HandleClass T>
T* NewHandle(Context& cx, std::unique_ptr<typename T::Object> object) {
  T* handle = NewInstance<T>(cx);
  handle->Own(std::move(object));
  return handle;
}

template <class T>
List<T>* NewList(Context& cx, int64_t capacity = 0) {
  return static_cast<List<T>*>(AnyList::New(TypeOf<List<T>*>(cx), capacity));
}

template <class K, class V>
Map<K, V>* NewMap(Context& cx) {
  return static_cast<Map<K, V>*>(AnyMap::New(TypeOf<Map<K, V>*>(cx)));
}

}  // namespace fw
