#include "stdlib/modules.h"

// A module's name, and the function that defines its natives. `builtin` holds the methods of
// lists and maps, and is not for scripts to bring.
#define FW_MODULES(X)           \
  X(Err, DefineErr)             \
  X(builtin, DefineBuiltin)     \
  X(bytes, DefineBytes)         \
  X(cli, DefineCli)             \
  X(collections, DefineNothing) \
  X(crypto, DefineCrypto)       \
  X(csv, DefineCsv)             \
  X(file, DefineFile)           \
  X(gzip, DefineGzip)           \
  X(io, DefineIo)               \
  X(json, DefineJson)           \
  X(map, DefineNothing)         \
  X(math, DefineMath)           \
  X(mongo, DefineNothing)       \
  X(net, DefineNet)             \
  X(parallel, DefineParallel)   \
  X(postgres, DefinePostgres)   \
  X(process, DefineProcess)     \
  X(regex, DefineRegex)         \
  X(sqlite, DefineSqlite)       \
  X(sys, DefineSys)             \
  X(task, DefineTask)           \
  X(test, DefineTest)           \
  X(text, DefineText)           \
  X(time, DefineTime)           \
  X(toml, DefineToml)           \
  X(vec, DefineVec)             \
  X(vortex, DefineVortex)

namespace fw::stdlib {

#define FW_DECLARE(name, define)    \
  std::string_view name##_source(); \
  void define(Module&);
FW_MODULES(FW_DECLARE)

// For a module that is all FlowWing.
void DefineNothing(Module& /*module*/) {}

std::span<const StandardModule> Modules() {
#define FW_ROW(name, define) {#name, name##_source, define},
  static constexpr StandardModule kModules[] = {FW_MODULES(FW_ROW)};
  return kModules;
}

}  // namespace fw::stdlib
