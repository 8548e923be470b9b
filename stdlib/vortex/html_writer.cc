#include "stdlib/vortex/html_writer.h"

#include <algorithm>

#include "runtime/base/percent.h"
#include "runtime/base/text_limit.h"
#include "stdlib/vortex/headers.h"
#include "stdlib/vortex/url.h"

namespace fw::stdlib::http {
namespace {

using enum HtmlScanner::State;

constexpr std::string_view kHarmlessUrl = "about:invalid";
constexpr std::string_view kUseData = "Put it in a data- attribute, and have the script read that.";

bool IsUrl(std::string_view attribute) {
  return IsOneOf(attribute, {"action", "background", "cite", "codebase", "data", "formaction",
                             "href", "manifest", "ping", "poster", "src", "srcset", "xlink:href"});
}

// An animation can set any other attribute, and common frameworks run what has their prefixes.
bool IsCode(std::string_view element, std::string_view attribute) {
  const auto is_prefix = [&](std::string_view prefix) { return attribute.starts_with(prefix); };
  constexpr std::string_view kPrefixes[] = {"on", "hx-on", "x-", "v-", "@", ":"};
  return std::ranges::any_of(kPrefixes, is_prefix) || IsOneOf(attribute, {"style", "srcdoc"}) ||
         IsOneOf(element, {"animate", "set"});
}

bool IsFlag(std::string_view attribute) {
  return IsOneOf(attribute, {"", "autofocus", "checked", "disabled", "hidden", "multiple", "open",
                             "readonly", "required", "selected"});
}

// As a browser reads it: without leading spaces, tabs or line breaks, and with '\' for '/'.
std::string NormalizedUrl(std::string_view url) {
  std::string read;
  for (const char byte : url) {
    const bool is_skipped = read.empty() ? static_cast<uint8_t>(byte) <= ' '
                                         : byte == '\t' || byte == '\n' || byte == '\r';
    if (!is_skipped) read += byte == '\\' ? '/' : byte;
  }
  return read;
}

std::string_view SchemeOf(std::string_view url) {
  const size_t end = url.find_first_of(":/?#");
  return end != url.npos && url[end] == ':' ? url.substr(0, end) : "";
}

// Whether every URL that starts so is on one site.
bool FixesSite(std::string_view prefix) {
  const std::string_view scheme = SchemeOf(prefix);
  if (!scheme.empty()) prefix.remove_prefix(scheme.size() + 1);
  const bool has_host = !scheme.empty() || prefix.starts_with("//");
  return prefix.find_first_of("/?#", has_host ? prefix.find_first_not_of('/') : 0) != prefix.npos;
}

bool IsProgram(std::string_view url) {
  return IsOneOf(SchemeOf(url), {"javascript", "vbscript", "data"}) &&
         !IsOneOf(url.substr(0, url.find_first_of(";,")),
                  {"data:image/png", "data:image/jpeg", "data:image/gif", "data:image/webp"});
}

}  // namespace

std::string EscapeHtml(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    switch (byte) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped += byte;
    }
  }
  return escaped;
}

void HtmlWriter::AddSource(std::string_view markup) {
  for (const char byte : markup) {
    const bool was_quoted = scanner_.state() == kQuotedValue;
    scanner_.Take(byte);
    if (url_prefix_ && scanner_.state() != kQuotedValue) EndUrl();
    page_ += byte;
    if (!was_quoted) value_start_ = page_.size();
  }
}

Result<> HtmlWriter::AddValue(std::string_view value, Content content) {
  const HtmlScanner::State state = scanner_.state();
  if (state == kText) {
    content == Content::kText ? page_ += EscapeHtml(value) : page_ += value;
    CheckTextSize(page_.size());
    return {};
  }
  if (content == Content::kFinishedPage)
    return Refusal("a tag, a comment, a script or a style", "Markup can stand only between tags.");
  switch (state) {
    case kQuotedValue: return AddInAttribute(value, content);
    case kBeforeValue:
    case kUnquotedValue:
      return Refusal("an attribute without quotes", "Put quotes around the attribute's value.");
    case kDeclaration:
    case kComment: return Refusal("a comment or a declaration", "Move it out.");
    case kRawText:
      if (content == Content::kNumber) break;
      return Refusal(fmt::format("a <{}>", scanner_.element()),
                     scanner_.element() == "script" ? kUseData : "Choose a class by it instead.");
    case kBetweenAttributes:
    case kAfterAttributeName:
      if (IsFlag(value)) break;
      [[fallthrough]];
    default:
      return Refusal("the name of a tag or an attribute",
                     "Only a flag such as \"checked\", or nothing, may stand between attributes.");
  }
  AddSource(value);
  return {};
}

Result<> HtmlWriter::AddInAttribute(std::string_view value, Content content) {
  const std::string_view attribute = scanner_.attribute();
  if (content != Content::kNumber && IsCode(scanner_.element(), attribute)) {
    return Refusal(fmt::format("the attribute {}, which is code", attribute),
                   attribute == "style" ? "Choose a class by it instead." : kUseData);
  }
  if (IsUrl(attribute)) return AddInUrl(value);
  page_ += EscapeHtml(value);
  CheckTextSize(page_.size());
  return {};
}

// A value at the start is a URL, and any other is one part of a URL.
Result<> HtmlWriter::AddInUrl(std::string_view value) {
  const bool is_first = !url_prefix_;
  if (is_first) url_prefix_ = NormalizedUrl(std::string_view(page_).substr(value_start_));
  if (IsProgram(*url_prefix_)) return Refusal("a URL that is code", kUseData);
  if (IsOneOf(scanner_.element(), {"base", "embed", "link", "object", "script"}) &&
      !FixesSite(*url_prefix_)) {
    return Refusal(fmt::format("the site of a <{}>", scanner_.element()),
                   "Write the site or the first folder in the template itself.");
  }
  const bool is_whole = is_first && url_prefix_->empty();
  page_ += EscapeHtml(percent::Encode(value, is_whole ? kInUrl : percent::kUnreserved));
  CheckTextSize(page_.size());
  return {};
}

// Only the whole URL shows what values did: "{a}:{b}" has a scheme, and "/{a}/{b}" may have a host.
void HtmlWriter::EndUrl() {
  const std::string url = NormalizedUrl(std::string_view(page_).substr(value_start_));
  const std::string prefix = *std::exchange(url_prefix_, std::nullopt);
  const bool has_strange_scheme =
      SchemeOf(prefix).empty() && !IsOneOf(SchemeOf(url), {"", "http", "https", "mailto", "tel"});
  if (has_strange_scheme || (prefix == "/" && url.starts_with("//")))
    page_.replace(value_start_, page_.npos, kHarmlessUrl);
}

Result<std::string> HtmlWriter::Finish() {
  if (scanner_.state() == kText) return std::move(page_);
  return Fail(
      "This HTML ends inside a tag, a comment, a script or a style, after: {}\n"
      "Close it in the same template.",
      LastWords());
}

FaultPtr HtmlWriter::Refusal(std::string_view place, std::string_view advice) const {
  return Fail("Cannot put this value in {}, after: {}\n{}", place, LastWords(), advice);
}

std::string HtmlWriter::LastWords() const {
  constexpr size_t kMostShown = 40;
  size_t start = std::max(page_.size() - std::min(page_.size(), kMostShown), page_.rfind('\n') + 1);
  while (start < page_.size() && (page_[start] & 0xC0) == 0x80) ++start;
  return page_.substr(start);
}

}  // namespace fw::stdlib::http
