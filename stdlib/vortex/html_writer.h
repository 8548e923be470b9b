// Joins a page's own markup with values, each made safe for the place where it lands.
//
// Invariant: a finished page ends between tags, as it starts, so it can stand inside another.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/object/fault.h"
#include "stdlib/vortex/html_scanner.h"

namespace fw::stdlib::http {

// Safe between tags, and in an attribute with either kind of quote.
std::string EscapeHtml(std::string_view text);

class HtmlWriter {
 public:
  enum class Content { kText, kNumber, kFinishedPage };

  void AddSource(std::string_view markup);
  Result<> AddValue(std::string_view value, Content content);
  Result<std::string> Finish();

 private:
  Result<> AddInAttribute(std::string_view value, Content content);
  Result<> AddInUrl(std::string_view value);
  void EndUrl();
  [[nodiscard]] FaultPtr Refusal(std::string_view place, std::string_view advice) const;
  [[nodiscard]] std::string LastWords() const;

  HtmlScanner scanner_;
  std::string page_;
  size_t value_start_ = 0;                 // Of the latest quoted attribute.
  std::optional<std::string> url_prefix_;  // What the source has before the first hole of this URL.
};

}  // namespace fw::stdlib::http
