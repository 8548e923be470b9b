#include <bit>
#include <utility>

#include "runtime/object/native.h"
#include "stdlib/Err/result.h"
#include "stdlib/json/parser.h"
#include "stdlib/json/writer.h"

namespace fw::stdlib {
namespace {

using Kind = JsonNode::Kind;
using Parts = JsonNode::Parts;

template <class T>
JsonNode* NewNode(Context& cx, T value) {
  auto* node = NewInstance<JsonNode>(cx);
  node->Initialize(value);
  return node;
}

template <Kind kKind>
JsonNode* NewEmpty(Context& cx) {
  return NewNode(cx, kKind);
}

void SetType(JsonNode* node, int32_t type) { node->SetKind(static_cast<Kind>(type)); }

void* PlaceOfKey(JsonNode* node) { return node->KeyPlace(); }

void* PlaceOfNextSibling(JsonNode* node) { return node->NextSiblingPlace(); }

template <auto kPart>
void* PlaceOfValue(JsonNode* node) {
  return &(node->MakeFull().*kPart);
}

template <auto kPart>
void* PlaceOfLink(JsonNode* node) {
  return &(node->PartsToRelink().*kPart);
}

JsonNode* Get(Context& cx, JsonNode* node, Str key) { return node->Get(cx, key); }

JsonNode* GetAt(Context& cx, JsonNode* node, int32_t index) { return node->At(cx, index); }

int32_t Size(JsonNode* node) { return node->Size(); }

JsonNode* LastChild(JsonNode* node) { return node->LastChild(); }

void Prefetch(JsonNode* node, int64_t ahead) {
  __builtin_prefetch(std::bit_cast<const void*>(std::bit_cast<int64_t>(node) + ahead));
}

void AddKeys(JsonNode* object, List<Str>* keys) {
  SiblingWalk walk;
  for (JsonNode* child = object->first_child(); child != nullptr; child = walk.After(child)) {
    child->key().Share();
    keys->Push(child->key());
  }
}

JsonScripts* Scripts() { return &json_scripts; }

int64_t HeapBase() { return std::bit_cast<int64_t>(gc::fast.base); }

template <class To, class From>
To SameBits(From value) {
  return std::bit_cast<To>(value);
}

Result<JsonNode*> Copy(Context& cx, const JsonNode& original, int depth) {
  if (depth > kMaxJsonDepth) return NestedTooDeeply();
  auto* copy = NewInstance<JsonNode>(cx);
  original.key().Share();
  copy->InitializeKey(original.key());
  copy->InitializeFrom(original);
  JsonNode* last = nullptr;
  SiblingWalk walk;
  for (JsonNode* child = original.first_child(); child != nullptr; child = walk.After(child)) {
    Result<JsonNode*> copied = Copy(cx, *child, depth + 1);
    if (!copied.ok()) return copied;
    copy->AppendAfter(std::exchange(last, *copied), *copied);
  }
  return copy;
}

// What `parent` links for `value`: itself if it is free, a copy if not, and a null node for null.
Result<JsonNode*> FreeNode(Context& cx, const JsonNode& parent, JsonNode* value) {
  if (value == nullptr) return NewInstance<JsonNode>(cx);
  if (value->has_parent() || value == &parent) return Copy(cx, *value, 0);
  value->SetNextSibling(nullptr);
  return value;
}

Result<JsonNode*> Put(Context& cx, JsonNode& object, Str key, JsonNode* value) {
  if (object.kind() != Kind::kObject) return &object;
  if (value != nullptr && value->has_parent() && object.Get(cx, key) == value) return &object;
  Result<JsonNode*> child = FreeNode(cx, object, value);
  if (!child.ok()) return child;
  (*child)->SetKey(key);
  object.Put(cx, *child);
  return &object;
}

Result<JsonNode*> Push(Context& cx, JsonNode& array, JsonNode* value) {
  if (array.kind() != Kind::kArray) return &array;
  Result<JsonNode*> child = FreeNode(cx, array, value);
  if (!child.ok()) return child;
  array.Append(*child);
  return &array;
}

std::string Describe(const ParsedJson& parsed) {
  return fmt::format("Invalid JSON at line {}, column {}: {}", parsed.line, parsed.column,
                     parsed.problem);
}

Result<JsonNode*> Parse(Context& cx, std::string_view input) {
  const ParsedJson parsed = ParseJson(cx, input);
  if (!parsed.problem.empty()) return Fail("{}.", Describe(parsed));
  return parsed.root;
}

std::tuple<JsonNode*, ErrResult*> TryParse(Context& cx, std::string_view input) {
  const ParsedJson parsed = ParseJson(cx, input);
  if (parsed.problem.empty()) return {parsed.root, ErrResult::Ok(cx)};
  return {nullptr, ErrResult::Invalid(cx, Describe(parsed))};
}

std::tuple<JsonNode*, std::string_view> ParseAsFarAsPossible(Context& cx, std::string_view input) {
  const ParsedJson parsed = ParseJson(cx, input);
  return {parsed.root, parsed.problem};
}

Result<Str> Stringify(JsonNode* node) { return WriteJson(node, {.has_spaces = true}); }

Result<Str> Compact(JsonNode* node) { return WriteJson(node, {}); }

Result<Str> Pretty(JsonNode* node, int32_t indent) {
  return WriteJson(node, {.has_spaces = true, .indent = std::max(indent, 0)});
}

}  // namespace

void DefineJson(Module& m) {
  m.Def<Parse>("parse", {"input"});
  m.Def<TryParse>("tryParse", {"input"});
  m.Def<Stringify>("stringify", {"node"});
  m.Def<Compact>("compact", {"node"});
  m.Def<Pretty>("pretty", {"node", "indent = 2"});
  m.Def<QuoteJson>("quote", {"value"});
  m.Def<ParseAsFarAsPossible>("_parseAsFarAsPossible", {"input"});
  m.Def<NewEmpty<Kind::kNull>>("newNull");
  m.Def<NewEmpty<Kind::kObject>>("newObject");
  m.Def<NewEmpty<Kind::kArray>>("newArray");
  m.Def<NewNode<Str>>("newString", {"v"});
  m.Def<NewNode<double>>("newNumber", {"v"});
  m.Def<NewNode<int64_t>>("newInt", {"v"});
  m.Def<NewNode<bool>>("newBool", {"v"});
  m.Def<SetType>("_setType", {"node", "json_type"});
  m.Def<Get>("_get", {"node", "k"});
  m.Def<GetAt>("_getAt", {"node", "index"});
  m.Def<Size>("_size", {"node"});
  m.Def<AddKeys>("_addKeys", {"object", "keys"});
  m.Def<LastChild>("_lastChild", {"node"});
  m.Def<Put>("_put", {"node", "k", "val"});
  m.Def<Push>("_push", {"node", "val"});

  m.Def<PlaceOfLink<&Parts::kind>>("_place_json_type", {"node"});
  m.Def<PlaceOfValue<&Parts::number>>("_place_numVal", {"node"});
  m.Def<PlaceOfValue<&Parts::integer>>("_place_intVal", {"node"});
  m.Def<PlaceOfValue<&Parts::text>>("_place_strVal", {"node"});
  m.Def<PlaceOfValue<&Parts::bool_value>>("_place_boolVal", {"node"});
  m.Def<PlaceOfKey>("_place_key", {"node"});
  m.Def<PlaceOfLink<&Parts::first_child>>("_place_firstChild", {"node"});
  m.Def<PlaceOfLink<&Parts::last_child>>("_place_lastChild", {"node"});
  m.Def<PlaceOfNextSibling>("_place_nextSibling", {"node"});

  m.Def<Scripts>("_scripts");
  m.Def<HeapBase>("_heapBase");
  m.Def<Prefetch>("_prefetch", {"node", "ahead"}).intrinsic = Intrinsic::kPrefetch;
  m.Def<SameBits<int64_t, void*>>("_bits", {"word"}).intrinsic = Intrinsic::kSameWord;
  m.Def<SameBits<int64_t, Parts*>>("_bits", {"word"}).intrinsic = Intrinsic::kSameWord;
  m.Def<SameBits<int64_t, JsonNode*>>("_bits", {"word"}).intrinsic = Intrinsic::kSameWord;
  m.Def<SameBits<int64_t, Str>>("_bits", {"word"}).intrinsic = Intrinsic::kSameWord;
  m.Def<SameBits<JsonNode*, int64_t>>("_nodeAt", {"bits"}).intrinsic = Intrinsic::kSameWord;
  m.Def<SameBits<Str, int64_t>>("_textOf", {"bits"}).intrinsic = Intrinsic::kSameWord;
  m.Def<SameBits<double, int64_t>>("_deciOf", {"bits"}).intrinsic = Intrinsic::kDeciOfBits;
}

}  // namespace fw::stdlib
