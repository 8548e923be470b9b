#include "stdlib/vortex/conditions.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "stdlib/vortex/date.h"
#include "stdlib/vortex/headers.h"
#include "stdlib/vortex/url.h"

namespace fw::stdlib::http {
namespace {

std::string_view Opaque(std::string_view tag) { return tag.substr(tag.starts_with("W/") ? 2 : 0); }

bool MatchStrongly(std::string_view a, std::string_view b) { return a == b && a == Opaque(a); }
bool MatchWeakly(std::string_view a, std::string_view b) { return Opaque(a) == Opaque(b); }

bool ListsTag(std::string_view list, std::string_view tag, auto match) {
  return list == "*" || AnyItem(list, [&](std::string_view item) { return match(item, tag); });
}

bool FailsPrecondition(const Representation& file, std::string_view headers) {
  const std::string tags = FindHeader(headers, "If-Match");
  if (!tags.empty()) return !ListsTag(tags, file.entity_tag, MatchStrongly);
  const auto date = ParseDate(FindHeader(headers, "If-Unmodified-Since"));
  return date && file.modified > *date;
}

bool IsCached(const Representation& file, std::string_view headers) {
  const std::string tags = FindHeader(headers, "If-None-Match");
  if (!tags.empty()) return ListsTag(tags, file.entity_tag, MatchWeakly);
  const auto date = ParseDate(FindHeader(headers, "If-Modified-Since"));
  return date && file.modified <= *date;
}

bool MayResume(const Representation& file, std::string_view headers) {
  const std::string version = FindHeader(headers, "If-Range");
  return version.empty() || MatchStrongly(version, file.entity_tag) ||
         ParseDate(version) == file.modified;
}

// It saturates, since a position past the end of any file is still valid.
std::optional<uint64_t> ParsePosition(std::string_view digits) {
  uint64_t position = UINT64_MAX;
  if (digits.empty() || std::from_chars(digits.begin(), digits.end(), position).ptr != digits.end())
    return std::nullopt;
  return position;
}

std::optional<Selection> SelectRange(std::string_view range, uint64_t size) {
  if (!EqualsIgnoringCase(TakeUntil(range, '='), "bytes") || range.find('-') == range.npos)
    return std::nullopt;
  const std::string_view from = TakeUntil(range, '-');
  if (from.empty()) {
    const auto suffix = ParsePosition(range);
    if (!suffix || size == 0) return std::nullopt;
    const uint64_t length = std::min(*suffix, size);
    return length == 0 ? Selection{416} : Selection{206, size - length, length};
  }
  const auto first = ParsePosition(from);
  const auto last = range.empty() ? UINT64_MAX : ParsePosition(range);
  if (!first || !last || *last < *first) return std::nullopt;
  if (*first >= size) return Selection{416};
  return Selection{206, *first, std::min(*last, size - 1) - *first + 1};
}

}  // namespace

Selection Select(const Representation& file, std::string_view headers, bool is_get) {
  if (FailsPrecondition(file, headers)) return {412};
  if (IsCached(file, headers)) return {304};
  const Selection whole{200, 0, file.size};
  if (!is_get || !MayResume(file, headers)) return whole;
  return SelectRange(FindHeader(headers, "Range"), file.size).value_or(whole);
}

}  // namespace fw::stdlib::http
