// Compile errors and warnings: each kind is declared once, as a Diag, and reported into a list.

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

  // For an error in a generic: what led to it, from the nearest use outwards.
  struct Use {
    const Source* source;
    Span span;
    std::string name;  // As in "largest<Point>".
  };
  std::vector<Use> uses;
  bool is_warning = false;

  [[nodiscard]] std::string_view severity() const { return is_warning ? "warning" : "error"; }
};

class Diagnostics {
 public:
  static constexpr size_t kMaxShown = 20;

  template <class... A>
  void Report(const Source& source, Span span, const Diag<A...>& diag,
              const std::type_identity_t<A>&... arguments) {
    Add(source, span, diag.code, diag.message, diag.hint, fmt::make_format_args(arguments...));
  }

  void Add(Diagnostic diagnostic) { all_.push_back(std::move(diagnostic)); }

  // Gives the last one a hint that fits it better than its kind's, if it is the one at `span`.
  void Advise(Span span, std::string hint);

  [[nodiscard]] const std::vector<Diagnostic>& all() const { return all_; }
  [[nodiscard]] size_t count() const { return all_.size(); }

  // Moves in those of one file, in the order of their places there and without repeats.
  void Adopt(Diagnostics& other);

  // The first `limit`, as a person reads them.
  [[nodiscard]] std::string Render(bool colour, size_t limit = kMaxShown) const;

 private:
  void Add(const Source& source, Span span, std::string_view code, fmt::string_view message,
           fmt::string_view hint, fmt::format_args arguments);

  std::vector<Diagnostic> all_;
};

// "1 value", "2 values".
std::string Counted(size_t count, std::string_view noun);

// Whether output to `descriptor` may be coloured: it is a terminal, and NO_COLOR is not set.
bool UsesColour(int descriptor);

// `text` in red, if `colour` is set.
std::string InRed(std::string_view text, bool colour);

}  // namespace fw
