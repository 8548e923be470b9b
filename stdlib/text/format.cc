// `text::format`. fmt renders each field; the pattern is walked here, so that a field can choose
// how its argument is taken and an error can name the field.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "runtime/base/text_limit.h"
#include "runtime/base/utf8.h"
#include "runtime/object/print.h"
#include "stdlib/Err/result.h"
#include "stdlib/text/separators.h"
#include "stdlib/text/text.h"
#include "stdlib/text/unicode.h"

namespace fw::stdlib {
namespace {

using std::string_view;

constexpr int kMostDigits = 6;

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// A specifier is so short that this is faster than a call of memchr.
bool Has(string_view spec, char c) { return std::ranges::find(spec, c) != spec.end(); }

// Removes the precision from a specifier such as "<8.3}", and gives it.
std::optional<size_t> TakePrecision(std::string& spec) {
  const size_t dot = spec.rfind('.');
  if (dot == std::string::npos) return std::nullopt;
  size_t precision = 0;
  const auto [end, error] = std::from_chars(&spec[dot + 1], &spec.back(), precision);
  if (error != std::errc()) return std::nullopt;
  spec.erase(dot, end - &spec[dot]);
  return precision;
}

string_view FirstGraphemes(string_view text, size_t count) {
  size_t size = 0;
  for (; count > 0 && size < text.size(); --count) size += FirstGrapheme(text.substr(size)).size;
  return text.substr(0, size);
}

class Formatter {
 public:
  explicit Formatter(std::span<const Dyn> arguments) : arguments_(arguments) {}

  Result<Str> Format(string_view pattern) {
    const auto is_brace = [](char c) { return c == '{' || c == '}'; };
    for (string_view rest = pattern; !rest.empty();) {
      const auto* brace = std::ranges::find_if(rest, is_brace);
      out_.append(rest.begin(), brace);
      rest = {brace, rest.end()};
      if (rest.size() >= 2 && rest[0] == rest[1]) {
        out_.push_back(rest[0]);
        rest.remove_prefix(2);
      } else if (!rest.empty()) {
        const size_t size = FieldSize(rest);
        if (size == 0) {
          return Fail("The format {0} has an unmatched '{1}'.\nWrite '{1}{1}' for a brace.",
                      Excerpt(pattern), rest[0]);
        }
        if (Result<> put = PutField(rest.substr(0, size)); !put.ok()) return put.TakeFault();
        CheckTextSize(out_.size());
        rest.remove_prefix(size);
      }
    }
    return Str::From({out_.data(), out_.size()});
  }

  // Why the first argument cannot be formatted by `specifier`, or else empty.
  std::string Objection(string_view specifier) try {
    const Dyn value = Argument("");
    Put(value, Resolved(std::string(specifier) + "}"));
    return "";
  } catch (const fmt::format_error& error) {
    return error.what();
  }

 private:
  struct FailedToString {
    FaultPtr fault;
  };

  // With its braces, or 0 if they do not match.
  static size_t FieldSize(string_view text) {
    int depth = 0;
    for (size_t i = 0; i < text.size() && text[0] == '{'; ++i) {
      if (text[i] == '{') ++depth;
      if (text[i] == '}' && --depth == 0) return i + 1;
    }
    return 0;
  }

  Result<> PutField(string_view field) {
    try {
      const size_t id_end = std::find(field.begin(), field.end() - 1, ':') - field.begin();
      const Dyn value = Argument(field.substr(1, id_end - 1));
      const string_view spec = field.substr(std::min(id_end + 1, field.size() - 1));
      Has(spec, '{') ? Put(value, Resolved(spec)) : Put(value, spec);
      return {};
    } catch (FailedToString& failed) {
      return std::move(failed.fault);
    } catch (const fmt::format_error& error) {
      return Fail("Cannot format {}: {}.", Excerpt(field), error.what());
    }
  }

  Dyn Argument(string_view id) {
    size_t index = id.empty() ? next_argument_++ : SIZE_MAX;
    if (!id.empty() && std::from_chars(id.begin(), id.end(), index).ptr != id.end()) {
      throw fmt::format_error("an argument is chosen by its number, as in {0}");
    }
    if (index >= arguments_.size()) throw fmt::format_error("there are too few arguments");
    return arguments_[index];
  }

  // Fills in a width or precision that is itself an argument.
  std::string Resolved(string_view spec) {
    std::string resolved;
    for (size_t open; (open = spec.find('{')) != string_view::npos;) {
      const size_t close = spec.find('}', open);
      const Dyn size = Argument(spec.substr(open + 1, close - open - 1));
      if (!size.IsInteger() || size.integer() < 0) {
        throw fmt::format_error("a width or precision must be an integer, 0 or more");
      }
      resolved.append(spec.substr(0, open));
      if (size.integer() > 0 || resolved.ends_with('.')) resolved += std::to_string(size.integer());
      spec.remove_prefix(close + 1);
    }
    return resolved.append(spec);
  }

