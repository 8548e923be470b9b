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
  if (IsPath(library)) return {std::filesystem::absolute(library)};
  if (IsFileName(library)) return {library};
  std::vector<std::string> names = {fmt::format("lib{}.so", library)};
  for (int version = 0; version <= kLastVersion; ++version)
    names.push_back(fmt::format("{}.{}", names[0], version));
  return names;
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
    if (function.code[0].op() == bytecode::Op::kCallForeign) Link(function, diagnostics);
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
  if (const std::string failure = LoadLibraries(); !failure.empty())
    return diagnostics.Report(source, name, kLibraryNotFound, symbol, failure);
  (*call)->address = Find(symbol);
  if ((*call)->address == nullptr) return diagnostics.Report(source, name, kSymbolNotFound, symbol);
  function.foreign = linked_.emplace_back(std::move(*call)).get();
}

std::string Linker::LoadLibraries() {
  while (loaded_.size() < libraries.size()) {
    void* library = nullptr;
    std::string failure;
    for (const std::string& file : FileNamesOf(libraries[loaded_.size()])) {
      // Global, so that a later library may use an earlier one.
      library = dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
      if (library != nullptr) break;
      if (failure.empty()) failure = dlerror();
    }
    if (library == nullptr) return failure;
    loaded_.push_back(library);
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
