#include "runtime/base/diagnostics.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <span>
#include <utility>

namespace fw {
namespace {

constexpr int kRed = 91;
constexpr int kYellow = 93;

std::string Painted(std::string_view text, int code, bool colour) {
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

}  // namespace

void Diagnostics::Add(const Source& source, Span span, std::string_view code,
                      fmt::string_view message, fmt::string_view hint, fmt::format_args arguments) {
  all_.push_back({.source = &source,
                  .span = span,
                  .code = code,
                  .message = fmt::vformat(message, arguments),
                  .hint = fmt::vformat(hint, arguments)});
}

void Diagnostics::Advise(Span span, std::string hint) {
  if (!hint.empty() && !all_.empty() && all_.back().span.begin == span.begin) {
    all_.back().hint = std::move(hint);
  }
}

void Diagnostics::Adopt(Diagnostics& other) {
  std::vector<Diagnostic> adopted = std::exchange(other.all_, {});
  std::ranges::stable_sort(adopted, {}, [](const Diagnostic& each) {
    return each.uses.empty() ? each.span.begin : each.uses.back().span.begin;
  });
  std::ranges::unique_copy(adopted, std::back_inserter(all_), [](const auto& a, const auto& b) {
    return a.span.begin == b.span.begin && a.message == b.message;
  });
}

std::string Diagnostics::Render(bool colour, size_t limit) const {
  std::string text;
  for (const Diagnostic& diagnostic : std::span(all_).first(std::min(count(), limit))) {
    const std::string label = fmt::format("{}[{}]", diagnostic.severity(), diagnostic.code);
    text += fmt::format("{}: {}: {}\n{}  hint: {}\n", diagnostic.source->Place(diagnostic.span),
                        Painted(label, diagnostic.is_warning ? kYellow : kRed, colour),
                        diagnostic.message, diagnostic.source->Excerpt(diagnostic.span),
                        diagnostic.hint);
    for (const auto& [source, span, name] : diagnostic.uses)
      text +=
          fmt::format("  in {}, used at {}\n{}", name, source->Place(span), source->Excerpt(span));
  }
  if (count() > limit) text += fmt::format("Stopped after {}.\n", Counted(limit, "error"));
  return text;
}

std::string Counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

bool UsesColour(int descriptor) {
  const char* no_colour = std::getenv("NO_COLOR");
  return (no_colour == nullptr || *no_colour == '\0') && isatty(descriptor) == 1;
}

std::string InRed(std::string_view text, bool colour) { return Painted(text, kRed, colour); }

}  // namespace fw
