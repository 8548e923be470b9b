#include "runtime/object/print.h"

#include <boost/unordered/unordered_flat_set.hpp>
#include <tuple>
#include <vector>

#include "runtime/base/text_limit.h"
#include "runtime/object/context.h"
#include "runtime/object/keys.h"
#include "runtime/object/list.h"
#include "runtime/object/map.h"
#include "runtime/object/number_text.h"

namespace fw {
namespace {

// The instances that are to be shown by their `toString`, and where in the text each goes. Those
// are called only after the walk, since they could change what is being walked.
struct Gaps {
  void Add(size_t offset, gc::Cell* instance) {
    static constexpr gc::Run kRuns[] = {{}};
    static constexpr Type kListType{.layout = {sizeof(AnyList) - sizeof(gc::Cell), kRuns},
                                    .kind = TypeKind::kList,
                                    .element = &kNullType};
    if (instances == nullptr) instances = static_cast<List<gc::Cell*>*>(AnyList::New(&kListType));
    instances->Push(instance);
    offsets.push_back(offset);
  }

  List<gc::Cell*>* instances = nullptr;
  std::vector<size_t> offsets;
};

// Walks with a stack of its own. It runs no script, so all that it has reached stays alive.
class Printer {
 public:
  // Without `gaps`, an instance is shown as its class's name.
  Printer(std::string& text, Gaps* gaps) : text_(text), gaps_(gaps) {}

  void Print(const Type* type, const void* place) {
    Value(type, place);
    while (!open_.empty()) {
      if (!NextPart(open_.back())) Close();
      CheckTextSize(text_.size());
    }
  }

 private:
  struct Container {
    const Type* type;
    std::byte* address;
    size_t printed = 0;
    AnyMap::Cursor cursor;
  };

  // A record that starts another shares its address, but is smaller or has other fields.
  using Identity = std::tuple<const void*, size_t, size_t>;
  static Identity IdentityOf(const Type* type, const void* address) {
    return {address, type->layout.element_size, type->fields.size()};
  }

  void Value(const Type* type, const void* place) {
    auto* address = KindOf(type) == Kind::kRef ? Read<std::byte*>(place) : nullptr;
    if (KindOf(type) == Kind::kRef && address == nullptr) {
      text_ += type->Is(TypeKind::kRecord) || type->Is(TypeKind::kOptional) || !open_.empty()
                   ? "null"
                   : "(null)";
      return;
    }
    switch (type->kind) {
      case FW_SIMPLE_KINDS: return Scalar(ToDyn(type, place));
      case TypeKind::kArray:
      case TypeKind::kRecord:
      case TypeKind::kList:
      case TypeKind::kMap: return Open(type, address);
      case TypeKind::kFunction: text_ += "<function>"; return;
      case TypeKind::kClass: return Instance(Read<gc::Cell*>(place));
      case TypeKind::kVariant: return Case(Read<gc::Cell*>(place));
      case TypeKind::kOptional: return Scalar(ToDyn(type, place));
    }
  }

  void Instance(gc::Cell* instance) {
    const Type* type = TypeOfCell(instance);
    if (gaps_ != nullptr && type->to_string != nullptr) return gaps_->Add(text_.size(), instance);
    text_.append("<").append(type->name).append(">");
  }

  void Case(gc::Cell* variant) {
    const Type* type = TypeOfCell(variant);
    type->fields.empty() ? static_cast<void>(text_ += type->name)
                         : Open(type, reinterpret_cast<std::byte*>(variant));
  }

  void Key(const Type* type, Slot key) {
    if (!IsEncodedKey(type)) return Value(type, &key);
    const std::byte* decoded = DecodeKey(type, std::bit_cast<Str>(key));
    Printer(text_, nullptr).Print(type, static_cast<const void*>(&decoded));
  }

  void Scalar(Dyn value) {
    if (value.tag > Tag::kStr) return Value(TypeOfDyn(value), &value.bits);
    if (value.IsInteger()) {
      text_ += NumberText(value.integer()).view();
    } else if (value.tag == Tag::kDeci) {
      text_ += NumberText(value.decimal()).view();
    } else if (value.tag == Tag::kDeci32) {
      text_ += NumberText(static_cast<float>(value.decimal())).view();
    } else {
      const char* quote = value.tag == Tag::kStr ? "\"" : value.tag == Tag::kChar ? "'" : "";
      const Str shown = value.tag == Tag::kChar && value.bits == 0 ? Str() : ToStr(value);
      text_.append(quote).append(shown.view()).append(quote);
    }
  }

  void Open(const Type* type, std::byte* address) {
    if (!type->Is(TypeKind::kArray) && !being_printed_.insert(IdentityOf(type, address)).second) {
      text_ += "<Cycle>";
      return;
    }
    if (type->Is(TypeKind::kVariant)) text_ += type->name;
    text_ += type->Is(TypeKind::kRecord) ? "{ " : type->Is(TypeKind::kVariant) ? "(" : "[ ";
    open_.push_back({.type = type, .address = address});
  }

