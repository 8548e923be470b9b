#include "runtime/object/native.h"

#include <cstdlib>
#include <stdexcept>

namespace fw {

void RefuseInstance(const gc::Cell* instance, std::string_view class_name, std::string_view maker) {
  if (instance == nullptr)
    throw std::invalid_argument(fmt::format("Expected a {}, but got null.", class_name));
  if (Context::Current().is_worker) {
    throw std::invalid_argument(fmt::format(
        "A {} cannot be used from outside a parallel function.\nOpen one inside it, with {}.",
        TypeOfCell(instance)->name, maker.empty() ? "the same call" : maker));
  }
  throw std::invalid_argument(fmt::format(
      "This {} was never set up.\nGet one from {}{}.", TypeOfCell(instance)->name, maker,
      maker.starts_with("new ") ? ", and call super(...) in the init of a subclass" : ""));
}

Native& Module::Add(Native native, std::string_view name,
                    std::span<const std::string_view> parameters,
                    std::span<const std::string> types, std::string_view results) {
  if (types.size() > parameters.size()) native.owner = types[0];
  types = types.last(parameters.size());
  std::string& text = native.declaration;
  text.append(native.owner.empty() ? "fun " : "").append(name).append("(");
  for (size_t i = 0; i < parameters.size(); ++i) {
    const size_t name_end = std::min(parameters[i].find(' '), parameters[i].size());
    text.append(i == 0 ? "" : ", ").append(parameters[i].substr(0, name_end));
    text.append(": ").append(types[i]).append(parameters[i].substr(name_end));
  }
  text.append(") -> ").append(results).append(" decl");
  return natives_.emplace_back(std::move(native));
}

// FlowWing aligns fields as C++ does, so the layouts agree if the fields fill the struct in order.
void Module::AddClass(NativeClass added, size_t offset, size_t size,
                      std::span<const NativeField> fields) {
  const auto expect_next_at = [&](size_t next, size_t alignment) {
    if ((offset + alignment - 1) / alignment * alignment == next) return;
    fmt::print(stderr, "The fields of {} are incomplete or out of order.\n", added.name);
    std::abort();
  };
  for (const NativeField& field : fields) {
    expect_next_at(field.offset, std::min(field.size, sizeof(Slot)));
    offset = field.offset + field.size;
    if (field.type.starts_with("int64[") && field.type != "int64[]")
      added.state.bytes = size - sizeof(gc::Cell);
    if (field.name.starts_with("_cached")) added.state.cache_offset = field.offset;
    added.fields.append("\n  var ").append(field.name).append(": ").append(field.type);
  }
  expect_next_at(size, sizeof(Slot));
  classes_.push_back(std::move(added));
}

std::string Module::Complete(std::string_view source) const {
  std::string text(source);
  for (const auto& [name, parent, fields, state] : classes_) {
    const std::string start = std::string("\nclass ").append(name.substr(name.rfind(':') + 1));
    std::string members = parent.empty() ? " {" : fmt::format(" extends {} {{", parent);
    members += fields;
    for (const Native& native : natives_) {
      if (native.owner == name) members.append("\n  ").append(native.declaration);
    }
    if (const size_t at = text.find(start + " {"); at != std::string::npos) {
      text.replace(at + start.size(), 2, members);
    } else {
      text.append(start).append(members).append("\n}\n");
    }
  }
  for (const Native& native : natives_) {
    if (native.owner.empty()) text.append(native.declaration).append("\n");
  }
  return text;
}

const NativeState* Module::StateOf(std::string_view class_name) const {
  const auto found = std::ranges::find(classes_, class_name, &NativeClass::name);
  const bool has_state =
      found != classes_.end() && found->state.bytes + found->state.cache_offset > 0;
  return has_state ? &found->state : nullptr;
}

const Native* Module::Find(std::string_view owner, std::string_view declaration) const {
  for (const Native& native : natives_) {
    if (native.declaration == declaration && native.owner == owner) return &native;
  }
  return nullptr;
}

}  // namespace fw
