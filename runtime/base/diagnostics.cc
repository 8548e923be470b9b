#include "runtime/base/diagnostics.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <span>

namespace fw {

void Diagnostics::Add(const Source& source, Span span, std::string_view code,
                      fmt::string_view message, fmt::string_view hint, fmt::format_args arguments) {
  all_.push_back({.source = &source,
                  .span = span,
                  .code = code,
                  .message = fmt::vformat(message, arguments),
                  .hint = fmt::vformat(hint, arguments)});
}

void Diagnostics::SortFrom(size_t first) {
  const std::span<Diagnostic> recent = std::span(all_).subspan(first);
  std::ranges::stable_sort(recent, {}, [](const Diagnostic& d) { return d.span.begin; });
  const auto repeats = std::ranges::unique(recent, [](const Diagnostic& a, const Diagnostic& b) {
    return a.span.begin == b.span.begin && a.message == b.message;
  });
  all_.resize(all_.size() - repeats.size());
}

std::string Diagnostics::Render(bool colour) const {
  std::string text;
  for (const Diagnostic& diagnostic : std::span(all_).first(std::min(count(), kMaxShown))) {
    text += fmt::format("{}: {}: {}\n{}  hint: {}\n", diagnostic.source->Place(diagnostic.span),
                        InRed(fmt::format("error[{}]", diagnostic.code), colour),
                        diagnostic.message, diagnostic.source->Excerpt(diagnostic.span),
                        diagnostic.hint);
  }
  if (count() > kMaxShown) text += fmt::format("Stopped after {} errors.\n", kMaxShown);
  return text;
}

bool UsesColour(int descriptor) {
  const char* no_colour = std::getenv("NO_COLOR");
  return (no_colour == nullptr || *no_colour == '\0') && isatty(descriptor) == 1;
}

std::string InRed(std::string_view text, bool colour) {
  return colour ? fmt::format("\x1b[91m{}\x1b[0m", text) : std::string(text);
}

}  // namespace fw