  // `spec` ends with the field's closing brace.
  void Put(Dyn value, string_view spec) {
    const auto asks_for = [&](string_view types) {
      return spec.size() >= 2 && Has(types, spec[spec.size() - 2]);
    };
    if (std::ranges::search_n(spec, kMostDigits + 1, true, {}, IsDigit)) {
      throw fmt::format_error("a width or precision is at most 999999");
    }
    if (const std::optional<GroupedSpec> grouped =
            Has(spec, ',') ? GroupedSpec::Of(spec) : std::nullopt) {
      PutGrouped(value, *grouped);
    } else if (value.IsInteger() && asks_for("eEfFgG")) {
      constexpr int64_t kLargestExact = int64_t{1} << 53;
      const int64_t integer = value.integer();
      integer >= -kLargestExact&& integer <= kLargestExact
          ? Render(static_cast<double>(integer), spec)
          : Render(static_cast<long double>(integer), spec);
    } else if ((value.IsInteger() || value.tag == Tag::kChar) && asks_for("c")) {
      if (value.IsInteger() && (value.bits > UINT32_MAX || !utf8::IsScalar(value.bits)))
        throw fmt::format_error("no character has that code; write {} for the number");
      const Str character = Str::OfChar(value.bits);
      PutText(character.view(), std::string(spec).erase(spec.size() - 2, 1));
    } else if (value.IsInteger()) {
      Render(value.integer(), spec);
    } else if (value.tag == Tag::kChar && asks_for("bBdoxX")) {
      Render(int64_t{utf8::NumberOf(value.bits)}, spec);
    } else if (value.tag == Tag::kDeci) {
      Render(value.decimal(), spec);
    } else if (value.tag == Tag::kDeci32) {
      Render(static_cast<float>(value.decimal()), spec);
    } else {
      Result<Str> text = Interpolated(&kDynType, std::bit_cast<std::array<Slot, 2>>(value).data());
      if (!text.ok()) throw FailedToString{text.TakeFault()};
      PutText(text->view(), spec);
    }
  }

  void PutGrouped(Dyn value, const GroupedSpec& spec) {
    if (!value.IsInteger() && value.tag != Tag::kDeci && value.tag != Tag::kDeci32)
      throw fmt::format_error("only a number has thousands to separate");
    const size_t start = out_.size();
    Put(value, spec.number);
    const std::string grouped = GroupThousands({out_.data() + start, out_.size() - start}, ",");
    out_.resize(start);
    Render(fmt::string_view(grouped), spec.padding);
  }

  // fmt is slow to measure text, so ASCII that is only padded goes as bytes.
  void PutText(string_view text, string_view spec) {
    if (spec.size() == 1) {
      out_.append(text);
    } else if (!IsAscii(text) && !spec.ends_with("?}")) {
      PutUnicode(text, spec);
    } else if (IsDigit(spec[spec.size() - 2]) && !Has(spec, '.')) {
      Render(fmt::bytes(text), spec);
    } else {
      Render(fmt::string_view(text), spec);
    }
  }

  // fmt only estimates widths, so it pads an ASCII stand-in that is as wide as the text. No fill
  // can be mistaken for that, since none is a brace.
  void PutUnicode(string_view text, string_view whole_spec) {
    std::string spec(whole_spec);
    if (const std::optional<size_t> precision = TakePrecision(spec))
      text = FirstGraphemes(text, *precision);
    const std::string stand_in(DisplayWidth(text), '{');
    const size_t start = out_.size();
    Render(fmt::string_view(stand_in), spec);
    std::string padded(out_.data() + start, out_.size() - start);
    out_.resize(start);
    out_.append(padded.replace(padded.find(stand_in), stand_in.size(), text));
  }

  // fmt's own reasons differ between its versions.
  template <class T>
  static bool Parses(fmt::formatter<T>& formatter, string_view spec) try {
    fmt::format_parse_context syntax(spec);
    return formatter.parse(syntax) == &spec.back();
  } catch (const fmt::format_error&) {
    return false;
  }

  template <class T>
  void Render(T value, string_view spec) {
    fmt::formatter<T> formatter;
    if (!Parses(formatter, spec)) throw fmt::format_error("invalid specifier for this type");
    fmt::format_context target(fmt::appender(out_), {});
    formatter.format(value, target);
  }

  std::span<const Dyn> arguments_;
  size_t next_argument_ = 0;
  fmt::memory_buffer out_;
};

// It takes the Context, since it may call the `toString` of an instance.
Result<Str> Format(Context& /*cx*/, const Str& pattern, Rest rest) {
  const std::string copy(pattern.view());
  return Formatter(rest.values).Format(copy);
}

// Tries the specifier on a sample of the type. Any width or precision that is a hole is 1.
std::string WhyNotFormatted(const Type* type, string_view specifier) {
  type = WithoutOptional(type);
  const auto objection = [&](Dyn sample) {
    std::vector<Dyn> arguments(specifier.size() + 1, Dyn::Of(1));
    arguments[0] = sample;
    return Formatter(arguments).Objection(specifier);
  };
  if (type->IsScalar()) return objection({TagOf(type), 0});
  const std::string as_text = objection(Dyn::Of(Str()));
  const bool may_be_number = type->Is(TypeKind::kDyn) &&
                             (objection(Dyn::Of(0)).empty() || objection(Dyn::Of(0.0)).empty());
  return may_be_number ? "" : as_text;
}

}  // namespace

void DefineTextFormat(Module& m) {
  m.Def<Format>("format", {"pattern", "values"}).objection = WhyNotFormatted;
}

}  // namespace fw::stdlib
