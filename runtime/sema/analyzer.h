// The front end: a script and all that it brings in, a typed program out.

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "runtime/base/diagnostics.h"
#include "runtime/object/native.h"
#include "runtime/object/type_table.h"
#include "runtime/sema/insight.h"
#include "runtime/sema/locate.h"
#include "runtime/sema/tree.h"

namespace fw::sema {

class Checker;

// Which functions of standard modules to check. A script starts sooner with only those it uses.
enum class StandardCode : bool { kAll, kUsed };

// Owns the sources and trees that programs and diagnostics point to.
class Analyzer {
 public:
  Analyzer(TypeTable& types, std::span<const StandardModule> modules);
  ~Analyzer();

  // In place of the file system.
  void UseFiles(Files& files);

  // The source's name is the path that its `bring`s start from. The program is of use only if
  // nothing was reported.
  typed::Program Analyze(Source source, Diagnostics& diagnostics,
                         StandardCode checked = StandardCode::kAll);

  // One of a series of entries, as at a prompt. It sees what the kept ones declared, and may
  // declare those names again; a function or variable of the same type then takes the old one's
  // place in all earlier code. If it `echoes`, its expression statements print their values.
  typed::Program AnalyzeEntry(Source source, bool echoes, Diagnostics& diagnostics);
  // Once the last entry has run: keeps its names, but for those whose declaration has not.
  void KeepEntry(const std::function<bool(const Global&)>& has_run);

  // These two see the kept entries, and leave no trace.
  // The type of the expression that `source` ends in. Empty if there is none.
  std::string TypeOf(Source source, Diagnostics& diagnostics);
  // Nothing unless a name is at `offset`, in a statement that parses.
  std::optional<Insight> Inspect(Source source, uint32_t offset);

 private:
  std::unique_ptr<Checker> checker_;
};

}  // namespace fw::sema
