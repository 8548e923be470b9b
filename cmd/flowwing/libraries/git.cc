#include "cmd/flowwing/libraries/git.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <boost/json/serialize.hpp>
#include <cstdlib>

#include "cmd/flowwing/files.h"
#include "runtime/base/source.h"
#include "runtime/io/launch.h"

namespace fw::cmd::libraries {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRepository = "repository";
constexpr const char* kInput = "input";
constexpr const char* kOutput = "output";
constexpr const char* kErrors = "errors";

// A few bytes of a repository can stand for any amount of files.
constexpr uintmax_t kMostOutput = kMaxSourceBytes;

std::string Trimmed(std::string text) {
  text.erase(text.find_last_not_of(" \r\n") + 1);
  return text;
}

}  // namespace

Git::Git(fs::path folder, const HeldSignals& signals)
    : folder_(std::move(folder)), signals_(signals) {
  // A hook of the user's own repository may be what runs us, and these would then lead there.
  for (const char* name : {"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
                           "GIT_OBJECT_DIRECTORY", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE"}) {
    unsetenv(name);
  }
  // Other kinds of URL name a program to run.
  setenv("GIT_ALLOW_PROTOCOL", "file:git:http:https:ssh", /*overwrite=*/0);
}

std::string Git::Run(std::vector<std::string> arguments, std::string_view input) {
  arguments.insert(arguments.begin(),
                   {"git", "--git-dir", scratch_ / kRepository, "-c", "core.hooksPath=/dev/null",
                    "-c", "gc.auto=0", "-c", "maintenance.auto=false"});
  for (const char* name : {kInput, kOutput, kErrors}) fs::remove(scratch_ / name);
  CreateFile(scratch_ / kInput, input);
  const io::Descriptor standard[] = {
      io::Descriptor(open((scratch_ / kInput).c_str(), O_RDONLY | O_CLOEXEC)),
      CreateFile(scratch_ / kOutput, ""), CreateFile(scratch_ / kErrors, "")};
  const io::ProcessTree tree;
  io::Expected<pid_t> git = io::Launch(arguments, folder_, standard);
  if (!git.ok()) throw std::runtime_error(fmt::format("cannot run git: {}", git.status().reason()));
  const int status = AwaitEnd(git.value(), tree);
  if (status == 0) return ReadBytes(scratch_ / kOutput);
  const std::string reason = Trimmed(ReadBytes(scratch_ / kErrors));
  throw GitError(reason.empty() ? fmt::format("git ended with status {}", status) : reason);
}

int Git::AwaitEnd(pid_t git, const io::ProcessTree& tree) {
  constexpr std::chrono::milliseconds kLookInterval{50};
  while (true) {
    const bool goes_on = signals_.Wait(HeldSignals::Clock::now() + kLookInterval);
    const bool has_ended = HasEnded(git);
    const bool fits = fs::file_size(scratch_ / kOutput) <= kMostOutput;
    if (goes_on && fits && !has_ended) continue;
    if (!has_ended) tree.Kill(git);
    const int status = ShellStatus(Reap(git));
    if (!goes_on) throw std::runtime_error("interrupted");
    if (!fits) throw GitError(fmt::format("it is larger than {} MiB", kMostOutput >> 20));
    return status;
  }
}

std::optional<std::string> Git::Try(std::vector<std::string> arguments) try {
  return Run(std::move(arguments));
} catch (const GitError&) {
  return std::nullopt;
}

// An annotated tag is listed twice, and the entry that ends in ^{} has its commit.
std::map<std::string, std::string> Git::FindRefs(const std::string& url,
                                                 const std::vector<std::string>& refs) {
  static const RE2 kEntry(R"(([0-9a-f]+)\t([^\n^]*)(\^\{\})?\n)", RE2::Latin1);
  std::vector<std::string> arguments = {"ls-remote", "--", url};
  for (const std::string& ref : refs) arguments.insert(arguments.end(), {ref, ref + "^{}"});
  const std::string listing = Run(std::move(arguments));
  re2::StringPiece rest(listing);
  std::map<std::string, std::string> commits;
  for (std::string commit, ref, peeled; RE2::Consume(&rest, kEntry, &commit, &ref, &peeled);) {
    if (!peeled.empty() || !commits.contains(ref)) commits[ref] = commit;
  }
  return commits;
}

// Not every server gives out one commit alone, and none knows an abbreviated one.
std::optional<std::string> Git::Fetch(const std::string& url, const std::string& commit) {
  const auto start_afresh = [&] {
    fs::remove_all(scratch_ / kRepository);
    Run({"init", "--quiet", "--bare", "--template="});
  };
  start_afresh();
  if (!Try({"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--depth=1", "--", url,
            commit})) {
    start_afresh();
    Run({"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", url,
         "+refs/heads/*:refs/fetched/heads/*", "+refs/tags/*:refs/fetched/tags/*"});
  }
  const std::optional<std::string> whole = Try({"rev-parse", "--verify", commit + "^{commit}"});
  return whole && whole->starts_with(commit) ? std::optional(Trimmed(*whole)) : std::nullopt;
}

Content Git::FilesOf(const std::string& commit, std::vector<std::string>& left_out) {
  static const RE2 kEntry(R"((\d+) \w+ ([0-9a-f]+)\t([^\x00]*)\x00)", RE2::Latin1);
  static const RE2 kHeading(R"(\n?[0-9a-f]+ blob (\d+)\n)", RE2::Latin1);
  const std::string listing = Run({"ls-tree", "-r", "-z", "--full-tree", commit});
  re2::StringPiece entries(listing);
  std::vector<std::string> paths;
  std::string objects;
  for (std::string mode, object, path; RE2::Consume(&entries, kEntry, &mode, &object, &path);) {
    if (!IsSafePath(path))
      throw GitError(fmt::format("it has a file at {}, which is not allowed",
                                 boost::json::serialize(std::string_view(path))));
    const bool is_plain = mode.starts_with("100");
    (is_plain ? paths : left_out).push_back(path);
    if (is_plain) objects += object + "\n";
  }
  const std::string printed = Run({"cat-file", "--batch"}, objects);
  re2::StringPiece rest(printed);
  Content content;
  for (const std::string& path : paths) {
    size_t size = 0;
    if (!RE2::Consume(&rest, kHeading, &size) || size > rest.size())
      throw GitError(fmt::format("its file '{}' is damaged", path));
    content[path] = std::string(rest.substr(0, size));
    rest.remove_prefix(size);
  }
  return content;
}

}  // namespace fw::cmd::libraries
