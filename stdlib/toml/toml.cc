// Under NDEBUG, toml++ has the compiler assume its assertions, and some bad input breaks them.
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#define TOML_ENABLE_FORMATTERS 0
#define TOML_EXCEPTIONS 0

#include <toml++/toml.h>

#include <algorithm>
#include <cerrno>
#include <sstream>
#include <vector>

#include "runtime/object/native.h"
#include "runtime/sched/scheduler.h"
#include "stdlib/Err/result.h"
#include "stdlib/typed/builder.h"

namespace fw::stdlib {
namespace {

constexpr int kMaxDepth = 1000;

// toml++ recurses once for each part of a dotted key, with no limit. A key lies on one line, and
// a path has a table's header and a key for each nested value.
bool StackHasRoomFor(std::string_view text) {
  constexpr size_t kBytesPerLevel = 512;
  constexpr size_t kKeysInPath = TOML_MAX_NESTED_VALUES + 2;
  size_t dots = 0;
  size_t before_line = 0;
  size_t most_in_line = 0;
  for (const char c : text) {
    if (c == '\n') before_line = dots;
    if (c == '.') most_in_line = std::max(most_in_line, ++dots - before_line);
  }
  const ptrdiff_t room = static_cast<const char*>(__builtin_frame_address(0)) -
                         static_cast<const char*>(sched::stack.native_limit);
  return std::cmp_less_equal(std::min(dots, kKeysInPath * most_in_line) * kBytesPerLevel,
                             std::max<ptrdiff_t>(room, 0));
}

// Tells a builder what a document holds.
class Walk {
 public:
  explicit Walk(AnyList* results) : builder_(results) {}

  bool Visit(const toml::node& node, int depth) {
    line_ = node.source().begin.line;
    is_too_deep_ = depth > kMaxDepth;
    return !is_too_deep_ && node.visit([&](const auto& value) { return Give(value, depth); });
  }

  [[nodiscard]] std::string Problem() const {
    return fmt::format(
        "Invalid TOML at line {}: {}", std::max(line_, 1U),
        is_too_deep_ ? fmt::format("nested over {} deep", kMaxDepth) : builder_.Problem());
  }

 private:
  // toml++ sorts a table by its keys, but a map keeps the order of the file.
  bool Give(const toml::table& table, int depth) {
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [key, value] : table) entries.emplace_back(&key, &value);
    std::ranges::sort(entries, [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    if (!builder_.OpenObject()) return false;
    for (const auto& [key, value] : entries) {
      line_ = key->source().begin.line;
      if (!builder_.Key(key->str()) || !Visit(*value, depth + 1)) return false;
    }
    line_ = table.source().begin.line;
    return builder_.CloseObject();
  }

  bool Give(const toml::array& array, int depth) {
    if (!builder_.OpenList()) return false;
    for (const toml::node& element : array) {
      if (!Visit(element, depth + 1)) return false;
    }
    line_ = array.source().begin.line;
    return builder_.CloseList();
  }

  template <class T>
  bool Give(const toml::value<T>& value, int /*depth*/) {
    return Give(value.get());
  }
  bool Give(const std::string& text) { return builder_.Text(text); }
  bool Give(int64_t number) { return builder_.Integer(number); }
  bool Give(double number) { return builder_.Decimal(number); }
  bool Give(bool truth) { return builder_.Bool(truth); }
  bool Give(const auto& date_or_time) {
    std::ostringstream text;
    text.exceptions(std::ios::badbit);  // Or else it would hide a lack of memory.
    text << date_or_time;
    return builder_.Text(text.view());
  }

  typed::Builder builder_;
  toml::source_index line_ = 1;
  bool is_too_deep_ = false;
};

ErrResult* Decode(Context& cx, std::string_view text, AnyList* results) {
  if (utf8::HasUtf16Mark(text)) {
    return ErrResult::Invalid(
        cx, "Invalid TOML: UTF-16 text; save it as UTF-8, or convert it with text::decode");
  }
  if (const size_t valid = utf8::ValidPrefixSize(text); valid < text.size()) {
    return ErrResult::Invalid(
        cx, fmt::format("Invalid TOML at line {}: not UTF-8; convert the text with text::decode",
                        std::ranges::count(text.substr(0, valid), '\n') + 1));
  }
  if (!StackHasRoomFor(text))
    return ErrResult::Invalid(cx, "Invalid TOML: so many dots may nest its keys too deeply");
  errno = 0;
  const toml::parse_result parsed = toml::parse(text);
  if (parsed.failed()) {
    if (errno == ENOMEM) throw std::bad_alloc();  // The stream that reads decimals hides it.
    const toml::source_position place = parsed.error().source().begin;
    return ErrResult::Invalid(cx, fmt::format("Invalid TOML at line {}, column {}: {}", place.line,
                                              place.column, parsed.error().description()));
  }
  Walk walk(results);
  return walk.Visit(parsed.table(), 0) ? ErrResult::Ok(cx) : ErrResult::Invalid(cx, walk.Problem());
}

}  // namespace

void DefineToml(Module& m) {
  m.Def<Decode>("_decode<T>", {"text", "results"}).objection = typed::WhyNotDocument;
}

}  // namespace fw::stdlib
