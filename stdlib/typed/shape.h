// A type as the outside sees it: fields in their declared order and by their outer names, with all
// that a format asks about each value worked out once.
//
// Invariant: a shape lasts as long as the program's types, and never changes once it is given out.

#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/object/dyn.h"

namespace fw::stdlib::typed {

struct Shape;

// A field of a record or of a case.
struct Member {
  [[nodiscard]] bool has_default() const { return field->initial() != nullptr; }
  [[nodiscard]] bool is_required() const;
  [[nodiscard]] bool IsNamed(std::string_view other) const;

  std::string_view name;
  const Shape* shape;
  size_t offset;
  const Field* field;
  std::string loose_name;
  // The name, if it fits and no format escapes any of it, so that it can be copied as one block.
  std::array<char, 32> plain_name{};
};

struct Shape {
  [[nodiscard]] bool Is(TypeKind other) const { return kind == other; }
  // These give null if there is none. A case is also found by its LooseName.
  [[nodiscard]] const Member* FindMember(std::string_view wanted) const;
  [[nodiscard]] const Shape* FindCase(std::string_view wanted) const;

  TypeKind kind;
  bool is_optional = false;
  bool is_boxed = false;       // It is held as a dyn.
  bool is_inline = false;      // Its place holds its contents, and not their address.
  size_t size = 0;             // Of its place.
  const Type* type = nullptr;  // Without its `?`.
  const Shape* element = nullptr;
  const Shape* key = nullptr;
  std::vector<Member> members;
  std::vector<const Shape*> cases;
  std::string_view name;  // Of a case.
  std::string loose_name;
  // What a dyn is given for a list and for an object.
  const Shape* as_list = nullptr;
  const Shape* as_map = nullptr;
};

inline bool Member::is_required() const { return !shape->is_optional && !has_default(); }

// Compares the two ends as words, which for a usual name is all of it, and spares a call.
inline bool Member::IsNamed(std::string_view other) const {
  const size_t size = name.size();
  if (other.size() != size) return false;
  const auto ends_agree = [&]<class Word>(Word) {
    const size_t last = size - sizeof(Word);
    return Read<Word>(name.data()) == Read<Word>(other.data()) &&
           Read<Word>(name.data() + last) == Read<Word>(other.data() + last);
  };
  if (size < 2 || size > 16) return name == other;
  return size >= 8   ? ends_agree(uint64_t{})
         : size >= 4 ? ends_agree(uint32_t{})
                     : ends_agree(uint16_t{});
}

// Of a value in a variable, a list or a dyn.
const Shape& ShapeOf(const Type* type);
// It takes any value, and stores nothing.
const Shape& IgnoredShape();

std::string_view OuterName(const Field& field);
// Equal for names that differ only in case, spaces, underscores and hyphens.
std::string LooseName(std::string_view name);

// Whether one word or number can stand for any value of `type`.
bool IsSingleValue(const Type* type);

// Objections, for the checker: why `type` cannot be a document, such as JSON, or a row of a table.
std::string WhyNotDocument(const Type* type, std::string_view specifier);
std::string WhyNotRow(const Type* type, std::string_view specifier);

}  // namespace fw::stdlib::typed
