// Compile errors: each kind is declared once, as a Diag, and reported into a list.

#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "runtime/base/source.h"

namespace fw {

template <class... A>
struct Diag {
  std::string_view code;
  fmt::format_string<A...> message;
  fmt::format_string<A...> hint;
};

struct Diagnostic {
  const Source* source;
  Span span;
  std::string_view code;
  std::string message;
  std::string hint;
};

class Diagnostics {
 public:
  static constexpr size_t kMaxShown = 20;

  template <class... A>
  void Report(const Source& source, Span span, const Diag<A...>& diag,
              const std::type_identity_t<A>&... arguments) {
    Add(source, span, diag.code, diag.message, diag.hint, fmt::make_format_args(arguments...));
  }

  [[nodiscard]] const std::vector<Diagnostic>& all() const { return all_; }
  [[nodiscard]] size_t count() const { return all_.size(); }

  // Moves in those of one source, in the order of their places and without repeats.
  void Adopt(Diagnostics& other);

  // The first kMaxShown, as a person reads them.
  [[nodiscard]] std::string Render(bool colour) const;

 private:
  void Add(const Source& source, Span span, std::string_view code, fmt::string_view message,
           fmt::string_view hint, fmt::format_args arguments);

  std::vector<Diagnostic> all_;
};

// Whether output to `descriptor` may be coloured: it is a terminal, and NO_COLOR is not set.
bool UsesColour(int descriptor);

// `text` in red, if `colour` is set.
std::string InRed(std::string_view text, bool colour);

}  // namespace fw
