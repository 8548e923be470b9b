// `file::glob`. fnmatch matches each name; the C library's own glob has no `**`.
//
// Invariant: `**` never follows a link, so every search ends.

#include <fnmatch.h>
#include <locale.h>

#include <filesystem>
#include <optional>
#include <set>
#include <vector>

#include "stdlib/file/file.h"
#include "stdlib/file/listing.h"

namespace fw::stdlib {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<std::string>;

// So that `?` is a character and not a byte, if the system has such a locale.
class InUtf8Locale {
 public:
  InUtf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(utf8);
  }
  ~InUtf8Locale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

// Takes one part of the pattern at a time. Between parts, each path is empty or ends with a slash.
class Search {
 public:
  Listing Run(std::string_view pattern) && {
    Paths paths = {""};
    if (io::HoldsZeroByte(pattern))
      return {.status = io::kHoldsZeroByte, .place = std::string(pattern)};
    for (size_t slash; (slash = pattern.find('/')) != pattern.npos;) {
      const std::string part(pattern.substr(0, slash));
      paths = part == "**" ? WithDirectoriesBelow(paths) : Matches(paths, part, "/");
      pattern.remove_prefix(slash + 1);
    }
    paths = pattern == "**" ? Matches(WithDirectoriesBelow(paths), "*", "")
                            : Matches(paths, std::string(pattern), "");
    // With a final slash, this also keeps only directories.
    std::erase_if(paths, [&](const std::string& path) {
      std::error_code ignored;
      return IsLiteral(pattern) && !exists(fs::symlink_status(path, ignored));
    });
    listing_.paths = std::move(paths);
    return std::move(listing_);
  }

 private:
  static bool IsLiteral(std::string_view part) { return part.find_first_of("*?[\\") == part.npos; }

  // A directory that is missing holds no match, but one that cannot be read might.
  void Visit(const std::string& directory, auto visit) {
    if (!listing_.status.ok()) return;
    ForEachEntry(directory.empty() ? "." : directory, listing_,
                 [&](const fs::directory_entry& entry) {
                   const std::string& path = entry.path().native();
                   visit(entry, path.c_str() + path.rfind('/') + 1);
                 });
    if (IsMissing(listing_.status) || listing_.status.code() == ELOOP) listing_.status = io::kOk;
  }

  Paths Matches(const Paths& directories, const std::string& part, const char* ending) {
    Paths matches;
    for (const std::string& directory : directories) {
      if (IsLiteral(part)) {
        matches.push_back(directory + part + ending);
        continue;
      }
      Visit(directory, [&](const fs::directory_entry& /*entry*/, const char* name) {
        if (NameMatches(part, name)) matches.push_back(directory + name + ending);
      });
    }
    return matches;
  }

  // ASCII needs no locale, and is matched several times as fast without one.
  static bool NameMatches(const std::string& part, std::string_view name) {
    std::optional<InUtf8Locale> locale;
    if (std::ranges::any_of(name, [](char byte) { return (byte & 0x80) != 0; })) locale.emplace();
    return fnmatch(part.c_str(), name.data(), FNM_PERIOD) == 0;
  }

  Paths WithDirectoriesBelow(Paths pending) {
    std::set<std::string> found;
    while (!pending.empty()) {
      const auto [directory, is_new] = found.insert(std::move(pending.back()));
      pending.pop_back();
      if (!is_new) continue;
      Visit(*directory, [&](const fs::directory_entry& entry, const char* name) {
        std::error_code gone;
        if (*name != '.' && !entry.is_symlink(gone) && entry.is_directory(gone))
          pending.push_back(*directory + name + "/");
      });
    }
    return {found.begin(), found.end()};
  }

  Listing listing_;
};

Fallible<List<Str>*> Glob(Context& cx, const std::string& pattern) {
  return SortedListing(cx, pattern, [](const std::string& text) { return Search().Run(text); });
}

}  // namespace

void DefineGlob(Module& m) { m.Def<Glob>("glob", {"pattern"}); }

}  // namespace fw::stdlib
