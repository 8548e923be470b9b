// Makes a value of a known type from a parser's events, with no tree between them. A case with
// fields is an object with one key, its name: {"Circle": {"radius": 2}}.
//
// Invariant: each new container is stored in its parent before anything else is allocated, so the
// list of results keeps them all alive. After an event gives false, that list is of no use.

#pragma once

#include <boost/container/small_vector.hpp>
#include <string>
#include <string_view>

#include "runtime/object/map.h"
#include "runtime/object/number_text.h"
#include "stdlib/typed/scalars.h"

namespace fw::stdlib::typed {

class Builder {
 public:
  // The value is added to `results`, whose elements' type it has.
  explicit Builder(AnyList* results);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  bool Null() {
    const Target target = Next();
    return StoreNull(target) || RefuseValue(*target.shape, "null");
  }
  bool Bool(bool value) {
    const Target target = Next();
    return StoreBool(target, value) || RefuseValue(*target.shape, value ? "true" : "false");
  }
  bool Integer(int64_t value) {
    const Target target = Next();
    return StoreInteger(target, value) || RefuseNumber(*target.shape, NumberText(value).view());
  }
  bool Decimal(double value) {
    const Target target = Next();
    return StoreDecimal(target, value) || RefuseNumber(*target.shape, NumberText(value).view());
  }
  bool Digits(std::string_view digits) {
    const Target target = Next();
    return StoreDigits(target, digits) || RefuseNumber(*target.shape, digits);
  }
  [[gnu::always_inline]] bool Text(std::string_view text) {
    const Target target = Next();
    return StoreText(target, text) || RefuseText(*target.shape, text);
  }
  bool Parsed(std::string_view text);

  bool OpenList();
  bool CloseList();
  bool OpenObject();
  bool CloseObject();

  // Keys mostly come in the order of their fields.
  [[gnu::always_inline]] bool Key(std::string_view name) {
    if (open_->next == open_->end || !open_->next->IsNamed(name)) return OtherKey(name);
    Enter(*open_->next);
    return true;
  }

  // After an event gave false. The path is like "items[2].price", and empty for the whole value.
  [[nodiscard]] std::string Path() const;
  [[nodiscard]] const std::string& reason() const { return reason_; }
  [[nodiscard]] std::string Problem() const;

 private:
  enum class Role : uint8_t { kList, kArray, kRecord, kMap, kVariant, kIgnored };

  struct Container {
    Role role;
    const Shape* shape;
    std::byte* address;  // For a variant, the place that will hold its case.
    size_t count = 0;    // Of elements, of fields that have a value, or of cases named.
    size_t first_mark = 0;
    const Member* next = nullptr;  // The one after the latest.
    const Member* end = nullptr;
    const AnyMap::Entry* entry = nullptr;  // The latest.
  };

  [[gnu::always_inline]] Target Next() {
    if (open_->role == Role::kList)
      return Append(reinterpret_cast<AnyList*>(open_->address), open_->shape->element);
    return open_->role == Role::kArray ? NextInArray() : keyed_;
  }

  void Enter(const Member& member) {
    const size_t index = &member - open_->shape->members.data();
    uint64_t& marks = marks_[open_->first_mark + index / kMarksInWord];
    const uint64_t mark = uint64_t{1} << index % kMarksInWord;
    open_->count += (marks & mark) == 0 ? 1 : 0;
    marks |= mark;
    open_->next = &member + 1;
    keyed_ = {open_->address + member.offset, member.shape};
  }

  Target NextInArray();
  bool OtherKey(std::string_view name);
  bool MapKey(std::string_view name);
  bool CaseKey(std::string_view name);
  bool Open(Role role, const Shape* shape, void* address);
  bool OpenRecord(Target target);
  bool FillAbsentFields();
  bool Close();

  [[gnu::cold]] bool Refuse(std::string reason);
  [[gnu::cold]] bool RefuseContainer(std::string reason);
  [[gnu::cold]] bool RefuseValue(const Shape& shape, std::string_view found);
  [[gnu::cold]] bool RefuseNumber(const Shape& shape, std::string_view digits);
  [[gnu::cold]] bool RefuseText(const Shape& shape, std::string_view text);

  static constexpr size_t kMarksInWord = 64;

  Container* open_ = nullptr;  // The last of `containers_`.
  Target keyed_{};             // Where the latest key leads.
  const Target ignored_;
  boost::container::small_vector<Container, 16> containers_;
  boost::container::small_vector<uint64_t, 16> marks_;  // A bit for each field that has a value.
  std::string reason_;
};

}  // namespace fw::stdlib::typed
