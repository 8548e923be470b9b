// The front end: a script and all that it brings in, a typed program out.

#pragma once

#include <memory>
#include <span>

#include "runtime/base/diagnostics.h"
#include "runtime/object/native.h"
#include "runtime/object/type_table.h"
#include "runtime/sema/tree.h"

namespace fw::sema {

class Checker;

// Owns the sources and trees that programs and diagnostics point to.
class Analyzer {
 public:
  Analyzer(TypeTable& types, std::span<const StandardModule> modules);
  ~Analyzer();

  // The source's name is the path that its `bring`s start from. The program is of use only if
  // nothing was reported.
  typed::Program Analyze(Source source, Diagnostics& diagnostics);

 private:
  std::unique_ptr<Checker> checker_;
};

}  // namespace fw::sema
