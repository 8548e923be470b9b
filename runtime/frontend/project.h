// Many files at once, as an editor has them.
//
// Invariant: an Overlay asks the disk each question once, so all that uses it sees the same files.

#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "runtime/frontend/analyzer.h"

namespace fw::frontend {

// The file system, with texts that have not been saved in place of some files.
class Overlay final : public Files {
 public:
  void Put(const std::filesystem::path& file, std::string text);
  // Throws std::system_error.
  std::string_view TextOf(const std::filesystem::path& file);

  Location Locate(std::string_view target, bool is_path, const std::filesystem::path& directory,
                  std::span<const StandardModule> modules) override;
  std::string Identify(const std::filesystem::path& file) override;
  Source Read(const std::filesystem::path& file) override;

 private:
  std::map<std::string, std::string> texts_;  // By identity.
  std::map<std::string, std::string> identities_;
  std::map<std::tuple<std::string, bool, std::string>, Location> locations_;
};

using ListScripts = std::function<std::vector<std::filesystem::path>()>;

// Whether any of some scripts may bring a file, going by its name alone. They are read on first
// use.
class MayBeBrought {
 public:
  MayBeBrought(Files& files, ListScripts list_scripts)
      : files_(files), list_scripts_(std::move(list_scripts)) {}

  bool operator()(const Source& source);

 private:
  void AddNamesIn(const std::filesystem::path& script);

  Files& files_;
  ListScripts list_scripts_;  // Empty once they have been read.
  std::set<std::string> names_;
};

// One checking of some files, none of which is to be run.
struct Analysis {
  Analysis(Files& files, std::span<const StandardModule> modules);

  // Null if it cannot be read.
  const sema::Unit* Check(const std::filesystem::path& file);

  TypeTable types;
  Analyzer analyzer;
  Diagnostics errors;
};

}  // namespace fw::frontend
