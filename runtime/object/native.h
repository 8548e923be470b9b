// Binds C++ functions and structs for scripts. Their FlowWing declarations are derived from their
// C++ definitions, so the two cannot drift.
//
// Invariant: no C++ exception gets past a binding; it becomes a run-time error.

#pragma once

#include <array>
#include <bit>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "runtime/object/abi.h"

namespace fw {

// What compiled code must assume about a call. Any native may allocate or fail.
enum class NativeEffect : uint8_t {
  kKeepsMemory,  // It is given only numbers and strings, so it changes nothing that scripts hold.
  kWritesHeap,   // It may change the objects it is given.
  kAnything,     // It takes the Context, so it may wait or call scripts.
};

// Natives that compiled code does in line. None of them changes anything.
enum class Intrinsic : uint8_t {
  kNone,
  kStrLength,
  kSqrt,
  kFloor,
  kCeil,
  kAbs,
};

struct Native {
  // Reads its arguments from `slots`, then writes its results there.
  Status (*call)(Context&, Slot* slots) = nullptr;
  std::string declaration;  // As in "fun isEmpty(text: str) -> bool decl".
  std::string owner;        // The class of a method, as in "net::Socket".
  NativeEffect effect = NativeEffect::kAnything;
  Intrinsic intrinsic = Intrinsic::kNone;
  bool takes_rest = false;
  bool interrupts = false;     // It adds an interrupt handler, so a program that uses it must poll.
  bool needs_workers = false;  // A program that uses it must prepare for worker processes.
  bool asks_if_main = false;   // Its one argument is whether the call is in the script that is run.
  bool never_returns = false;  // So a call of it may stand where any value is wanted.
  // For the checker: why the native cannot work on `type`, or else empty. `type` is the first type
  // argument of a generic one. The one that formats a hole also gets the hole's specifier.
  std::string (*objection)(const Type* type, std::string_view specifier) = nullptr;
};

// A native returns void, a value, a std::tuple of values, or a Result of any of those.
template <class R>
struct Returns {
  static std::string Spelling() { return Abi<R>::Spelling(); }
  static Status Store(Context& /*cx*/, Slot* slots, const R& value) {
    Abi<R>::Store(slots, value);
    return Status::kOk;
  }
};

template <>
struct Returns<void> {
  static std::string Spelling() { return "nthg"; }
};

template <class... R>
struct Returns<std::tuple<R...>> {
  static std::string Spelling() { return SpellAll<R...>(); }
  static Status Store(Context& /*cx*/, Slot* slots, const std::tuple<R...>& values) {
    // A view among the values may point into `slots`, so those are written last.
    Slot results[(... + Abi<R>::kSlots)];
    Slot* next = results;
    std::apply(
        [&](const R&... value) { ((Abi<R>::Store(next, value), next += Abi<R>::kSlots), ...); },
        values);
    for (const Slot result : results) *slots++ = result;
    return Status::kOk;
  }
};

template <class R>
struct Returns<Result<R>> {
  static std::string Spelling() { return Returns<R>::Spelling(); }
  static Status Store(Context& cx, [[maybe_unused]] Slot* slots, Result<R> result) {
    if (!result.ok()) return cx.Raise(result.TakeFault());
    if constexpr (!std::is_void_v<R>) Returns<R>::Store(cx, slots, *result);
    return Status::kOk;
  }
};

template <auto Fn, bool kTakesContext, class R, class... A>
class BindingOf {
 public:
  static constexpr size_t kArity = sizeof...(A);
  static constexpr bool kTakesRest = (std::is_same_v<A, Rest> || ...);
  static constexpr NativeEffect kEffect = kTakesContext ? NativeEffect::kAnything
                                          : (Abi<A>::kIsMutable || ...)
                                              ? NativeEffect::kWritesHeap
                                              : NativeEffect::kKeepsMemory;

  static std::vector<std::string> ParameterTypes() { return {Abi<A>::Spelling()...}; }
  static std::string ResultTypes() { return Returns<R>::Spelling(); }

  static Status Call(Context& cx, Slot* slots) {
    try {
      if constexpr (std::is_void_v<R>) {
        Invoke(cx, slots, std::index_sequence_for<A...>());
        return Status::kOk;
      } else {
        return Returns<R>::Store(cx, slots, Invoke(cx, slots, std::index_sequence_for<A...>()));
      }
    } catch (...) {
      return cx.Raise(FaultFromException());
    }
  }

 private:
  static constexpr int Offset(size_t index) {
    constexpr int kSizes[] = {Abi<A>::kSlots..., 0};
    int offset = 0;
    for (size_t i = 0; i < index; ++i) offset += kSizes[i];
    return offset;
  }

