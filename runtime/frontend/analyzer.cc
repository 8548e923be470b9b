#include "runtime/frontend/analyzer.h"

#include <system_error>

#include "runtime/frontend/errors.h"
#include "runtime/syntax/parser.h"

namespace fw::frontend {

Source SourceOf(const StandardModule& module, Module& natives) {
  module.define(natives);
  return {fmt::format("<{}>", module.name), natives.Complete(module.source()), true};
}

std::string_view StandardName(const Source& source) {
  return std::string_view(source.name()).substr(1, source.name().size() - 2);
}

Analyzer::Analyzer(TypeTable& types, std::span<const StandardModule> modules, StandardCode checked)
    : modules_(modules), checker_(types, arena_, *this, checked) {}

typed::Program Analyzer::Analyze(Source source, Diagnostics& diagnostics) {
  sema::Unit& unit = Parse(std::move(source));
  Check(unit, diagnostics);
  return Finish(unit);
}

sema::Unit& Analyzer::Parse(Source source, Surroundings* surroundings) {
  File& file = Add(std::move(source));
  if (surroundings == nullptr) return file;
  file.scope = sema::Scope(&surroundings->scope);
  file.modules = surroundings->modules;
  return file;
}

void Analyzer::Check(sema::Unit& unit, Diagnostics& diagnostics, sema::Index* index) {
  diagnostics_ = &diagnostics;
  checker_.RecordInto(index);
  Check(static_cast<File&>(unit));
  checker_.RecordInto(nullptr);
  std::erase_if(by_key_, [&](const auto& known) {
    return known.second == nullptr || known.second == &unit || known.second->has_errors;
  });
}

const sema::Unit& Analyzer::CheckOnce(const std::filesystem::path& path, Diagnostics& diagnostics) {
  diagnostics_ = &diagnostics;
  File*& file = by_key_["file " + files_->Identify(path)];
  if (file == nullptr) Check(*(file = &Add(files_->Read(path))));
  return *file;
}

typed::Program Analyzer::Finish(sema::Unit& unit) {
  if (diagnostics_->count() == 0) checker_.CheckUsedCode(unit);
  unfinished_.push_back(&unit);
  typed::Program program = checker_.Join(unfinished_);
  for (sema::Unit* each : std::exchange(unfinished_, {})) diagnostics_->Adopt(each->diagnostics);
  return program;
}

Analyzer::File& Analyzer::Add(Source source, Module natives) {
  File& file = all_.emplace_back(File{{.source = std::move(source),
                                       .scope = sema::Scope(checker_.builtins()),
                                       .natives = std::move(natives)}});
  file.tree = syntax::Parse(file.source, syntax_arena_, file.diagnostics, &arena_);
  if (watcher_) watcher_(file);
  return file;
}

Analyzer::File& Analyzer::Add(const StandardModule& module) {
  Module natives;
  Source source = SourceOf(module, natives);
  return Add(std::move(source), std::move(natives));
}

const sema::Unit& Analyzer::Standard(std::string_view name) {
  File*& file = by_key_[std::string(name)];
  if (file != nullptr) return *file;
  Check(*(file = &Add(*FindStandardModule(name, modules_))));
  return *unfinished_.emplace_back(file);
}

void Analyzer::Check(File& file) {
  checker_.Check(file);
  file.is_loading = false;
  file.has_errors = file.diagnostics.count() > 0;
  diagnostics_->Adopt(file.diagnostics);
}

const sema::Unit* Analyzer::Import(const syntax::Bring& bring, sema::Unit& importer) {
  const auto [target, span] = bring.target;
  auto& here = static_cast<File&>(importer);
  const File* brought = Load(bring, here);
  here.may_lack_names |= brought == nullptr || brought->is_loading || brought->has_errors;
  if (brought != nullptr && (brought->is_loading || brought->leads_to_cycle)) {
    here.leads_to_cycle = true;
    here.Report(span, kCircularReference, target);
    return nullptr;
  }
  if (brought != nullptr && brought->has_errors) here.Report(span, kFileContainsErrors, target);
  return brought;
}

// Checks the file first if this is the first time that it is brought.
Analyzer::File* Analyzer::Load(const syntax::Bring& bring, File& importer) {
  constexpr int kMaxDepth = 500;
  const auto [target, span] = bring.target;
  const std::filesystem::path from = importer.source.name();
  const auto [path, standard] =
      importer.source.is_standard()
          ? Location{.standard = FindStandardModule(target, modules_)}
          : files_->Locate(target, bring.is_path, from.parent_path(), modules_);
  if (standard == nullptr && path.empty()) {
    importer.Report(span, kFileNotFound, target);
    return nullptr;
  }
  if (standard == nullptr && bring_depth_ == 0)
    by_key_["file " + files_->Identify(from)] = &importer;
  File*& file =
      by_key_[standard != nullptr ? std::string(standard->name) : "file " + files_->Identify(path)];
  if (file != nullptr) return file;
  if (bring_depth_ == kMaxDepth) {
    importer.Report(span, kBroughtTooDeeply, kMaxDepth);
    return nullptr;
  }
  try {
    file = standard != nullptr ? &Add(*standard) : &Add(files_->Read(path));
  } catch (const std::system_error& error) {
    importer.Report(span, kFileUnreadable, error.what());
    return nullptr;
  }
  file->is_brought = true;
  ++bring_depth_;
  Check(*file);
  --bring_depth_;
  if (!file->has_errors) unfinished_.push_back(file);
  return file;
}

}  // namespace fw::frontend
