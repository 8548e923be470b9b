#include "cmd/flowwing/debug/values.h"

#include <algorithm>
#include <boost/json/serialize.hpp>

#include "runtime/codegen/probes.h"
#include "runtime/object/keys.h"
#include "runtime/object/list.h"
#include "runtime/object/map.h"
#include "runtime/object/print.h"

namespace fw::cmd::debug {
namespace {

// Of a value on its own line, then of one within that, and so on.
struct Room {
  size_t bytes;
  size_t parts;
};
constexpr Room kRooms[] = {{10'000, 10}, {60, 4}, {20, 0}};

std::byte* AddressOf(const Value& value) { return std::bit_cast<std::byte*>(value.bits[0]); }
const Function& FunctionOf(const Value& value) { return *Read<Closure*>(value.bits)->function; }
bool IsReference(const Value& exact) {
  return KindOf(exact.type) == Kind::kRef && !exact.type->Is(TypeKind::kNull);
}

// Of an array, or of a record in an array, the value is the place itself.
Value Inside(const Type* type, const std::byte* place, bool is_inline) {
  return Value::At(type, is_inline ? static_cast<const void*>(&place) : place);
}

void AddFields(const Type* type, const std::byte* address, std::vector<Part>& parts) {
  const bool is_case = type->Is(TypeKind::kVariant);
  if (type->parent != nullptr && !is_case) AddFields(type->parent, address, parts);
  std::vector<Field> fields(type->fields.begin(), type->fields.end());
  std::ranges::stable_sort(fields, {}, &Field::position);
  for (const Field& field : fields) {
    const std::string name(field.name);
    parts.push_back({name, is_case ? "" : "." + name,
                     Inside(field.type, address + field.offset, field.type->Is(TypeKind::kArray))});
  }
}

// Deferred code is never a value, so no address here is of a slot.
void AddCaptures(const Value& closure, std::vector<Part>& parts) {
  const std::vector<bytecode::Instruction>& code = FunctionOf(closure).code;
  const auto entry = std::ranges::find(code, bytecode::Op::kProbe, &bytecode::Instruction::op);
  const codegen::Site* site = entry != code.end() ? codegen::SiteOf(*entry) : nullptr;
  if (site == nullptr) return;
  for (const codegen::Local* local = site->last_local; local != nullptr; local = local->previous) {
    if (local->closure_offset == 0) continue;
    const std::byte* place = AddressOf(closure) + local->closure_offset;
    if (local->is_indirect) place = Read<std::byte*>(place);
    parts.push_back(
        {std::string(local->variable->name), "", Value::At(local->variable->type, place)});
  }
  std::ranges::reverse(parts);
}

std::vector<Part> NamedParts(const Value& exact) {
  std::vector<Part> parts;
  if (exact.type->Is(TypeKind::kFunction)) {
    AddCaptures(exact, parts);
  } else if (IsReference(exact)) {
    AddFields(exact.type, AddressOf(exact), parts);
  }
  return parts;
}

Part ElementOf(const Value& exact, size_t index) {
  const Type* type = exact.type->element;
  const std::string name = fmt::format("[{}]", index);
  if (exact.type->Is(TypeKind::kArray))
    return {name, name,
            Inside(type, AddressOf(exact) + index * ElementSize(type), IsInlineElement(type))};
  const std::byte* elements = Read<AnyList*>(exact.bits)->elements;
  return {name, name, Value::At(type, elements + index * SizeOf(KindOf(type)))};
}

Part EntryOf(const Type* map, AnyMap::Entry& entry) {
  const bool is_encoded = IsEncodedKey(map->key);
  const Slot key = is_encoded
                       ? std::bit_cast<Slot>(DecodeKey(map->key, std::bit_cast<Str>(entry.key)))
                       : entry.key;
  const std::string name = Summary(Value::At(map->key, &key));
  return {name, is_encoded ? "" : "[" + name + "]", Value::At(map->element, entry.value())};
}

std::string Quoted(std::string_view text, size_t room) {
  if (text.size() <= room) return boost::json::serialize(text);
  while (room > 0 && utf8::IsContinuation(text[room])) --room;
  return boost::json::serialize(text.substr(0, room)) + "…";
}

std::string Summary(const Value& value, std::span<const Room> rooms);

std::string ListOfParts(const Value& exact, std::span<const Room> rooms) {
  const bool shows_names =
      !exact.type->Is(TypeKind::kVariant) && (!IsIndexed(exact) || exact.type->Is(TypeKind::kMap));
  const std::vector<Part> parts = PartsOf(exact, 0, rooms[0].parts);
  std::string text;
  for (const Part& part : parts) {
    text.append(text.empty() ? "" : ", ").append(shows_names ? part.name + ": " : "");
    text += Summary(part.value, rooms.subspan(1));
  }
  return parts.size() == CountParts(exact) ? text : text + (text.empty() ? "…" : ", …");
}

std::string Summary(const Value& value, std::span<const Room> rooms) {
  const Value exact = value.Exact();
  const Type* type = exact.type;
  if (type->Is(TypeKind::kStr)) {
    const auto text = Read<Str>(exact.bits);
    return Quoted(text.view(), rooms[0].bytes);
  }
  if (!IsReference(exact)) {
    std::string text = type->Is(TypeKind::kNull) ? "null" : "";
    if (text.empty()) AppendQuoted(text, type, exact.bits);
    return text;
  }
  if (type->Is(TypeKind::kFunction)) {
    const std::string_view name = FunctionOf(exact).name;
    return name.empty() || name.starts_with('<') ? "<closure>" : fmt::format("<fun {}>", name);
  }
  const std::string parts = ListOfParts(exact, rooms);
  if (IsIndexed(exact))
    return fmt::format("[{}]", parts.empty() && type->Is(TypeKind::kMap) ? ":" : parts);
  if (type->Is(TypeKind::kRecord)) return fmt::format("{{{}}}", parts);
  if (type->Is(TypeKind::kClass)) return fmt::format("{} {{{}}}", type->name, parts);
  return parts.empty() ? std::string(type->name) : fmt::format("{}({})", type->name, parts);
}

}  // namespace

Value Value::At(const Type* type, const void* place) {
  Value value{type};
  if (KindOf(type) == Kind::kI8) {
    Write(value.bits, Read<int8_t>(place));
  } else {
    std::memcpy(value.bits, place, SizeOf(KindOf(type)));
  }
  return value;
}

Value Value::Exact() const {
  if (KindOf(type) == Kind::kDyn) {
    const auto held = Read<Dyn>(bits);
    const auto single = static_cast<float>(held.decimal());  // A dyn holds it as a double.
    return At(TypeOfDyn(held), held.tag == Tag::kDeci32 ? static_cast<const void*>(&single)
                                                        : static_cast<const void*>(&held.bits));
  }
  if (KindOf(type) != Kind::kRef) return *this;
  if (bits[0] == 0) return {&kNullType};
  const Type* declared = WithoutOptional(type);
  const bool has_header = declared->Is(TypeKind::kClass) || declared->Is(TypeKind::kVariant);
  return At(has_header ? TypeOfCell(Read<gc::Cell*>(bits)) : declared, bits);
}

std::string Summary(const Value& value) { return Summary(value, kRooms); }

bool IsIndexed(const Value& value) {
  const Type* type = value.Exact().type;
  return type->IsCollection() || type->Is(TypeKind::kArray);
}

size_t CountParts(const Value& value) {
  const Value exact = value.Exact();
  if (exact.type->Is(TypeKind::kArray)) return exact.type->length;
  if (exact.type->Is(TypeKind::kList)) return Read<AnyList*>(exact.bits)->length;
  if (exact.type->Is(TypeKind::kMap)) return Read<AnyMap*>(exact.bits)->length;
  return NamedParts(exact).size();
}

std::vector<Part> PartsOf(const Value& value, size_t first, size_t count) {
  const Value exact = value.Exact();
  const size_t total = CountParts(exact);
  first = std::min(first, total);
  const size_t end = first + std::min(count, total - first);
  std::vector<Part> parts;
  if (exact.type->Is(TypeKind::kMap)) {
    AnyMap::Cursor cursor;
    for (size_t index = 0; index < end; ++index) {
      AnyMap::Entry* entry = Read<AnyMap*>(exact.bits)->Next(cursor);
      if (index >= first) parts.push_back(EntryOf(exact.type, *entry));
    }
  } else if (IsIndexed(exact)) {
    for (size_t index = first; index < end; ++index) parts.push_back(ElementOf(exact, index));
  } else {
    const std::vector<Part> all = NamedParts(exact);
    std::ranges::copy(std::span(all).subspan(first, end - first), std::back_inserter(parts));
  }
  return parts;
}

}  // namespace fw::cmd::debug
