#include "stdlib/json/encoder.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>

#include "runtime/object/map.h"
#include "stdlib/json/node.h"
#include "stdlib/json/text_buffer.h"
#include "stdlib/typed/scalars.h"

namespace fw::stdlib {
namespace {

using typed::Member, typed::Shape;
using enum TypeKind;

class Encoder : public JsonTextBuffer {
 public:
  // There is room for any short value at `out`.
  [[gnu::always_inline]] char* Value(char* out, const Shape& shape, const std::byte* place,
                                     int depth) {
    if (shape.is_boxed) return Boxed(out, Read<Dyn>(place), depth);
    switch (shape.kind) {
      case kStr: return String(out, *reinterpret_cast<const Str*>(place));
      case kInt8: return Integer(out, int32_t{Read<int8_t>(place)});
      case kInt: return Integer(out, Read<int32_t>(place));
      case kInt64: return Integer(out, Read<int64_t>(place));
      case kDeci32: return Decimal(out, Read<float>(place));
      case kDeci: return Decimal(out, Read<double>(place));
      case kBool: return Bool(out, Read<bool>(place));
      case kChar: return Boxed(out, ToDyn(&kCharType, place), depth);
      default:
        return Reference(out, shape, shape.is_inline ? place : Read<std::byte*>(place), depth + 1);
    }
  }

 private:
  static constexpr int64_t kLongList = 4096;

  static char* Integer(char* out, auto value) {
    return fmt::format_to(out, FMT_COMPILE("{}"), value);
  }
  static char* Bool(char* out, bool value) { return value ? Put(out, "true") : Put(out, "false"); }

  // Each part is written with a comma after it, and the last comma becomes the closing bracket.
  static char* Close(char* out, char bracket) {
    out -= out[-1] == ',' ? 1 : 0;
    *out = bracket;
    return out + 1;
  }

  [[gnu::noinline]] char* Boxed(char* out, Dyn value, int depth) {
    if (value.IsInteger()) return Integer(out, value.integer());
    switch (value.tag) {
      case Tag::kNull: return Put(out, "null");
      case Tag::kBool: return Bool(out, value.IsTrue());
      case Tag::kDeci: return Decimal(out, value.decimal());
      case Tag::kDeci32: return Decimal(out, static_cast<float>(value.decimal()));
      case Tag::kStr: return String(out, value.str());
      case Tag::kChar: return String(out, Str::OfChar(value.bits));
      default: break;
    }
    const Type* type = TypeOfDyn(value);
    const Shape& shape = typed::ShapeOf(type->Is(kVariant) ? type->parent : type);
    return Reference(out, shape, std::bit_cast<std::byte*>(value.bits), depth + 1);
  }

  [[gnu::noinline]] char* Reference(char* out, const Shape& shape, const std::byte* address,
                                    int depth) {
    if (address == nullptr) return Put(out, "null");
    if (shape.Is(kVariant)) return Case(out, shape, address, depth);
    if (depth > kMaxJsonDepth) return TooDeep(out);
    switch (shape.kind) {
      case kRecord: return Members(out, shape, address, depth);
      case kArray: return Elements(out, *shape.element, address, shape.type->length, depth);
      case kList: {
        const auto* list = reinterpret_cast<const AnyList*>(address);
        if (list->length >= kLongList && !is_in_long_list_)
          return LongList(out, *shape.element, *list, depth);
        return Elements(out, *shape.element, list->elements, list->length, depth);
      }
      case kMap:
        if (!typed::IsSingleValue(shape.type->key)) return NotData(out, shape);
        return Entries(out, shape, std::bit_cast<AnyMap*>(address), depth);
      default: return NotData(out, shape);
    }
  }

  [[gnu::always_inline]] char* Name(char* out, const Member& member) {
    if (member.plain_name[0] == '\0') return Put(Room(Quote(out, member.name), 0), ":");
    out = Put(Room(out, sizeof member.plain_name), "\"");
    std::memcpy(out, member.plain_name.data(), sizeof member.plain_name);
    return Put(out + member.name.size(), "\":");
  }

