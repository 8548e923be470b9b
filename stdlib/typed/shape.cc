#include "stdlib/typed/shape.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <set>

#include "runtime/object/context.h"

namespace fw::stdlib::typed {
namespace {

using enum TypeKind;

bool IsPlain(char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; }

// Works from a list, as types may be cyclic and chains of them long.
class ShapeTable {
 public:
  const Shape& Of(const Type* type) {
    const Shape* shape = Start(type, false);
    while (!unfinished_.empty()) {
      // It stays listed until it is done, in case memory runs out.
      const size_t last = unfinished_.size() - 1;
      Finish(*unfinished_[last]);
      unfinished_.erase(unfinished_.begin() + static_cast<ptrdiff_t>(last));
    }
    return *shape;
  }

  const Shape ignored{.kind = kNothing};

 private:
  const Shape* Start(const Type* type, bool is_inline) {
    const std::pair key(type, is_inline);
    if (const auto known = shapes_.find(key); known != shapes_.end()) return &known->second;
    unfinished_.reserve(unfinished_.size() + 1);
    Shape& shape = shapes_[key];
    shape = {.kind = WithoutOptional(type)->kind,
             .is_optional = type->Is(kOptional),
             .is_boxed = KindOf(type) == Kind::kDyn,
             .is_inline = is_inline,
             .size = is_inline ? ElementSize(type) : SizeOf(KindOf(type)),
             .type = WithoutOptional(type)};
    return unfinished_.emplace_back(&shape);
  }

  void Finish(Shape& shape) {
    const Type* type = shape.type;
    if (type->element != nullptr)
      shape.element = Start(type->element, type->Is(kArray) && IsInlineElement(type->element));
    if (type->key != nullptr) shape.key = Start(type->key, false);
    if (type->Is(kDyn)) {
      TypeTable& types = Context::Current().types;
      shape.as_list = Start(types.ListOf(&kDynType), false);
      shape.as_map = Start(types.MapOf(&kStrType, &kDynType), false);
    }
    if (!type->Is(kRecord) && !type->Is(kVariant)) return;
    shape.name = type->name;
    shape.loose_name = LooseName(type->name);
    shape.cases.clear();
    for (const Type* each : type->cases) shape.cases.push_back(Start(each, false));
    shape.members.resize(type->fields.size());
    for (const Field& field : type->fields) {
      const std::string_view name = OuterName(field);
      Member& member = shape.members[field.position];
      member = {.name = name,
                .shape = Start(field.type, field.type->Is(kArray)),
                .offset = field.offset,
                .field = &field,
                .loose_name = LooseName(name)};
      if (name.size() <= member.plain_name.size() && std::ranges::all_of(name, IsPlain))
        std::ranges::copy(name, member.plain_name.begin());
    }
  }

  std::map<std::pair<const Type*, bool>, Shape> shapes_;
  std::vector<Shape*> unfinished_;
};

ShapeTable& Table() {
  static constinit ShapeTable* table = nullptr;
  static constinit const Type* is_current = nullptr;  // The Context clears it when it ends.
  if (is_current == nullptr) [[unlikely]] {
    Context::Current().type_caches.push_back(&is_current);
    delete std::exchange(table, new ShapeTable());
    is_current = &kDynType;
  }
  return *table;
}

std::string Folded(std::string_view name) {
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &folded,
      static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE | UTF8PROC_COMPAT));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(folded, std::free);
  return size < 0 ? std::string(name) : std::string(folded, folded + size);
}

bool RepeatsOuterName(const Type* type) {
  std::set<std::string_view> names;
  return std::ranges::any_of(
      type->fields, [&](const Field& field) { return !names.insert(OuterName(field)).second; });
}

}  // namespace

const Member* Shape::FindMember(std::string_view wanted) const {
  const auto found =
      std::ranges::find_if(members, [&](const Member& each) { return each.IsNamed(wanted); });
  return found != members.end() ? &*found : nullptr;
}

const Shape* Shape::FindCase(std::string_view wanted) const {
  const auto found = std::ranges::find(cases, wanted, &Shape::name);
  if (found != cases.end()) return *found;
  const std::string loose = LooseName(wanted);
  if (std::ranges::count(cases, loose, &Shape::loose_name) != 1) return nullptr;
  return *std::ranges::find(cases, loose, &Shape::loose_name);
}

const Shape& ShapeOf(const Type* type) { return Table().Of(type); }

const Shape& IgnoredShape() { return Table().ignored; }

std::string_view OuterName(const Field& field) {
  const bool is_renamed = field.declared != nullptr && !field.declared->outer_name.empty();
  return is_renamed ? field.declared->outer_name : field.name;
}

std::string LooseName(std::string_view name) {
  std::string loose = std::ranges::all_of(name, IsPlain) ? std::string(name) : Folded(name);
  std::erase_if(loose, [](char c) { return c == ' ' || c == '\t' || c == '_' || c == '-'; });
  for (char& c : loose) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return loose;
}

bool IsSingleValue(const Type* type) {
  type = WithoutOptional(type);
  const auto is_bare = [](const Type* each) { return each->fields.empty(); };
  return type->IsPrimitive() || type->Is(kDyn) || type->Is(kError) ||
         (type->Is(kVariant) && std::ranges::all_of(type->cases, is_bare));
}

std::string WhyNotDocument(const Type* type, std::string_view /*specifier*/) {
  const auto because = [&](std::string_view why) { return fmt::format("{} {}", Spell(type), why); };
  if (AnyPart(type, [](const Type* part) { return part->Is(kFunction); }))
    return because("is not data: it is or holds a function");
  if (AnyPart(type, [](const Type* part) { return part->Is(kClass); }))
    return because("is not data: it is or holds an instance of a class; use a record");
  if (AnyPart(type, [](const Type* part) { return part->Is(kMap) && !IsSingleValue(part->key); }))
    return because("is or holds a map whose keys cannot be written as names");
  if (AnyPart(type, RepeatsOuterName)) return because("has two fields with one outer name");
  return "";
}

std::string WhyNotRow(const Type* type, std::string_view specifier) {
  if (IsSingleValue(type)) return "";
  if (!type->Is(kRecord)) return fmt::format("a row is a record, which {} is not", Spell(type));
  for (const Field& field : type->fields) {
    if (IsSingleValue(field.type)) continue;
    return fmt::format("a column cannot hold the field '{}' of {}, which is a {}", field.name,
                       Spell(type), Spell(field.type));
  }
  return WhyNotDocument(type, specifier);
}

}  // namespace fw::stdlib::typed
