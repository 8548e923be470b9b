// What each instruction does, written once. The interpreter wraps these in handlers, and compiled
// code calls them for whatever it does not do inline.
//
// Invariant: an instruction reads all its operands before it writes its result, which may be one of
// them. One that throws has `kAllocates` in the table.

#pragma once

#include <tuple>

#include "runtime/base/utf8.h"
#include "runtime/bytecode/program.h"
#include "runtime/object/aggregate.h"
#include "runtime/object/context.h"
#include "runtime/object/conversions.h"
#include "runtime/object/defaults.h"
#include "runtime/object/dyn_operators.h"
#include "runtime/object/keys.h"
#include "runtime/object/list.h"
#include "runtime/object/map.h"
#include "runtime/object/number_text.h"
#include "runtime/object/print.h"
#include "runtime/sched/interrupts.h"
#include "runtime/vm/deferred.h"
#include "runtime/vm/interpreter.h"
#include "runtime/vm/slow_paths.h"

namespace fw::vm {

// Both engines test for a group of tags with one comparison, and the JIT keeps sets in 16 bits.
static_assert(bytecode::InSequence(-1, Tag::kInt, Tag::kInt8, Tag::kInt64, Tag::kBool, Tag::kDeci,
                                   Tag::kDeci32) &&
              static_cast<int>(Tag::kFunction) < 16);

template <Kind K>
using ValueOf =
    std::tuple_element_t<static_cast<size_t>(K),
                         std::tuple<int8_t, int32_t, int64_t, float, double, std::byte*, Str, Dyn>>;

template <Kind K, bool kVariant>
struct Executor {
  using T = ValueOf<K>;
  using Seen = bytecode::Seen;
  using enum Flow;
  static constexpr bool kIsDyn = K == Kind::kDyn;
  static constexpr Kind kKeyKind = kVariant ? Kind::kStr : Kind::kI64;

  Context& cx;
  Slot* r;
  const bytecode::Instruction& i;

  template <class V = T>
  [[nodiscard]] V Get(int32_t slot) const {
    if constexpr (std::is_same_v<V, Dyn>) {
      return {static_cast<Tag>(r[slot]), r[slot + 1]};
    } else {
      return Read<V>(r + slot);
    }
  }

  template <class V>
  Flow Set(V value) {
    Write(r + i.a, value);
    return kNext;
  }

  template <class V>
  Flow Set(Result<V> result) {
    return result.ok() ? Set(*result) : Raise(cx, result.TakeFault().release());
  }

  Flow Check(Result<> result) {
    return result.ok() ? kNext : Raise(cx, result.TakeFault().release());
  }

  [[nodiscard]] T Right() const {
    if constexpr (!kVariant) {
      return Get(i.c);
    } else if constexpr (kIsDyn) {
      return Dyn::Of(i.wide<int64_t>());
    } else {
      return i.wide<T>();
    }
  }

  [[nodiscard]] int64_t Index() const { return kVariant ? Get<int64_t>(i.c) : Get<int32_t>(i.c); }
  [[nodiscard]] bool IndexIsBelow(uint64_t length) const {
    return static_cast<uint64_t>(Index()) < length;
  }
  [[nodiscard]] const Type* type() const { return i.wide<const Type*>(); }
  [[nodiscard]] TypePair types() const { return *i.wide<const TypePair*>(); }
  [[nodiscard]] List<T>* list() const { return Get<List<T>*>(i.b); }
  [[nodiscard]] AnyMap* map() const { return Get<AnyMap*>(i.b); }

  Flow Constant() {
    if constexpr (kIsDyn) return Set(Dyn{static_cast<Tag>(i.b), i.wide()});
    return Set(i.wide());
  }

  Flow Move() { return kIsDyn ? Set(Get<Dyn>(i.b)) : Set(r[i.b]); }

  // ---- Numbers ----