  char* Members(char* out, const Shape& shape, const std::byte* contents, int depth) {
    *out++ = '{';
    for (const Member& member : shape.members) {
      out = Put(Value(Name(out, member), *member.shape, contents + member.offset, depth), ",");
      if (has_failed()) return AddToPath(member.name), start();
    }
    return Close(Room(out, 0), '}');
  }

  char* Elements(char* out, const Shape& element, const std::byte* first, size_t count, int depth) {
    *out++ = '[';
    for (size_t i = 0; i < count; ++i) {
      out = Put(Value(Room(out, 0), element, first + i * element.size, depth), ",");
      if (has_failed()) return AddToPath(i), start();
    }
    return Close(Room(out, 0), ']');
  }

  // Fresh memory costs more than the encoding, so a few elements are tried to learn how much of it
  // is needed. Their median is not misled by one that is huge.
  [[gnu::noinline]] char* LongList(char* out, const Shape& element, const AnyList& list,
                                   int depth) {
    is_in_long_list_ = true;
    const size_t used = out - start();
    std::array<size_t, 31> sizes{};
    for (size_t i = 0; i < sizes.size(); ++i) {
      const size_t index = list.length / sizes.size() * i + i;
      const char* end =
          Value(Room(start() + used, 0), element, list.elements + index * element.size, depth);
      if (has_failed()) return AddToPath(index), start();
      sizes[i] = end - start() - used + 1;
    }
    std::ranges::sort(sizes);
    const size_t likely = sizes[sizes.size() / 2] * list.length;
    out = Elements(Expect(start() + used, likely + likely / 8), element, list.elements, list.length,
                   depth);
    is_in_long_list_ = false;
    return out;
  }

  [[gnu::noinline]] char* Entries(char* out, const Shape& shape, AnyMap* map, int depth) {
    *out++ = '{';
    AnyMap::Cursor cursor;
    while (AnyMap::Entry* entry = map->Next(cursor)) {
      const Str key = typed::TextOfKey(shape, entry->key);
      out = Room(Put(String(Room(out, 0), key), ":"), 0);
      const auto* place = reinterpret_cast<const std::byte*>(entry->value());
      if (!has_failed()) out = Put(Value(out, *shape.element, place, depth), ",");
      if (has_failed()) return AddToPath(key.view()), start();
    }
    return Close(Room(out, 0), '}');
  }

  char* Case(char* out, const Shape& variant, const std::byte* cell, int depth) {
    const Shape& chosen = *variant.cases[TypeOfCell(std::bit_cast<gc::Cell*>(cell))->length];
    if (chosen.members.empty()) return Quote(out, chosen.name);
    if (depth + 1 > kMaxJsonDepth) return TooDeep(out);
    out = Members(Put(Quote(Put(out, "{"), chosen.name), ":"), chosen, cell, depth + 1);
    if (has_failed()) AddToPath(chosen.name);
    return Put(out, "}");
  }

  [[gnu::cold]] char* TooDeep(char* out) {
    RefuseWhole(Fail("Cannot encode a value that is nested over {} deep, or that holds itself.",
                     kMaxJsonDepth));
    return out;
  }

  // The checker refuses these, unless a dyn hides them.
  [[gnu::cold]] char* NotData(char* out, const Shape& shape) {
    RefuseValue(Fail("JSON cannot hold a value of type {}.", Spell(shape.type)));
    return out;
  }

  bool is_in_long_list_ = false;
};

}  // namespace

Result<Str> EncodeJson(AnyList* holder) {
  Encoder encoder;
  const Shape& shape = typed::ShapeOf(holder->element_type());
  return encoder.Finish(encoder.Value(encoder.start(), shape, holder->elements, 0));
}

}  // namespace fw::stdlib
