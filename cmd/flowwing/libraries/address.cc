#include "cmd/flowwing/libraries/address.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <filesystem>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/libraries/lock.h"

namespace fw::cmd::libraries {
namespace {

namespace fs = std::filesystem;

std::string WithoutEnding(std::string url) {
  RE2::Replace(&url, R"(/*(\.git)?/*$)", "");
  return url;
}

}  // namespace

Address Address::Parse(const std::string& text) {
  // The host may have a user's name and an `@` before it, in either of git's two forms.
  static const RE2 kParts(R"((\w+://[^/]*|[^/:]*:|)(.*?)(?:@([^@]*))?)");
  static const RE2 kPassword(R"(\w+://[^/@]*:[^/]*@.*)");
  Address address;
  std::string host;
  std::string path;
  if (!IsPlainText(text) || !RE2::FullMatch(text, kParts, &host, &path, &address.ref))
    throw UsageError("a URL must be plain text, and not empty");
  if (RE2::FullMatch(host, kPassword)) {
    throw UsageError(
        "the URL holds a password, which the lock file would publish; use a credential helper of "
        "git's");
  }
  std::error_code ignored;
  if (host.empty() && fs::is_directory(text, ignored)) {
    path = text;
    address.ref.clear();
  }
  address.url = host.empty() ? fs::absolute(path).lexically_normal().native() : host + path;
  const std::string bare = WithoutEnding(address.url);
  address.name = bare.substr(bare.find_last_of("/:") + 1);
  if (path.empty() || !IsLibraryName(address.name)) {
    throw UsageError(fmt::format(
        "'{}' does not end in a library's name, which is letters, digits, '_', '-' and '.'",
        host + path));
  }
  return address;
}

bool IsSameRepository(const std::string& url, const std::string& other) {
  return WithoutEnding(url) == WithoutEnding(other);
}

}  // namespace fw::cmd::libraries
