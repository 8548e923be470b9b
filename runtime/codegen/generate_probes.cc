// Probes, and the tables of sites and locals that go with them.

#include "runtime/codegen/generator.h"

namespace fw::codegen {

void Generator::NoteLocal(const Variable& variable, int32_t closure_offset) {
  if (!linker_.is_debugged() || variable.name.empty() || variable.is_file_level) return;
  view_.last_local = linker_.program_.arena.New<Local>(
      &variable, SlotOf(variable), !IsInSlot(variable), closure_offset, view_.last_local);
}

void Generator::BeginSite(Span span, const typed::Probe* statement, bool starts_line) {
  auto& sites = linker_.sites_;
  code_.site = sites.emplace_back(
      linker_.program_.arena.New<Site>(&function_, span, statement, view_.last_local,
                                       static_cast<uint32_t>(sites.size()), starts_line));
}

void Generator::ProbeEntry() {
  if (linker_.options_.probing == Probing::kNone || typed_.source->is_standard()) return;
  BeginSite(typed_.span, nullptr, /*starts_line=*/false);
  code_.Probe(typed_.span, ProbeKind::kEntry);
}

void Generator::Generate(const typed::Probe& probe) {
  const uint32_t line = typed_.source->PositionOf(probe.span.begin).line;
  const bool starts_line = std::exchange(view_.line, line) != line;
  last_probed_line_ = line;
  BeginSite(probe.span, &probe, starts_line);
  code_.Probe(probe.span, ProbeKind::kStatement);
}

// Each later iteration passes the loop's heading again. A loop that is written on one line starts
// that line once for each iteration, in its body.
void Generator::ProbeIteration(const std::function<void()>& body) {
  const Site* site = code_.site;
  if (site == nullptr || site->statement == nullptr) return body();
  view_.line = last_probed_line_ = 0;
  body();
  view_.line = last_probed_line_;
  Generate(*site->statement);
}

void Generator::ProbeReturn(Span span) {
  if (linker_.is_debugged() && code_.site != nullptr) code_.Probe(span, ProbeKind::kReturned);
}

}  // namespace fw::codegen