  template <Arithmetic kOperation, bool kWraps = false>
  [[gnu::always_inline]] Flow Calculate() {
    constexpr bool kDivides =
        kOperation >= Arithmetic::kDivide && kOperation <= Arithmetic::kRemainder;
    const T a = Get(i.b);
    const T b = Right();
    if constexpr (kDivides && !std::is_floating_point_v<T>) NoteSign(a);
    if constexpr (kIsDyn) {
      if (kOperation != Arithmetic::kDivide && AreIntegers(a, b) && (!kDivides || b.bits != 0))
          [[likely]] {
        i.NoteSeen(Seen::kInteger, Seen::kInteger);
        if (!kWraps && Overflows(kOperation, a.integer(), b.integer())) [[unlikely]]
          return RaiseOverflow(cx, i, a.integer(), b.integer());
        return Set(Dyn::Of(fw::Calculate(kOperation, a.integer(), b.integer())));
      }
      i.NoteSeen(SeenIn(a), SeenIn(b));
      if (kOperation < Arithmetic::kDivide && AreNumbers(a, b)) {
        return Set(Dyn::Of(fw::Calculate(kOperation, AsDecimal(a), AsDecimal(b))));
      }
      return CalculateSlowly(cx, r + i.a, a, b, kOperation, kWraps);
    } else {
      if constexpr (std::is_integral_v<T> && !kWraps) {
        if (kDivides && b == 0) return RaiseDivisionByZero(cx, kOperation);
        if (Overflows(kOperation, a, b)) [[unlikely]]
          return RaiseOverflow(cx, i, a, b);
      }
      return Set(fw::Calculate(kOperation, a, b));
    }
  }

  // kJump if it holds.
  template <Comparison kComparison>
  [[gnu::always_inline]] Flow Test() {
    const T a = Get(i.b);
    const T b = Right();
    if constexpr (kIsDyn) {
      if (AreIntegers(a, b)) [[likely]] {
        i.NoteSeen(Seen::kInteger, Seen::kInteger);
        return Holds(kComparison, a.integer(), b.integer()) ? kJump : kNext;
      }
      i.NoteSeen(SeenIn(a), SeenIn(b));
      if (kComparison <= Comparison::kNotEqual && b.tag == Tag::kNull)
        return Holds(kComparison, a.tag, b.tag) ? kJump : kNext;
      // Rounding an integer may make it equal to a decimal, but never takes it past one.
      if (AreNumbers(a, b) && AsDecimal(a) != AsDecimal(b))
        return Holds(kComparison, AsDecimal(a), AsDecimal(b)) ? kJump : kNext;
      return CompareSlowly(cx, a, b, kComparison);
    } else if constexpr (K == Kind::kStr && kComparison <= Comparison::kNotEqual) {
      return Holds(kComparison, a == b, true) ? kJump : kNext;
    } else if constexpr (K == Kind::kStr) {
      return Holds(kComparison, a.Compare(b), 0) ? kJump : kNext;
    } else {
      return Holds(kComparison, a, b) ? kJump : kNext;
    }
  }

