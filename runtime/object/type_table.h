// Makes and owns a program's types. It outlives the heap, whose cells point to them.

#pragma once

#include <map>
#include <span>
#include <string_view>
#include <unordered_map>

#include "runtime/base/arena.h"
#include "runtime/object/type.h"

namespace fw {

class TypeTable {
 public:
  const Type* ArrayOf(const Type* element, uint32_t length);
  const Type* ListOf(const Type* element);
  const Type* MapOf(const Type* key, const Type* value);
  // An optional type is its own.
  const Type* OptionalOf(const Type* element);
  const Type* FunctionOf(std::span<const Parameter> parameters,
                         std::span<const Type* const> results);

  // A record with no name. Its fields' own records have been laid out.
  const Type* RecordOf(std::span<Field> fields);

  // A record, a class, a variant or a case, with no fields until SetFields.
  Type* Declare(TypeKind kind, std::string_view name);
  void SetFields(Type* type, std::span<const Field> fields);
  void SetCases(Type* variant, std::span<Type* const> cases);
  // Gives the fields their offsets. The parent, and records inside array fields, come first.
  void LayOut(Type* type);

  // `{pieces: str[], values: dyn[]}`, the type of a `$"..."` that is not joined.
  const Type* Template();
  [[nodiscard]] bool IsTemplate(const Type* type) const { return type == template_; }

  // Lets natives find a standard module's class by its qualified name.
  void Publish(const Type* type) { published_[type->name] = type; }
  [[nodiscard]] const Type* Published(std::string_view name) const { return published_.at(name); }

 private:
  const Type* Intern(Type type);

  Arena arena_;
  Type* template_ = nullptr;
  std::unordered_map<std::string, const Type*> interned_;  // By the bytes of their parts.
  std::map<std::string_view, const Type*> published_;
};

}  // namespace fw
