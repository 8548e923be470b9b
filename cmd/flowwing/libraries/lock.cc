#include "cmd/flowwing/libraries/lock.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <boost/json/serialize.hpp>
#include <boost/json/stream_parser.hpp>
#include <stdexcept>

#include "runtime/base/utf8.h"

namespace fw::cmd::libraries {
namespace {

namespace json = boost::json;

constexpr int64_t kVersion = 1;

bool IsCommit(const std::string& text) { return RE2::FullMatch(text, "[0-9a-f]{40}"); }
bool IsHash(const std::string& text) { return RE2::FullMatch(text, "sha256:[0-9a-f]{64}"); }

struct Member {
  std::string_view key;
  std::string Library::* text;
  bool (*is_valid)(const std::string&);
  std::string_view rule;
  bool is_optional = false;
};

constexpr Member kMembers[] = {
    {"name", &Library::name, IsLibraryName, "letters, digits, '_', '-' and '.'"},
    {"url", &Library::url, IsPlainText, "a git URL"},
    {"tag", &Library::tag, IsPlainText, "a tag's name", true},
    {"branch", &Library::branch, IsPlainText, "a branch's name", true},
    {"commit", &Library::commit, IsCommit, "40 hexadecimal digits"},
    {"hash", &Library::hash, IsHash, "'sha256:' and 64 hexadecimal digits"},
};

[[noreturn]] void Refuse(const Source& lock, std::string_view reason) {
  throw std::runtime_error(fmt::format("{}: {}", lock.name(), reason));
}

json::object ParseObject(const Source& lock) {
  if (utf8::HasUtf16Mark(lock.text())) Refuse(lock, "it is in UTF-16; save it as UTF-8");
  json::stream_parser parser;
  json::error_code error;
  const size_t parsed = parser.write(lock.text(), error);
  if (!error) parser.finish(error);
  if (error) {
    const uint32_t line = lock.PositionOf(parsed).line;
    const bool is_conflict = lock.Text(lock.Line(line)).starts_with("<<<<<<<");
    Refuse(lock, fmt::format("line {} {}", line,
                             is_conflict ? "starts a merge conflict that is not resolved"
                                         : "is not valid JSON"));
  }
  json::value whole = parser.release();
  return whole.is_object() ? std::move(whole.get_object()) : json::object();
}

Library ParseLibrary(const Source& lock, json::object entry, size_t number) {
  Library library;
  for (const auto& [key, text, is_valid, rule, is_optional] : kMembers) {
    const json::value& value = entry[key];
    if (value.is_null() && is_optional) continue;
    if (value.is_string()) library.*text = value.get_string();
    if (!is_valid(library.*text))
      Refuse(lock, fmt::format("library {} needs a \"{}\" that is {}", number, key, rule));
  }
  if (!entry["direct"].is_bool())
    Refuse(lock, fmt::format("library {} needs a \"direct\" that is true or false", number));
  library.is_direct = entry["direct"].get_bool();
  return library;
}

}  // namespace

std::string Library::Version() const {
  constexpr size_t kShownDigits = 7;
  const std::string& label = tag.empty() ? branch : tag;
  const std::string digits = commit.substr(0, kShownDigits);
  return label.empty() ? digits : fmt::format("{} ({})", label, digits);
}

Libraries ParseLock(const Source& lock) {
  json::object whole = ParseObject(lock);
  const int64_t* version = whole["version"].if_int64();
  if (version == nullptr || *version < 1)
    Refuse(lock, "it needs a \"version\" that is a whole number, such as 1");
  if (*version > kVersion) {
    Refuse(lock, fmt::format("it has version {}, and this flowwing reads only up to {}; upgrade it",
                             *version, kVersion));
  }
  if (!whole["libraries"].is_array()) Refuse(lock, "it needs an array of \"libraries\"");
  Libraries libraries;
  for (const json::value& entry : whole["libraries"].get_array()) {
    const Library library = ParseLibrary(
        lock, entry.is_object() ? entry.get_object() : json::object(), libraries.size() + 1);
    if (!libraries.emplace(library.name, library).second)
      Refuse(lock, fmt::format("it lists {} twice", library.name));
  }
  return libraries;
}

// A member has a line of its own, so that changes to it can be reviewed and merged.
std::string LockText(const Libraries& libraries) {
  std::string entries;
  for (const auto& [name, library] : libraries) {
    entries += entries.empty() ? "\n    {\n" : ",\n    {\n";
    for (const Member& member : kMembers) {
      const std::string_view text = library.*member.text;
      if (!text.empty())
        entries += fmt::format("      \"{}\": {},\n", member.key, json::serialize(text));
    }
    entries += fmt::format("      \"direct\": {}\n    }}", library.is_direct);
  }
  return fmt::format("{{\n  \"version\": {},\n  \"libraries\": [{}\n  ]\n}}\n", kVersion, entries);
}

bool IsLibraryName(const std::string& name) { return RE2::FullMatch(name, R"(\w[\w.-]{0,99})"); }

bool IsPlainText(const std::string& text) {
  static const RE2 kPlain(R"(\P{Cc}+)");
  return RE2::FullMatch(text, kPlain);
}

}  // namespace fw::cmd::libraries
