#include "runtime/foreign/linker.h"

#include <dlfcn.h>

#include <filesystem>

#include "runtime/foreign/call.h"
#include "runtime/foreign/errors.h"
#include "runtime/io/sudden_end.h"

namespace fw::foreign {
namespace {

bool IsFileName(const std::string& library) { return library.find(".so") != std::string::npos; }

// Without its development files, a library has only a numbered name; and libm.so is not a library
// but a script for the C linker.
std::vector<std::string> FileNamesOf(const std::string& library) {
  constexpr int kLastVersion = 99;
  if (IsFileName(library) || library.starts_with('/')) return {library};
  std::vector<std::string> names = {fmt::format("lib{}.so", library)};
  for (int version = 0; version <= kLastVersion; ++version)
    names.push_back(fmt::format("{}.{}", names[0], version));
  return names;
}

// If it cannot be loaded, the fault's message says why.
Result<void*> Load(const std::string& library, int visibility) {
  std::string failure;
  for (const std::string& file : FileNamesOf(library)) {
    if (void* loaded = dlopen(file.c_str(), RTLD_NOW | visibility)) return loaded;
    if (failure.empty()) failure = dlerror();
  }
  return Fail("{}", failure);
}

// An underscore that only makes the name private is not part of C's.
Result<void*> FindInOwnLibrary(const CLinkage& linkage, const std::string& symbol) {
  Result<void*> library = Load(std::string(linkage.library), RTLD_LOCAL);
  if (!library.ok()) {
    return Fail("The C library \"{}\" cannot be loaded: {}\n{}", linkage.library,
                library.TakeFault()->message,
                linkage.package.empty() ? "Install it, or put its folder in LD_LIBRARY_PATH."
                                        : fmt::format("Install the package {}.", linkage.package));
  }
  void* address = symbol.starts_with('_') ? dlsym(*library, &symbol[1]) : nullptr;
  if (address == nullptr) address = dlsym(*library, symbol.c_str());
  if (address != nullptr) return address;
  return Fail("The C library \"{}\" has no function '{}'.", linkage.library, symbol);
}

}  // namespace

bool IsPath(const std::string& library) {
  std::error_code ignored;
  return library.find('/') != std::string::npos ||
         (IsFileName(library) && std::filesystem::exists(library, ignored));
}

void Linker::Link(Program& program, Diagnostics& diagnostics) {
  for (; functions_seen_ < program.functions.size(); ++functions_seen_) {
    Function& function = program.functions[functions_seen_];
    const size_t first = function.code[0].op() == bytecode::Op::kProbe ? 1 : 0;
    if (function.code[first].op() == bytecode::Op::kCallForeign) Link(function, diagnostics);
  }
}

void Linker::Link(Function& function, Diagnostics& diagnostics) {
  if (!output_) {
    output_.emplace();
    io::BlameCrashesOnC();
  }
  const Source& source = *function.source;
  const Span name = function.places[0];
  const std::string symbol(source.Text(name));
  Result<std::unique_ptr<LibffiCall>> call = LibffiCall::Prepare(symbol, function.type);
  if (!call.ok())
    return diagnostics.Report(source, name, kCannotCross, symbol, call.TakeFault()->message);
  (*call)->is_slow = function.linkage.is_slow;
  if (!function.linkage.library.empty()) {
    (*call)->find = std::bind_front(FindInOwnLibrary, function.linkage, symbol);
  } else if (const std::string failure = LoadLibraries(); !failure.empty()) {
    return diagnostics.Report(source, name, kLibraryNotFound, symbol, failure);
  } else {
    (*call)->address = Find(symbol);
    if ((*call)->address == nullptr)
      return diagnostics.Report(source, name, kSymbolNotFound, symbol);
  }
  function.foreign = linked_.emplace_back(std::move(*call)).get();
}

std::string Linker::LoadLibraries() {
  while (loaded_.size() < libraries.size()) {
    std::string name = libraries[loaded_.size()];
    if (IsPath(name)) name = std::filesystem::absolute(name);
    // Global, so that a later library may use an earlier one.
    Result<void*> library = Load(name, RTLD_GLOBAL);
    if (!library.ok()) return library.TakeFault()->message;
    loaded_.push_back(*library);
  }
  return {};
}

void* Linker::Find(const std::string& symbol) const {
  for (void* library : loaded_) {
    if (void* address = dlsym(library, symbol.c_str())) return address;
  }
  return dlsym(RTLD_DEFAULT, symbol.c_str());
}

}  // namespace fw::foreign
