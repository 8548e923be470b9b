// Parameters on their way to SQLite, and rows on their way back.
//
// Invariant: they are plain copies, so a pool thread may use them.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/io/buffer.h"
#include "runtime/object/dyn.h"

struct sqlite3_stmt;

namespace fw::stdlib::sqlite {

class Values {
 public:
  [[nodiscard]] size_t count() const { return values_.size(); }
  [[nodiscard]] size_t bytes() const { return values_.size() * sizeof(Dyn) + text_.size(); }

  void Clear() {
    values_.clear();
    text_.Clear();
  }

  // False for an instance, a list, a map or a function.
  [[gnu::always_inline]] bool Add(Dyn value) {
    if (value.tag == Tag::kStr || value.tag == Tag::kChar) {
      const Str text = value.tag == Tag::kStr ? value.str() : Str::OfChar(value.bits);
      Add(text.view());
    } else if (value.tag < Tag::kStr) {
      Add(value.tag, 0, value.bits);
    }
    return value.tag <= Tag::kStr;
  }

  // The statement's current row.
  void AddRow(sqlite3_stmt* statement);

  // The index of the first value that SQLite would store as NULL.
  [[nodiscard]] std::optional<size_t> FindNan() const;
  // The index of the first string that converting to UTF-16 would change.
  [[nodiscard]] std::optional<size_t> FindRawBytes() const;

  // Returns SQLite's status. The statement borrows the text.
  int BindTo(sqlite3_stmt* statement) const;

  [[nodiscard]] Dyn At(size_t index) const {
    const Value& value = values_[index];
    return value.tag() == Tag::kStr ? Dyn::Of(Str::From(TextOf(value)))
                                    : Dyn{value.tag(), value.bits};
  }

 private:
  // A number or null is held as in a dyn. For a string, `bits` is where it starts in `text_`.
  struct Value {
    [[nodiscard]] Tag tag() const { return static_cast<Tag>(narrow_tag); }

    uint32_t narrow_tag;
    uint32_t size;
    uint64_t bits;
  };

  // Field by field: a copy of a whole Value would wait for the stores that built it.
  [[gnu::always_inline]] void Add(Tag tag, size_t size, uint64_t bits) {
    Value& value = values_.emplace_back();
    value.narrow_tag = static_cast<uint32_t>(tag);
    value.size = static_cast<uint32_t>(size);
    value.bits = bits;
  }

  void Add(std::string_view text) {
    Add(Tag::kStr, text.size(), text_.size());
    text_.Append(text);
  }

  // SQLite takes a null address for NULL.
  [[nodiscard]] std::string_view TextOf(const Value& value) const {
    return value.size == 0 ? "" : std::string_view(text_.view().data() + value.bits, value.size);
  }

  std::vector<Value> values_;
  io::Buffer text_;
};

}  // namespace fw::stdlib::sqlite