  Flow Truth(Flow test) { return test == kFailed ? kFailed : Set(test == kJump); }
  static Flow Unless(Flow test) {
    return test == kFailed ? kFailed : test == kJump ? kNext : kJump;
  }

#define FW_ARITHMETIC(name)                                \
  Flow name() { return Calculate<Arithmetic::k##name>(); } \
  Flow Wrapping##name() { return Calculate<Arithmetic::k##name, true>(); }
#define FW_COMPARISON(name)                                   \
  Flow name() { return Truth(JumpIf##name()); }               \
  Flow JumpIf##name() { return Test<Comparison::k##name>(); } \
  Flow JumpUnless##name() { return Unless(JumpIf##name()); }
  // clang-format off
  FW_ARITHMETIC(Add) FW_ARITHMETIC(Subtract) FW_ARITHMETIC(Multiply) FW_ARITHMETIC(Divide)
  FW_ARITHMETIC(Quotient) FW_ARITHMETIC(Remainder) FW_ARITHMETIC(And) FW_ARITHMETIC(Or)
  FW_ARITHMETIC(Xor) FW_ARITHMETIC(ShiftLeft) FW_ARITHMETIC(ShiftRight)
  FW_COMPARISON(Equal) FW_COMPARISON(NotEqual) FW_COMPARISON(Less) FW_COMPARISON(LessEqual)
  FW_COMPARISON(Greater) FW_COMPARISON(GreaterEqual)
#undef FW_ARITHMETIC
#undef FW_COMPARISON

  Flow Negate() {
    // clang-format on
    if constexpr (kIsDyn) {
      return Set(fw::Negate(Get(i.b)));
    } else {
      if constexpr (std::is_integral_v<T>) {
        if (Overflows<T>(Arithmetic::kSubtract, 0, Get(i.b)))
          return RaiseOverflow(cx, i, 0, Get(i.b));
      }
      return Set(static_cast<T>(-Get(i.b)));
    }
  }

  Flow Complement() {
    if constexpr (kIsDyn) {
      return Set(fw::Complement(Get(i.b)));
    } else {
      return Set(~Get(i.b));
    }
  }

  Flow UnaryPlus() { return Set(fw::UnaryPlus(Get(i.b))); }

  // ---- Conversions ----

  Flow ToInt8() { return Set(ConvertNumber<int8_t>(Get(i.b))); }
  Flow ToInt() { return Set(ConvertNumber<int32_t>(Get(i.b))); }
  Flow ToInt64() { return Set(ConvertNumber<int64_t>(Get(i.b))); }
  Flow ToDeci32() { return Set(ConvertNumber<float>(Get(i.b))); }
  Flow ToDeci() { return Set(ConvertNumber<double>(Get(i.b))); }
  Flow ToChar() { return Set(CharOfCodePoint(Get(i.b))); }
  Flow ToDyn() { return Set(fw::ToDyn(K, TagOf(type()), r + i.b)); }

  Flow ToStr() {
    if constexpr (K == Kind::kI32 || K == Kind::kI64) {
      return Set(type()->Is(TypeKind::kChar) ? Str::OfChar(Get(i.b)) : IntegerToStr(Get(i.b)));
    }
    return Set(fw::ToStr(fw::ToDyn(type(), r + i.b)));
  }

  Flow FromDyn() {
    const Dyn value = Get<Dyn>(i.b);
    if constexpr (K == Kind::kI32 || K == Kind::kI64) {
      if (value.IsInteger() && type()->IsInteger() && std::in_range<T>(value.integer()))
        return Set(static_cast<T>(value.integer()));
    }
    return Check((kVariant ? CastDyn : fw::FromDyn)(value, type(), r + i.a));
  }

  Flow FromText() {
    const Str text = Get<Str>(i.b);
    return Check(fw::FromText(text.view(), type(), r + i.a));
  }

  Flow Is() {
    if constexpr (kVariant) {
      if (Result<> fits = RequireType(Get(i.b), type()); !fits.ok()) return Check(std::move(fits));
    }
    return Set(kVariant || IsOfType(Get(i.b), type()));
  }

  Flow CaseOf() { return Set(TypeOfCell(Get<gc::Cell*>(i.b))->length); }
  Flow EncodeKey() { return Set(fw::EncodeKey(type(), base())); }
  Flow DecodeKey() { return Set(fw::DecodeKey(type(), Get<Str>(i.b))); }

  // ---- Strings ----

  Flow Concat() {
    return Set(
        Str::Join({reinterpret_cast<const Str*>(r + i.b), static_cast<size_t>(i.c)}, kVariant));
  }

  Flow Share() {
    Get(i.b).Share();
    return kNext;
  }

  Flow Lend() { return Set(Get(i.b).Lend()); }

  Flow Reclaim() {
    Get(i.b).Reclaim();
    return kNext;
  }

  Flow StrInDyn() {
    const Dyn value = Get<Dyn>(i.b);
    return value.tag == Tag::kStr ? Set(value.str())
                                  : Check(fw::Fail("Cannot index a non-string dynamic value."));
  }

  Flow LoadByte() {
    const std::string_view text = reinterpret_cast<const Str*>(r + i.b)->view();
    if (!IndexIsBelow(text.size())) return RaiseOutOfBounds(cx, "String", Index(), text.size());
    return Set(utf8::CharOfByte(text[Index()]));
  }

  Flow WithByte() {
    const Str text = Get(i.b);
    if (!IndexIsBelow(text.size())) return RaiseOutOfBounds(cx, "String", Index(), text.size());
    if (!utf8::IsOneByte(Get<char32_t>(i.d))) return RaiseNotOneByte(cx, Get<char32_t>(i.d));
    return Set(text.WithByte(Index(), Get<char>(i.d)));
  }

  Flow NextChar() {
    const auto offset = Get<uint32_t>(i.c);
    const std::string_view rest = reinterpret_cast<const Str*>(r + i.b)->view().substr(offset);
    const utf8::Decoded next = utf8::Decode(rest);
    Write(r + i.c, offset + next.size);
    return Set(next.valid ? next.code : utf8::CharOfByte(rest[0]));
  }

  Flow Length() {
    if constexpr (K == Kind::kStr) return Set(static_cast<int32_t>(Get(i.b).size()));
    return Set(static_cast<int32_t>(kVariant ? map()->length : list()->length));
  }

  // ---- Memory ----

  Flow Put(void* place) {
    StoreValue(static_cast<T*>(place), Get(i.a));
    return kNext;
  }

  [[nodiscard]] std::byte* base() const { return Get<std::byte*>(i.b); }
  [[nodiscard]] bool BaseIsNull() const { return !kVariant && base() == nullptr; }

  Flow Load() { return BaseIsNull() ? RaiseNullObject(cx) : Set(Read<T>(base() + i.c)); }
  Flow Store() { return BaseIsNull() ? RaiseNullObject(cx) : Put(base() + i.c); }
  Flow FieldAddress() { return BaseIsNull() ? RaiseNullObject(cx) : Set(base() + i.c); }
  Flow CheckNull() { return BaseIsNull() ? RaiseNullObject(cx) : kNext; }

  Flow OutsideArray() { return RaiseOutOfBounds(cx, "Array", Index(), i.d); }
  Flow LoadElement() {
    return IndexIsBelow(i.d) ? Set(Read<T>(base() + Index() * SizeOf(K))) : OutsideArray();
  }
  Flow StoreElement() {
    return IndexIsBelow(i.d) ? Put(base() + Index() * SizeOf(K)) : OutsideArray();
  }
  Flow ElementAddress() { return IndexIsBelow(i.d) ? Set(base() + Index() * i.e) : OutsideArray(); }

  // Globals are roots, so they need no barrier.
  Flow LoadGlobal() { return Set(Read<T>(i.wide<Global*>()->value)); }
  Flow StoreGlobal() {
    if constexpr (kVariant) i.wide<Global*>()->is_declared = true;
    Write(i.wide<Global*>()->value, Get(i.a));
    return kNext;
  }
  Flow GlobalAddress() { return Set(+i.wide<Global*>()->value); }

  Flow SlotAddress() { return Set(r + i.b); }
  Flow Reload() { return Set(Get(i.a)); }

  Flow New() {
    return Set(reinterpret_cast<std::byte*>(gc::Allocate(i.wide<const gc::Layout*>(), i.b)) + i.c);
  }

  Flow SetDefaults() {
    fw::SetDefaults(base(), type());
    return kNext;
  }

  Flow Overwrite() {
    return Check(StoreAggregate(Get(i.a), types().to, base(), types().from,
                                kVariant ? Padding::kDefault : Padding::kKeep));
  }

  Flow Clone() { return Set(ConvertAggregate(base(), types().from, types().to)); }
  Flow SameContents() { return Set(fw::SameContents(types().to, base(), types().from, Get(i.c))); }

  // ---- Lists and maps ----

  Flow NewList() {
    const auto count = Get<int64_t>(i.b);
    return count >= 0 ? Set(AnyList::New(type(), count))
                      : Check(fw::Fail("A list cannot have {} elements.", count));
  }

  // It needs no barrier: the list is new, and the value is a constant.
  Flow FillList() {
    const std::span<T> elements(reinterpret_cast<T*>(list()->elements.get()), Get<int64_t>(i.c));
    std::ranges::fill(elements, Get(i.a));
    list()->length = std::ssize(elements);
    return kNext;
  }

  [[nodiscard]] std::byte* item(int64_t index) const {
    return list()->elements + index * SizeOf(K);
  }
  Flow OutsideList() { return RaiseOutOfBounds(cx, "List", Index(), list()->length); }
  Flow LoadItem() {
    return IndexIsBelow(list()->length) ? Set(Read<T>(item(Index()))) : OutsideList();
  }
  Flow StoreItem() { return IndexIsBelow(list()->length) ? Put(item(Index())) : OutsideList(); }

  Flow Push() {
    list()->Push(Get(i.a));
    return kNext;
  }

  Flow Pop() {
    if (list()->length == 0) return Check(fw::Fail("Cannot pop from an empty list."));
    const T last = Read<T>(item(--list()->length));
    if constexpr (IsTraced(K)) list()->Set(list()->length, T());
    return Set(last);
  }

  Flow NewMap() { return Set(AnyMap::New(type())); }
  [[nodiscard]] Slot* Find() const { return map()->template Find<kKeyKind>(r[i.c]); }

  Flow MapGet() {
    const Slot* value = Find();
    return value != nullptr ? Set(Read<T>(value)) : RaiseMissingKey(cx, map(), r[i.c]);
  }

  Flow MapGetOr() {
    const Slot* value = Find();
    return Set(Read<T>(value != nullptr ? value : r + i.d));
  }

  Flow MapSet() { return Put(map()->template Insert<kKeyKind>(r[i.c])); }
  Flow MapHas() { return Set(Find() != nullptr); }
  Flow MapRemove() { return Set(map()->template Remove<kKeyKind>(r[i.c])); }

  Flow MapNext() {
    AnyMap::Cursor cursor{Get<uint64_t>(i.c), Get<uint64_t>(i.c + 1)};
    AnyMap::Entry* entry = map()->Next(cursor);
    Write(r + i.c, cursor);
    return Set(entry);
  }

  Flow Print() { return Check(PrintValue(cx, type(), r + i.b)); }
  Flow Interpolate() { return Set(Interpolated(type(), r + i.b)); }

  // ---- Control ----

  Flow Jump() { return kJump; }

  // The test is made in a wider type, so a loop ends even at the largest value.
  Flow Step() {
    using Wider = std::conditional_t<K == Kind::kI32, int64_t, __int128_t>;
    const Wider next = Wider{Get(i.b)} + i.d;
    const T bound = Get(i.c);
    Write(r + i.b, static_cast<T>(next));
    return (i.d > 0 ? next <= bound : next >= bound) ? kJump : kNext;
  }

  Flow CallForeign() { return Check(vm::CallForeign(*i.wide<Function*>(), r + i.b, r + i.a)); }
  Flow Spawn() { return Check(SpawnTask({r + i.b, r + i.c + 1})); }
  Flow Defer() { return Check(vm::Defer(Get<Closure*>(i.b))); }
  Flow RunDeferred() { return Check(vm::RunDeferred(i.b)); }
  Flow Fail() { return Check(FaultOf(static_cast<Fault::Cause>(i.a))); }
  Flow Poll() { return sched::is_poll_due != 0 ? Interrupt(cx, r, i) : kNext; }
  Flow Probe() { return Check(NotifyWatcher(r, i)); }

 private:
  void NoteSign(Dyn dividend) { NoteSign(dividend.integer()); }
  void NoteSign(int64_t dividend) {
    if (dividend < 0) i.NoteSeen(Seen::kNegativeDividend, 0);
  }
  static uint8_t SeenIn(Dyn value) {
    if (value.tag <= Tag::kBool) return Seen::kInteger;
    return value.tag == Tag::kDeci     ? Seen::kDeci
           : value.tag == Tag::kDeci32 ? Seen::kDeci32
                                       : Seen::kOther;
  }

  static bool AreIntegers(Dyn a, Dyn b) {
    return (static_cast<Slot>(a.tag) | static_cast<Slot>(b.tag)) <= static_cast<Slot>(Tag::kBool);
  }
  static bool AreNumbers(Dyn a, Dyn b) { return a.tag <= Tag::kDeci32 && b.tag <= Tag::kDeci32; }
  static double AsDecimal(Dyn value) {
    return value.tag >= Tag::kDeci ? value.decimal() : static_cast<double>(value.integer());
  }
};

}  // namespace fw::vm
