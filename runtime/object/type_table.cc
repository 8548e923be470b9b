#include "runtime/object/type_table.h"

#include <algorithm>
#include <vector>

namespace fw {
namespace {

constexpr size_t AlignUp(size_t size, size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

// Joins `run` to the last one if it continues it, so that most layouts have a single run.
void AddRun(std::vector<gc::Run>& runs, const gc::Run& run) {
  if (!runs.empty()) {
    gc::Run& last = runs.back();
    if (last.tagged == run.tagged && last.stride == run.stride &&
        last.offset + last.count * last.stride == run.offset) {
      last.count += run.count;
      return;
    }
  }
  runs.push_back(run);
}

// Adds the references of `count` elements laid out as `layout`, with as few runs as it can.
void AddRuns(std::vector<gc::Run>& runs, const gc::Layout& layout, size_t offset, size_t count) {
  const size_t size = layout.element_size;
  for (const gc::Run& run : layout.runs) {
    const size_t first = offset + run.offset;
    if (count <= run.count) {
      for (size_t i = 0; i < count; ++i) {
        AddRun(runs, {first + i * size, run.count, run.stride, run.tagged});
      }
    } else {
      for (size_t i = 0; i < run.count; ++i) {
        AddRun(runs, {first + i * run.stride, count, size, run.tagged});
      }
    }
  }
}

void AddFieldRuns(std::vector<gc::Run>& runs, const Type* type, size_t offset) {
  if (!type->Is(TypeKind::kArray)) return AddRuns(runs, *LayoutOf(KindOf(type)), offset, 1);
  if (FieldSize(type) > kMaxValueBytes) return;  // The checker refuses it.
  AddRuns(runs, *LayoutOfContents(type), offset,
          FieldSize(type) / ElementSize(InnermostElement(type)));
}

}  // namespace

const Type* TypeTable::Intern(Type type) {
  std::string key;
  const auto add = [&](const auto&... parts) {
    (key.append(reinterpret_cast<const char*>(&parts), sizeof parts), ...);
  };
  add(type.kind, type.element, type.key, type.length, type.parameters.size());
  for (const Parameter& parameter : type.parameters) add(parameter.type, parameter.is_inout);
  for (const Type* result : type.results) add(result);
  for (const Field& field : type.fields) {
    add(field.type, field.name.size());
    key += field.name;
  }
  const Type*& interned = interned_[std::move(key)];
  if (interned != nullptr) return interned;
  type.parameters = arena_.Copy(type.parameters);
  type.results = arena_.Copy(type.results);
  auto* made = arena_.New<Type>(type);
  if (made->Is(TypeKind::kRecord)) {
    SetFields(made, type.fields);
    LayOut(made);
  }
  return interned = made;
}

const Type* TypeTable::RecordOf(std::span<Field> fields) {
  return Intern({.kind = TypeKind::kRecord, .fields = fields});
}

const Type* TypeTable::ArrayOf(const Type* element, uint32_t length) {
  return Intern({.kind = TypeKind::kArray, .length = length, .element = element});
}

// A list starts with the address of its elements, and a map with those of its entries and index.
const Type* TypeTable::ListOf(const Type* element) {
  static constexpr gc::Run kRuns[] = {{.count = 1}};
  return Intern(
      {.layout = {.element_size = 24, .runs = kRuns}, .kind = TypeKind::kList, .element = element});
}

const Type* TypeTable::MapOf(const Type* key, const Type* value) {
  static constexpr gc::Run kRuns[] = {{.count = 2}};
  return Intern({.layout = {.element_size = 40, .runs = kRuns, .role = kTypedCell},
                 .kind = TypeKind::kMap,
                 .element = value,
                 .key = key});
}

const Type* TypeTable::OptionalOf(const Type* element) {
  return Intern({.kind = TypeKind::kOptional, .element = WithoutOptional(element)});
}

const Type* TypeTable::FunctionOf(std::span<const Parameter> parameters,
                                  std::span<const Type* const> results) {
  return Intern({.kind = TypeKind::kFunction, .parameters = parameters, .results = results});
}

const Type* TypeTable::Template() {
  if (template_ != nullptr) return template_;
  template_ = Declare(TypeKind::kRecord, "Template");
  SetFields(template_, {{{"pieces", ListOf(&kStrType)}, {"values", ListOf(&kDynType)}}});
  LayOut(template_);
  return template_;
}

Type* TypeTable::Declare(TypeKind kind, std::string_view name) {
  return arena_.New<Type>(Type{.kind = kind, .name = arena_.CopyText(name)});
}

void TypeTable::SetFields(Type* type, std::span<const Field> fields) {
  type->fields = arena_.Copy(fields);
  for (int32_t position = 0; Field & field : type->fields) field.position = position++;
  if (type->Is(TypeKind::kRecord)) std::ranges::sort(type->fields, {}, &Field::name);
}

void TypeTable::SetCases(Type* variant, std::span<Type* const> cases) {
  variant->cases = arena_.Copy(cases);
  for (uint32_t position = 0; Type * each : cases) {
    each->parent = variant;
    each->length = position++;
    if (each->fields.empty()) each->constant = arena_.New<gc::Cell>(&each->layout);
  }
}

void TypeTable::LayOut(Type* type) {
  const size_t header = type->Is(TypeKind::kRecord) ? 0 : sizeof(gc::Cell);
  std::vector<gc::Run> runs;
  size_t size = 0;
  if (type->Is(TypeKind::kClass) && type->parent != nullptr) {
    runs.assign(type->parent->layout.runs.begin(), type->parent->layout.runs.end());
    size = type->parent->layout.element_size;
    if (type->parent->native_state != nullptr) type->native_state = type->parent->native_state;
  }
  for (Field& field : type->fields) {
    size = AlignUp(size, std::min(sizeof(Slot), SizeOf(KindOf(field.type))));
    field.offset = header + size;
    AddFieldRuns(runs, field.type, size);
    size += FieldSize(field.type);
    type->needs_defaults |= FieldNeedsDefault(field.type) || field.initial() != nullptr;
  }
  type->layout = {.element_size = AlignUp(std::max<size_t>(size, 1), sizeof(Slot)),
                  .runs = arena_.Copy(runs),
                  .role = type->Is(TypeKind::kClass) ? kTypedCell : kPlainCell};
}

}  // namespace fw
