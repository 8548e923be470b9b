#include "stdlib/typed/scalars.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <optional>

#include "runtime/object/defaults.h"
#include "runtime/object/keys.h"
#include "runtime/object/number_text.h"
#include "runtime/object/print.h"
#include "stdlib/Err/result.h"

namespace fw::stdlib::typed {
namespace {

using std::string_view;
using enum TypeKind;

bool StoreWhole(Target target, long double value) {
  return value == std::trunc(value) && value >= -0x1p63L && value < 0x1p63L &&
         StoreInteger(target, static_cast<int64_t>(value));
}

bool StoreDeci32(Target target, float value) {
  return target.Put(value, {Tag::kDeci32, std::bit_cast<uint64_t>(double{value})});
}

[[gnu::always_inline]] inline string_view Trimmed(string_view text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
  return text;
}

std::optional<bool> ParseBool(string_view text) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  const auto is = [&](string_view word) { return std::ranges::equal(text, word, {}, lower); };
  if (is("true") || is("1") || is("yes") || is("t")) return true;
  if (is("false") || is("0") || is("no") || is("f")) return false;
  return std::nullopt;
}

std::string CaseNames(const Shape& variant) {
  std::string names;
  for (const Shape* each : variant.cases) {
    if (!names.empty()) names += each == variant.cases.back() ? " or " : ", ";
    names += each->members.empty() ? fmt::format("\"{}\"", each->name)
                                   : fmt::format("{{\"{}\": ...}}", each->name);
  }
  return names;
}

std::string Expected(const Shape& shape) {
  switch (shape.kind) {
    case kInt8:
    case kInt:
    case kInt64: return "a whole number";
    case kDeci32:
    case kDeci: return "a number";
    case kBool: return "true or false";
    case kChar: return "one character";
    case kStr: return "a string";
    case kArray: return fmt::format("a list of {}", shape.type->length);
    case kList: return "a list";
    case kRecord:
    case kMap: return "an object";
    case kVariant: return shape.cases.empty() ? "an object" : CaseNames(shape);
    case kNull: return "null";
    case kDyn:
    case kOptional:
    case kClass:
    case kFunction:
    case kNothing:
    case kError: return "a value";
  }
}

template <class T>
std::string Range() {
  return fmt::format(" from {} to {}", std::numeric_limits<T>::min(),
                     std::numeric_limits<T>::max());
}

std::string Bounds(const Shape& shape) {
  switch (shape.kind) {
    case kInt8: return Range<int8_t>();
    case kInt: return Range<int32_t>();
    case kInt64: return Range<int64_t>();
    case kDeci32: return " that fits a deci32";
    case kDeci:
    case kDyn: return " that fits a deci";
    default: return "";
  }
}

}  // namespace

bool StoreNull(Target target) {
  const Shape& shape = *target.shape;
  if (!shape.is_optional && !shape.Is(kDyn) && !shape.Is(kNull)) return shape.Is(kNothing);
  return target.Put<void*>(nullptr, Dyn::Null());
}

bool StoreDecimal(Target target, double value) {
  switch (target.shape->kind) {
    case kDeci:
    case kDyn: return target.Put(value, Dyn::Of(value));
    case kDeci32: {
      const auto narrow = static_cast<float>(value);
      return std::isinf(narrow) == std::isinf(value) && StoreDeci32(target, narrow);
    }
    case kInt8:
    case kInt:
    case kInt64: return StoreWhole(target, value);
    default: return target.shape->Is(kNothing);
  }
}

bool StoreDigits(Target target, string_view digits) {
  switch (target.shape->kind) {
    case kDeci:
    case kDyn: {
      const double value = ParseDeci(digits).value_or(NAN);
      return std::isfinite(value) && target.Put(value, Dyn::Of(value));
    }
    case kDeci32: {
      const float value = ParseDeci32(digits).value_or(NAN);
      return std::isfinite(value) && StoreDeci32(target, value);
    }
    case kInt8:
    case kInt:
    case kInt64: return StoreWhole(target, std::strtold(std::string(digits).c_str(), nullptr));
    default: return target.shape->Is(kNothing);
  }
}

