#include "stdlib/vortex/settings.h"

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <string_view>

namespace fw::stdlib::http {

int64_t Setting(const char* variable, int64_t fallback) {
  const char* set = std::getenv(variable);
  const std::string_view text = set != nullptr ? set : "";
  if (text.empty()) return fallback;
  int64_t value = 0;
  if (std::from_chars(text.begin(), text.end(), value).ptr == text.end() && value > 0) return value;
  [[clang::no_destroy]] static std::set<std::string_view> warned;
  if (warned.insert(variable).second) {
    std::fprintf(stderr,
                 "flowwing: %s is ignored; set it to a positive whole number, such as %ld\n",
                 variable, fallback);
  }
  return fallback;
}

}  // namespace fw::stdlib::http
