#include "stdlib/json/writer.h"

#include <fmt/compile.h>

#include <algorithm>

#include "stdlib/json/text_buffer.h"

namespace fw::stdlib {
namespace {

using Kind = JsonNode::Kind;

class Writer : public JsonTextBuffer {
 public:
  explicit Writer(JsonStyle style) : style_(style) {}

  char* Value(char* out, const JsonNode* node, int depth) {
    out = Room(out, 0);
    switch (node == nullptr ? Kind::kNull : node->kind) {
      case Kind::kObject: return Children<true>(out, node, depth + 1);
      case Kind::kArray: return Children<false>(out, node, depth + 1);
      case Kind::kString: return String(out, node->text);
      case Kind::kNumber: return Number(out, *node);
      case Kind::kBool: return node->bool_value ? Put(out, "true") : Put(out, "false");
      default: return Put(out, "null");
    }
  }

 private:
  template <bool kHasKeys>
  char* Children(char* out, const JsonNode* node, int depth) {
    if (depth > kMaxJsonDepth) RefuseWhole(NestedTooDeeply());
    *out++ = kHasKeys ? '{' : '[';
    SiblingWalk walk;
    for (const JsonNode* child = node->first_child; child != nullptr && !has_failed();) {
      out = NewLine(out, depth);
      if constexpr (kHasKeys) out = Mark(String(Room(out, 0), child->key), ':', style_.has_spaces);
      if (!has_failed()) out = Value(out, child, depth);
      if (has_failed()) AddChildToPath(*node, *child);
      child = walk.After(child);
      out = child != nullptr ? Mark(out, ',', style_.has_spaces && style_.indent < 0)
                             : NewLine(out, depth - 1);
    }
    return Put(Room(out, 0), kHasKeys ? "}" : "]");
  }

  static char* Mark(char* out, char mark, bool is_spaced) {
    out[0] = mark;
    out[1] = ' ';
    return out + (is_spaced ? 2 : 1);
  }

  char* NewLine(char* out, int depth) { return style_.indent < 0 ? out : Indent(out, depth); }

  [[gnu::noinline]] char* Indent(char* out, int depth) {
    const size_t spaces = size_t{static_cast<uint32_t>(style_.indent)} * depth;
    return std::fill_n(Put(Room(out, spaces), "\n"), spaces, ' ');
  }

  [[gnu::cold]] void AddChildToPath(const JsonNode& parent, const JsonNode& child) {
    if (parent.kind == Kind::kObject) return AddToPath(child.key->view());
    size_t position = 0;
    for (const JsonNode* each = parent.first_child; each != &child; each = each->next_sibling)
      ++position;
    AddToPath(position);
  }

  char* Number(char* out, const JsonNode& node) {
    if (node.form == JsonNode::Form::kInteger)
      return fmt::format_to(out, FMT_COMPILE("{}"), node.integer);
    if (const Str digits = node.digits(); !digits.empty())
      return Put(Room(out, digits.size()), digits.view());
    return Decimal(out, node.number);
  }

  JsonStyle style_;
};

}  // namespace

Result<Str> WriteJson(const JsonNode* node, JsonStyle style) {
  Writer writer(style);
  return writer.Finish(writer.Value(writer.start(), node, 0));
}

Result<Str> QuoteJson(std::string_view text) {
  Writer writer({});
  return writer.Finish(writer.Quote(writer.start(), text));
}

}  // namespace fw::stdlib