bool StoreWord(Target target, string_view text) {
  if (target.shape->Is(kVariant)) {
    const Shape* chosen = target.shape->FindCase(text);
    return chosen != nullptr && chosen->members.empty() &&
           target.PutReference(chosen->type->constant);
  }
  if (!target.shape->Is(kChar) || text.empty()) return target.shape->Is(kNothing);
  const utf8::Decoded first = utf8::Decode(text);
  return first.valid && first.size == text.size() &&
         target.Put(first.code, {Tag::kChar, first.code});
}

bool StoreParsed(Target target, string_view text) {
  switch (target.shape->kind) {
    case kInt8:
    case kInt:
    case kInt64: {
      // Not "1.000", which may mean a thousand, nor a spreadsheet's "1.23E+11", which has lost
      // digits.
      text = Trimmed(text);
      const std::optional<int64_t> value =
          ParseInteger(text.ends_with(".0") ? text.substr(0, text.size() - 2) : text);
      return value && StoreInteger(target, *value);
    }
    case kDeci32:
    case kDeci: return StoreDigits(target, Trimmed(text));
    case kBool: {
      const std::optional<bool> value = ParseBool(Trimmed(text));
      return value && StoreBool(target, *value);
    }
    default: return StoreText(target, text);
  }
}

void StoreAbsent(std::byte* record, const Member& member) {
  std::byte* place = record + member.offset;
  member.has_default() ? SetInitial(place, *member.field)
                       : static_cast<void>(StoreNull({place, member.shape}));
}

std::string Mismatch(const Shape& shape, string_view found) {
  return fmt::format("expected {}, found {}", Expected(shape), found);
}

std::string NumberMismatch(const Shape& shape, string_view digits) {
  constexpr size_t kLongest = 40;
  if (Bounds(shape).empty()) return Mismatch(shape, "a number");
  const bool is_fraction = shape.type->IsInteger() && digits.find('.') != string_view::npos &&
                           digits.find_first_of("eE") == string_view::npos;
  return fmt::format("expected {}{}, found {}{}", Expected(shape), is_fraction ? "" : Bounds(shape),
                     digits.substr(0, kLongest), digits.size() > kLongest ? "..." : "");
}

std::string TextMismatch(const Shape& shape, string_view text) {
  return Mismatch(shape, shape.Is(kVariant) || shape.Is(kChar) ? Excerpt(text) : "a string");
}

std::string ParsedMismatch(const Shape& shape, string_view text) {
  const string_view word = Trimmed(text);
  if (word.empty()) return Mismatch(shape, "nothing");
  const bool is_digits = word.find_first_not_of("0123456789", word[0] == '-') == string_view::npos;
  if (shape.type->IsNumber() && is_digits && word != "-") return NumberMismatch(shape, word);
  const bool has_separators = shape.type->IsNumber() && word.find(',') != string_view::npos;
  return Mismatch(shape, Excerpt(text)) +
         (has_separators ? "; write it with no commas, and a point before any fraction" : "");
}

Str TextOf(Dyn value) {
  return value.tag == Tag::kObject ? Str::From(TypeOfCell(value.cell())->name) : ToStr(value);
}

Str TextOfKey(const Shape& map, Slot key) {
  const Type* type = map.type->key;
  if (IsEncodedKey(type)) key = std::bit_cast<Slot>(DecodeKey(type, std::bit_cast<Str>(key)));
  return TextOf(ToDyn(type, &key));
}

std::string PathStep(string_view name) {
  const std::string quoted = Excerpt(name);
  const bool is_plain = quoted.size() > 2 && quoted.find_first_of(" .[\\") == std::string::npos;
  return is_plain ? "." + std::string(name) : "[" + quoted + "]";
}

}  // namespace fw::stdlib::typed
