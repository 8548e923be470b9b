#include <algorithm>

#include "runtime/object/native.h"
#include "stdlib/Err/result.h"
#include "stdlib/json/decoder.h"
#include "stdlib/json/encoder.h"
#include "stdlib/json/parser.h"
#include "stdlib/json/writer.h"
#include "stdlib/typed/shape.h"

namespace fw::stdlib {
namespace {

using Kind = JsonNode::Kind;

template <Kind kKind>
JsonNode* NewNode(Context& cx) {
  auto* node = NewInstance<JsonNode>(cx);
  node->kind = kKind;
  return node;
}

void SetInteger(JsonNode& node, int64_t value) {
  node.SetInteger(value);
  node.SetDigits(Str());
}

void SetDecimal(JsonNode& node, double value) {
  node.SetDecimal(value, value);
  node.SetDigits(Str());
}

void SetText(JsonNode& node, Str value) { node.text = value; }

void SetBool(JsonNode& node, bool value) { node.bool_value = value; }

template <Kind kKind, class T, void (*kSet)(JsonNode&, T)>
JsonNode* NewValue(Context& cx, T value) {
  JsonNode* node = NewNode<kKind>(cx);
  kSet(*node, value);
  return node;
}

Result<> DoesNotFit(JsonNode& node, std::string_view type) {
  constexpr size_t kLongest = 40;
  const Str digits = node.digits();
  const std::string number =
      digits.empty() ? fmt::format("{}", node.number) : std::string(digits.view());
  return Fail("The JSON number {}{} does not fit {}.\nRead {}its digits with json::compact(node).",
              number.substr(0, kLongest), number.size() > kLongest ? "..." : "", type,
              node.form == JsonNode::Form::kDigitsOnly ? "" : "it as a deci with numVal, or ");
}

void WillSetFirstChild(JsonNode& node, JsonNode* /*value*/) {
  if (node.index() != nullptr) node.index()->is_stale = true;
}

void WillSetNextSibling(JsonNode& node, JsonNode* /*value*/) { node.WillSetNextSibling(); }

List<Str>* Keys(Context& cx, JsonNode& node) {
  List<Str>* keys = NewList<Str>(cx);
  if (node.kind != Kind::kObject) return keys;
  SiblingWalk walk;
  for (JsonNode* child = node.first_child; child != nullptr; child = walk.After(child)) {
    child->key->Share();
    keys->Push(child->key);
  }
  return keys;
}

Result<JsonNode*> Copy(Context& cx, const JsonNode& original, int depth) {
  if (depth > kMaxJsonDepth) return NestedTooDeeply();
  auto* copy = NewInstance<JsonNode>(cx);
  original.key->Share();
  original.text->Share();
  copy->kind = original.kind;
  copy->bool_value = original.bool_value;
  copy->form = original.form;
  copy->number = original.number;
  copy->integer = original.integer;
  copy->text = original.text;
  copy->key = original.key;
  copy->SetDigits(original.digits());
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
  if (value == nullptr) return NewNode<Kind::kNull>(cx);
  if (value->has_parent || value == &parent) return Copy(cx, *value, 0);
  value->WillSetNextSibling();  // A script may have linked it by hand.
  value->next_sibling = nullptr;
  return value;
}

Result<JsonNode*> Put(Context& cx, JsonNode& object, Str key, JsonNode* value) {
  if (object.kind != Kind::kObject) {
    return Fail(
        "Cannot put {} into a JSON node that is not an object.\n"
        "Make one with json::newObject(), or add to an array with push.",
        Excerpt(key.view()));
  }
  if (value != nullptr && value->has_parent && object.Get(key) == value) return &object;
  Result<JsonNode*> child = FreeNode(cx, object, value);
  if (!child.ok()) return child;
  (*child)->key = key;
  object.Put(*child);
  return &object;
}

Result<JsonNode*> Push(Context& cx, JsonNode& array, JsonNode* value) {
  if (array.kind != Kind::kArray) {
    return Fail(
        "Cannot push onto a JSON node that is not an array.\n"
        "Make one with json::newArray(), or add to an object with put.");
  }
  Result<JsonNode*> child = FreeNode(cx, array, value);
  if (!child.ok()) return child;
  array.Append(*child);
  return &array;
}

Result<JsonNode*> Parse(Context& cx, std::string_view input) {
  const ParsedJson parsed = ParseJson(cx, input);
  if (!parsed.error.problem.empty()) return Fail("{}.", parsed.error.Describe());
  return parsed.root;
}

std::tuple<JsonNode*, ErrResult*> TryParse(Context& cx, std::string_view input) {
  const ParsedJson parsed = ParseJson(cx, input);
  if (parsed.error.problem.empty()) return {parsed.root, ErrResult::Ok(cx)};
  return {nullptr, ErrResult::Invalid(cx, parsed.error.Describe())};
}

std::tuple<JsonNode*, std::string_view> ParseAsFarAsPossible(Context& cx, std::string_view input) {
  const ParsedJson parsed = ParseJson(cx, input);
  return {parsed.root, parsed.error.problem};
}

Result<Str> Stringify(JsonNode* node) { return WriteJson(node, {.has_spaces = true}); }

Result<Str> Compact(JsonNode* node) { return WriteJson(node, {}); }

Result<Str> Pretty(JsonNode* node, int32_t indent) {
  return WriteJson(node, {.has_spaces = true, .indent = std::max(indent, 0)});
}

}  // namespace

void DefineJson(Module& m) {
  m.Def<EncodeJson>("_encode<T>", {"holder"}).objection = typed::WhyNotDocument;
  m.Def<DecodeJson>("_decode<T>", {"text", "results"}).objection = typed::WhyNotDocument;
  m.Def<Parse>("parse", {"input"});
  m.Def<TryParse>("tryParse", {"input"});
  m.Def<Stringify>("stringify", {"node"});
  m.Def<Compact>("compact", {"node"});
  m.Def<Pretty>("pretty", {"node", "indent = 2"});
  m.Def<QuoteJson>("quote", {"value"});
  m.Def<ParseAsFarAsPossible>("_parseAsFarAsPossible", {"input"});
  m.Def<NewNode<Kind::kNull>>("newNull");
  m.Def<NewNode<Kind::kObject>>("newObject");
  m.Def<NewNode<Kind::kArray>>("newArray");
  m.Def<NewValue<Kind::kString, Str, SetText>>("newString", {"v"});
  m.Def<NewValue<Kind::kNumber, double, SetDecimal>>("newNumber", {"v"});
  m.Def<NewValue<Kind::kNumber, int64_t, SetInteger>>("newInt", {"v"});
  m.Def<NewValue<Kind::kBool, bool, SetBool>>("newBool", {"v"});
  using Index = JsonNode::Index;
  m.Class<Index>({{"children", &Index::children},
                  {"_cachedPositions", &Index::positions},
                  {"listing", &Index::listing},
                  {"isStale", &Index::is_stale}});
  using Extras = JsonNode::Extras;
  m.Class<Extras>(
      {{"digits", &Extras::digits}, {"index", &Extras::index}, {"listedIn", &Extras::listed_in}});
  m.Class<JsonNode>({{"json_type", &JsonNode::kind},
                     {"boolVal", &JsonNode::bool_value},
                     {"_hasParent", &JsonNode::has_parent},
                     {"_form", &JsonNode::form},
                     {"numVal", &JsonNode::number},
                     {"intVal", &JsonNode::integer},
                     {"strVal", &JsonNode::text},
                     {"key", &JsonNode::key},
                     {"firstChild", &JsonNode::first_child},
                     {"lastChild", &JsonNode::last_child},
                     {"nextSibling", &JsonNode::next_sibling},
                     {"_cachedExtras", &JsonNode::extras}});
  m.Method<&JsonNode::Size>("size");
  m.Method<&JsonNode::Get>("get", {"k"});
  m.Method<&JsonNode::At>("getAt", {"index"});
  m.Method<Keys>("keys");
  m.Method<Put>("put", {"k", "val"});
  m.Method<Push>("push", {"val"});
  m.Method<DoesNotFit>("_doesNotFit", {"what"});
  m.Method<SetInteger>("_willSet_intVal", {"value"});
  m.Method<SetDecimal>("_willSet_numVal", {"value"});
  m.Method<&JsonNode::WillSetKey>("_willSet_key", {"value"});
  m.Method<WillSetFirstChild>("_willSet_firstChild", {"value"});
  m.Method<WillSetNextSibling>("_willSet_nextSibling", {"value"});
}

}  // namespace fw::stdlib
