#include "runtime/sema/analyzer.h"

#include "runtime/sema/checker.h"

namespace fw::sema {

Analyzer::Analyzer(TypeTable& types, std::span<const StandardModule> modules)
    : checker_(std::make_unique<Checker>(types, modules)) {}

Analyzer::~Analyzer() = default;

void Analyzer::UseFiles(Files& files) { checker_->UseFiles(files); }

typed::Program Analyzer::Analyze(Source source, Diagnostics& diagnostics, StandardCode checked) {
  return checker_->Analyze(std::move(source), diagnostics, checked);
}

typed::Program Analyzer::AnalyzeEntry(Source source, bool echoes, Diagnostics& diagnostics) {
  return checker_->AnalyzeEntry(std::move(source), echoes, diagnostics);
}

void Analyzer::KeepEntry(const std::function<bool(const Global&)>& has_run) {
  checker_->KeepEntry(has_run);
}

std::string Analyzer::TypeOf(Source source, Diagnostics& diagnostics) {
  return checker_->TypeOf(std::move(source), diagnostics);
}

std::optional<Insight> Analyzer::Inspect(Source source, uint32_t offset) {
  return checker_->Inspect(std::move(source), offset);
}

}  // namespace fw::sema