  template <size_t... I>
  static R Invoke([[maybe_unused]] Context& cx, [[maybe_unused]] Slot* slots,
                  std::index_sequence<I...> /*indices*/) {
    if constexpr (kTakesContext) {
      return Fn(cx, Abi<A>::Load(slots + Offset(I))...);
    } else {
      return std::invoke(Fn, Abi<A>::Load(slots + Offset(I))...);
    }
  }
};

template <auto Fn, class = decltype(Fn)>
struct Binding;
template <auto Fn, class R, class... A>
struct Binding<Fn, R (*)(A...)> : BindingOf<Fn, false, R, A...> {};
template <auto Fn, class R, class... A>
struct Binding<Fn, R (*)(Context&, A...)> : BindingOf<Fn, true, R, A...> {};
template <auto Fn, class R, class T, class... A>
struct Binding<Fn, R (T::*)(A...)> : BindingOf<Fn, false, R, T&, A...> {};

struct NativeField {
  std::string_view name;
  std::string type;
  size_t offset;
  size_t size;
};

// A member of T, and the name that FlowWing has for it.
template <class T>
struct FieldOf : NativeField {
  // In the Itanium ABI, a pointer to a data member is its offset.
  template <class F, class Base>
  FieldOf(std::string_view name, F Base::* member)
      : NativeField{name, Spelling<F>(), std::bit_cast<size_t, F T::*>(member), sizeof(F)} {}

  template <class F>
  static std::string Spelling() {
    if constexpr (std::is_arithmetic_v<F>) {
      return Abi<F>::Spelling();
    } else if constexpr (std::is_enum_v<F>) {
      return Abi<std::underlying_type_t<F>>::Spelling();
    } else if constexpr (requires { typename F::Value; }) {
      return Abi<typename F::Value>::Spelling();
    } else {
      static_assert(!requires { Abi<F>::kSlots; }, "A reference must be Traced.");
      return fmt::format("int64[{}]", sizeof(F) / sizeof(Slot));  // Opaque to FlowWing.
    }
  }
};

// Collects the natives and the native classes of one standard module.
class Module {
 public:
  template <size_t N>
  using Names = std::array<std::string_view, N>;

  // A parameter is its name, or "name = default". Functions may share a name, as overloads. The
  // name of a generic one ends with its type parameters, as in "copy<T>".
  template <auto Fn>
  Native& Def(std::string_view name, const Names<Binding<Fn>::kArity>& parameters = {}) {
    return Bind<Binding<Fn>>(name, parameters);
  }

  // `Fn` is a member function, or takes the instance before its other parameters.
  template <auto Fn>
  Native& Method(std::string_view name, const Names<Binding<Fn>::kArity - 1>& parameters = {}) {
    return Bind<Binding<Fn>>(name, parameters);
  }

  // `fields` are all of T's own, in order.
  template <ScriptClass T, class Parent = void>
  void Class(std::initializer_list<FieldOf<T>> fields = {}) {
    const std::vector<NativeField> all(fields.begin(), fields.end());
    if constexpr (!std::is_void_v<Parent>) {
      AddClass({T::kClassName, Parent::kClassName}, sizeof(Parent), sizeof(T), all);
    } else if constexpr (HandleClass<T>) {
      AddClass({T::kClassName, "", "\n  var _object: int64", StateOfHandle<T>()}, 2 * sizeof(Slot),
               sizeof(T), all);
    } else {
      AddClass({T::kClassName}, sizeof(gc::Cell), sizeof(T), all);
    }
  }

  // Null if that class has none, or is not native.
  [[nodiscard]] const NativeState* StateOf(std::string_view class_name) const;

  // The module's source with these declarations added. Where it has a `class Name {` for a native
  // class, that holds the methods that are written in FlowWing.
  [[nodiscard]] std::string Complete(std::string_view source) const;

  // The native that a declaration in that text names. `owner` is empty for a function.
  [[nodiscard]] const Native* Find(std::string_view owner, std::string_view declaration) const;

 private:
  struct NativeClass {
    std::string_view name;
    std::string_view parent;
    std::string fields;
    NativeState state;
  };

  // A handle can be copied if `T::Restore` can make its object again from what `Save` gives.
  template <class T>
  static NativeState StateOfHandle() {
    NativeState state{.bytes = sizeof(Slot)};
    if constexpr (requires { &T::Restore; }) {
      state.save = [](const gc::Cell* handle) { return static_cast<const T*>(handle)->Save(); };
      state.restore = [](gc::Cell* handle, std::string_view saved) {
        static_cast<T*>(handle)->Own(T::Restore(saved));
      };
    }
    return state;
  }

  template <class B>
  Native& Bind(std::string_view name, std::span<const std::string_view> parameters) {
    return Add({.call = &B::Call, .effect = B::kEffect, .takes_rest = B::kTakesRest}, name,
               parameters, B::ParameterTypes(), B::ResultTypes());
  }
  Native& Add(Native native, std::string_view name, std::span<const std::string_view> parameters,
              std::span<const std::string> types, std::string_view results);
  void AddClass(NativeClass added, size_t offset, size_t size, std::span<const NativeField> fields);

  std::vector<Native> natives_;
  std::vector<NativeClass> classes_;
};

// A module embedded in the binary. Nothing of it runs until a script brings it.
struct StandardModule {
  std::string_view name;
  std::string_view (*source)();  // FlowWing text, which starts with `module [name]`.
  void (*define)(Module&);
};

}  // namespace fw
