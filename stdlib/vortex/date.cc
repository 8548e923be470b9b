#include "stdlib/vortex/date.h"

#include <clocale>

namespace fw::stdlib::http {
namespace {

constexpr const char* kFormats[] = {"%a, %d %b %Y %H:%M:%S GMT", "%A, %d-%b-%y %H:%M:%S GMT",
                                    "%a %b %e %H:%M:%S %Y"};

// C code that a script calls may have changed the process's locale.
locale_t CLocale() {
  static const locale_t locale = newlocale(LC_ALL_MASK, "C", nullptr);
  return locale;
}

}  // namespace

std::string FormatDate(std::time_t moment) {
  std::tm fields{};
  gmtime_r(&moment, &fields);
  char text[48];
  return {text, strftime_l(text, sizeof text, kFormats[0], &fields, CLocale())};
}

std::optional<std::time_t> ParseDate(const std::string& text) {
  for (const char* format : kFormats) {
    std::tm fields{};
    const char* end = strptime_l(text.c_str(), format, &fields, CLocale());
    if (end != nullptr && *end == '\0') return timegm(&fields);
  }
  return std::nullopt;
}

std::string_view DateLine() {
  [[clang::no_destroy]] static std::string line;
  static constinit std::time_t second = -1;
  if (const std::time_t now = std::time(nullptr); now != second) {
    line = "Date: " + FormatDate(now) + "\r\n";
    second = now;
  }
  return line;
}

}  // namespace fw::stdlib::http