  void Close() {
    const Container closed = open_.back();
    open_.pop_back();
    if (!closed.type->Is(TypeKind::kArray)) {
      being_printed_.erase(IdentityOf(closed.type, closed.address));
    }
    if (closed.type->Is(TypeKind::kRecord)) {
      text_ += " }";
    } else if (closed.type->Is(TypeKind::kVariant)) {
      text_ += ")";
    } else {
      text_ += closed.printed > 0 ? " ]" : closed.type->Is(TypeKind::kMap) ? ": ]" : "]";
    }
  }

  // Prints or opens one more field, element or entry, if there is one.
  bool NextPart(Container& container) {
    const Type* type = container.type;
    const size_t index = container.printed;
    const auto begin_part = [&] { text_ += container.printed++ > 0 ? ", " : ""; };
    if (type->Is(TypeKind::kRecord) || type->Is(TypeKind::kVariant)) {
      if (index == type->fields.size()) return false;
      begin_part();
      const Field& field = type->fields[index];
      if (type->Is(TypeKind::kRecord)) text_.append(field.name).append(": ");
      Part(field.type, container.address + field.offset, field.type->Is(TypeKind::kArray));
    } else if (type->Is(TypeKind::kArray)) {
      if (index == type->length) return false;
      begin_part();
      Part(type->element, container.address + index * ElementSize(type->element),
           IsInlineElement(type->element));
    } else if (type->Is(TypeKind::kList)) {
      const auto* list = reinterpret_cast<const AnyList*>(container.address);
      if (static_cast<int64_t>(index) == list->length) return false;
      begin_part();
      Value(type->element, list->elements + index * SizeOf(list->element_kind()));
    } else {
      AnyMap::Entry* entry = reinterpret_cast<AnyMap*>(container.address)->Next(container.cursor);
      if (entry == nullptr) return false;
      begin_part();
      Key(type->key, entry->key);
      text_ += ": ";
      Value(type->element, entry->value());
    }
    return true;
  }

  void Part(const Type* type, std::byte* place, bool is_inline) {
    is_inline ? Open(type, place) : Value(type, place);
  }

  std::string& text_;
  Gaps* gaps_;
  std::vector<Container> open_;
  boost::unordered_flat_set<Identity> being_printed_;
};

}  // namespace

void AppendQuoted(std::string& text, const Type* type, const Slot* value) {
  Printer(text, nullptr).Print(type, value);
}

Result<> AppendShown(std::string& text, const Type* type, const Slot* value) {
  Gaps gaps;
  Printer(text, &gaps).Print(type, value);
  if (gaps.offsets.empty()) return {};
  const std::string around = std::exchange(text, {});
  size_t copied = 0;
  for (size_t i = 0; i < gaps.offsets.size(); ++i) {
    gc::Cell* instance = gaps.instances->items()[i];
    Slot slot = std::bit_cast<Slot>(instance);
    Result<> called = Context::Current().Call(TypeOfCell(instance)->to_string, {&slot, 1});
    if (!called.ok()) return called;
    const auto shown = std::bit_cast<Str>(slot);
    text.append(around, copied, gaps.offsets[i] - copied).append(shown.view());
    copied = gaps.offsets[i];
    CheckTextSize(text.size());
  }
  text.append(around, copied);
  return {};
}

bool MayShowInstance(const Type* type) {
  return !type->IsPrimitive() && AnyPart(type, [](const Type* part) {
    return part->Is(TypeKind::kClass) || part->Is(TypeKind::kDyn);
  });
}

Result<Str> Interpolated(const Type* type, const Slot* value) {
  if (!type->Is(TypeKind::kArray) && ToDyn(type, value).tag <= Tag::kStr)
    return ToStr(ToDyn(type, value));
  std::string text;
  if (Result<> shown = AppendShown(text, type, value); !shown.ok()) return shown.TakeFault();
  return Str::From(text);
}

Str ToStr(Dyn value) {
  switch (value.tag) {
    case Tag::kInt:
    case Tag::kInt8:
    case Tag::kInt64: return IntegerToStr(value.integer());
    case Tag::kBool: return Str::From(value.bits != 0 ? "true" : "false");
    case Tag::kDeci: return Str::From(NumberText(value.decimal()).view());
    case Tag::kDeci32: return Str::From(NumberText(static_cast<float>(value.decimal())).view());
    case Tag::kChar: return Str::OfChar(value.bits);
    case Tag::kNull: return Str::From("null");
    case Tag::kStr: return value.str();
    default: {
      std::string text;
      AppendQuoted(text, TypeOfDyn(value), &value.bits);
      return Str::From(text);
    }
  }
}

}  // namespace fw
