#include "runtime/parallel/parallel.h"

#include "runtime/object/native.h"

namespace fw::stdlib {
namespace {

Result<> Run(Context& /*cx*/, AnyList* items, Callback<void(AnyList*, AnyListOfU*)> body,
             AnyListOfU* results, int32_t most_workers, bool runs_once) {
  return parallel::Run({body.closure, items, most_workers, runs_once}, results);
}

}  // namespace

void DefineParallel(Module& m) {
  m.Def<Run>("_run<T, U>", {"items", "body", "results", "mostWorkers", "runsOnce"}).needs_workers =
      true;
}

}  // namespace fw::stdlib
