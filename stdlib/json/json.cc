#include "runtime/object/native.h"
#include "stdlib/Err/result.h"
#include "stdlib/json/parser.h"
#include "stdlib/json/writer.h"

namespace fw::stdlib {
namespace {

using Kind = JsonNode::Kind;

JsonNode* Get(Context& cx, JsonNode& node, Str key) { return node.Get(cx, key); }

JsonNode* GetAt(Context& cx, JsonNode& node, int32_t index) { return node.At(cx, index); }

int32_t Size(Context& cx, JsonNode& node) { return node.Size(cx); }

bool IsAssigned(Context& cx, JsonNode* /*node*/) {
  return TypeOf<JsonNode*>(cx)->is_assigned_by_script;
}

// A hint, which only compiled code is quick enough to gain from.
void ReadAhead(JsonNode* /*child*/, int32_t /*offset*/, JsonNode* /*parent*/,
               JsonNode* /*next_parent*/) {}

Result<JsonNode*> Copy(Context& cx, const JsonNode& original, int depth) {
  if (depth > kMaxJsonDepth) return NestedTooDeeply();
  auto* copy = NewInstance<JsonNode>(cx);
  copy->kind = original.kind;
  copy->bool_value = original.bool_value;
  copy->is_integer = original.is_integer;
  copy->number = original.number;
  copy->integer = original.integer;
  original.text->Share();
  original.key->Share();
  copy->text = original.text;
  copy->key = original.key;
  SiblingWalk walk;
  for (JsonNode* child = original.first_child; child != nullptr; child = walk.After(child)) {
    Result<JsonNode*> copied = Copy(cx, *child, depth + 1);
    if (!copied.ok()) return copied;
    copy->Append(*copied);
  }
  return copy;
}

// What `parent` links for `value`: itself if it is free, a copy if not, and a null node for null.
Result<JsonNode*> FreeNode(Context& cx, const JsonNode& parent, JsonNode* value) {
  if (value == nullptr) return NewInstance<JsonNode>(cx);
  if (value->has_parent || value == &parent) return Copy(cx, *value, 0);
  value->next_sibling = nullptr;
  return value;
}

Result<JsonNode*> Put(Context& cx, JsonNode& object, Str key, JsonNode* value) {
  if (object.kind != Kind::kObject) return &object;
  if (value != nullptr && value->has_parent && object.Get(cx, key) == value) return &object;
  Result<JsonNode*> child = FreeNode(cx, object, value);
  if (!child.ok()) return child;
  (*child)->key = key;
  object.Put(cx, *child);
  return &object;
}

Result<JsonNode*> Push(Context& cx, JsonNode& array, JsonNode* value) {
  if (array.kind != Kind::kArray) return &array;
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
  m.Def<Get>("_get", {"node", "k"});
  m.Def<GetAt>("_getAt", {"node", "index"});
  m.Def<Size>("_size", {"node"});
  m.Def<IsAssigned>("_isAssignedByScript", {"node"}).intrinsic = Intrinsic::kIsAssigned;
  m.Def<ReadAhead>("_readAhead", {"child", "offset", "parent", "nextParent"}).intrinsic =
      Intrinsic::kReadAhead;
  m.Def<Put>("_put", {"node", "k", "val"});
  m.Def<Push>("_push", {"node", "val"});
}

}  // namespace fw::stdlib
