#include "cmd/flowwing/libraries/supply.h"

#include <re2/re2.h>

#include "cmd/flowwing/session.h"

namespace fw::cmd::libraries {
namespace {

Libraries NeedsIn(const Content& content, const Library& library) {
  const auto lock = content.find(kLockName);
  if (lock == content.end()) return {};
  return ParseLock(
      {fmt::format("{} of {} {}", kLockName, library.name, library.Version()), lock->second});
}

std::runtime_error CannotFetch(const std::string& url, const GitError& error) {
  return std::runtime_error(fmt::format("cannot fetch {}: {}", url, error.what()));
}

}  // namespace

std::string MovedTag(const Library& locked, const std::string& commit) {
  return fmt::format("the tag {} of {} has moved from {} to {}", locked.tag, locked.name,
                     locked.commit, commit);
}

// It completes an abbreviated commit. Nothing if the repository has no such commit.
std::optional<Content> Supply::Fetch(Library& library) {
  const std::optional<std::string> commit = git_.Fetch(library.url, library.commit);
  if (!commit) return std::nullopt;
  library.commit = *commit;
  std::vector<std::string> left_out;
  Content content = git_.FilesOf(*commit, left_out);
  for (const std::string& path : left_out) {
    Complain(fmt::format("flowwing: {}/{} is a symbolic link or a submodule, and is left out\n",
                         library.name, path));
  }
  // A project has one copy of each library, even if another has committed its own.
  for (const auto& [name, needed] : NeedsIn(content, library)) {
    const std::string copy = fmt::format("{}/{}/", kModulesFolder, name);
    std::erase_if(content, [&](const auto& file) { return file.first.starts_with(copy); });
  }
  return content;
}

Library Supply::Resolve(const Address& address) try {
  const auto& [url, ref, name] = address;
  const bool is_default = ref.empty() || ref == "HEAD";
  const std::string tag = "refs/tags/" + ref;
  const std::string branch = is_default ? "HEAD" : "refs/heads/" + ref;
  const std::map<std::string, std::string> commits = git_.FindRefs(url, {tag, branch});
  Library library{.name = name, .url = url, .is_direct = true};
  // No tag or branch may pose as a whole commit.
  const bool is_commit = RE2::FullMatch(ref, "[0-9a-f]{40}");
  if (commits.contains(tag) && !is_commit) {
    library.tag = ref;
    library.commit = commits.at(tag);
  } else if (commits.contains(branch) && !is_commit) {
    library.branch = is_default ? "" : ref;
    library.commit = commits.at(branch);
  } else if (RE2::FullMatch(ref, "[0-9a-f]{4,40}")) {
    library.commit = ref;
  }
  std::optional<Content> content = library.commit.empty() ? std::nullopt : Fetch(library);
  if (!content) {
    throw std::runtime_error(is_default
                                 ? fmt::format("{} has no default branch with a commit", url)
                                 : fmt::format("{} has no tag, branch or commit '{}'", url, ref));
  }
  library.hash = HashOf(*content);
  by_hash_.emplace(library.hash, *std::move(content));
  return library;
} catch (const GitError& error) {
  throw CannotFetch(address.url, error);
}

Content Supply::FetchLocked(const Library& library) try {
  std::string moved;
  if (!library.tag.empty()) {
    const std::string tag = "refs/tags/" + library.tag;
    const std::string now = git_.FindRefs(library.url, {tag})[tag];
    if (!now.empty() && now != library.commit) moved = MovedTag(library, now);
  }
  Library fetched = library;
  std::optional<Content> content = Fetch(fetched);
  if (!content) {
    throw std::runtime_error(fmt::format("{}{} no longer has the locked commit {}",
                                         moved.empty() ? "" : moved + ", and ", library.url,
                                         library.commit));
  }
  if (HashOf(*content) != library.hash) {
    throw std::runtime_error(
        fmt::format("the content of {} {} differs from the lock file\n  locked:  {}\n  fetched: {}",
                    library.name, library.Version(), library.hash, HashOf(*content)));
  }
  if (!moved.empty()) Complain(fmt::format("flowwing: {}; the locked commit is used\n", moved));
  return *std::move(content);
} catch (const GitError& error) {
  throw CannotFetch(library.url, error);
}

const Content& Supply::ContentOf(const Library& library) {
  if (const auto known = by_hash_.find(library.hash); known != by_hash_.end()) return known->second;
  std::optional<Content> content = ReadContent(modules_ / library.name);
  if (!content || HashOf(*content) != library.hash) content = FetchLocked(library);
  return by_hash_[library.hash] = *std::move(content);
}

Libraries Supply::NeedsOf(const Library& library) { return NeedsIn(ContentOf(library), library); }

}  // namespace fw::cmd::libraries
