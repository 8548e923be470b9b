// The front end: a script and all that it brings in, a typed program out. It reads and parses each
// file once, and has the checker check it before the file that brings it.

#pragma once

#include <deque>
#include <map>
#include <span>

#include "runtime/frontend/locate.h"
#include "runtime/sema/checker.h"

namespace fw::frontend {

using sema::StandardCode;

// What is visible around a file that is part of something larger, as an entry at a prompt is.
struct Surroundings {
  sema::Scope scope;
  std::map<std::string_view, sema::ModuleScope> modules;
};

// With the declarations of its `natives`, so that they are checked like any other.
Source SourceOf(const StandardModule& module, Module& natives);
// Of the module that such a source is.
std::string_view StandardName(const Source& source);

// Owns the sources and trees that programs and diagnostics point to.
class Analyzer final : private sema::Importer {
 public:
  Analyzer(TypeTable& types, std::span<const StandardModule> modules,
           StandardCode checked = StandardCode::kAll);

  // In place of the file system.
  void UseFiles(Files& files) { files_ = &files; }

  // The source's name is the path that its `bring`s start from. The program is of use only if
  // nothing was reported.
  typed::Program Analyze(Source source, Diagnostics& diagnostics);

  // Analyze in steps, for tools. A file with errors is read again when it is next brought.
  sema::Unit& Parse(Source source, Surroundings* surroundings = nullptr);
  void Check(sema::Unit& unit, Diagnostics& diagnostics, sema::Index* index = nullptr);
  // Of `unit`, and of the sound files that have been brought since the last program.
  typed::Program Finish(sema::Unit& unit);

  // For a tool that looks at many files, and runs none: checks this one, unless that has been done
  // because another brings it. Throws std::system_error if it cannot be read.
  const sema::Unit& CheckOnce(const std::filesystem::path& path, Diagnostics& diagnostics);

  // Frees the syntax trees, after which nothing more may be checked. Typed programs do not need
  // them.
  void DropSyntax() { syntax_arena_ = {}; }

  // Is given each file between its parsing and its checking.
  void Watch(std::function<void(sema::Unit&)> watcher) { watcher_ = std::move(watcher); }

  sema::Checker& checker() { return checker_; }
  Arena& arena() { return arena_; }
  [[nodiscard]] std::span<const StandardModule> modules() const { return modules_; }

 private:
  struct File : sema::Unit {
    bool is_loading = true;
    bool leads_to_cycle = false;
    bool has_errors = false;
  };

  const sema::Unit* Import(const syntax::Bring& bring, sema::Unit& importer) override;
  const sema::Unit& Standard(std::string_view name) override;
  File* Load(const syntax::Bring& bring, File& importer);
  File& Add(Source source, Module natives = {});
  File& Add(const StandardModule& module);
  void Check(File& file);

  std::span<const StandardModule> modules_;
  Files file_system_;
  Files* files_ = &file_system_;
  std::function<void(sema::Unit&)> watcher_;
  Arena arena_;
  Arena syntax_arena_;
  sema::Checker checker_;
  std::deque<File> all_;
  std::map<std::string, File*> by_key_;
  std::vector<sema::Unit*> unfinished_;  // Brought and sound, but in no program yet.
  Diagnostics* diagnostics_ = nullptr;
  int bring_depth_ = 0;
};

}  // namespace fw::frontend
