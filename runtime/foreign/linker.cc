#include "runtime/foreign/linker.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "runtime/foreign/call.h"
#include "runtime/io/lifetime.h"
#include "runtime/object/context.h"

namespace fw::foreign {
namespace {

using Words = std::string_view;

constexpr Diag<Words, Words> kCannotCross{
    "UnsupportedForeignType", "'{0}' cannot be a C function: {1}",
    "C takes numbers, bool, char, str, records of those, and arrays and lists of numbers"};
constexpr Diag<Words, Words> kLibraryNotFound{
    "LibraryNotFound", "'{0}' needs a library that cannot be loaded: {1}",
    "give -l the path of a shared library, or NAME for libNAME.so"};
constexpr Diag<Words> kSymbolNotFound{"ForeignFunctionNotFound", "there is no C function '{0}'",
                                      "name the library that has it with -l LIBRARY"};

// What C prints joins the script's own buffered output, so that the two stay in order.
class SharedStandardOutput final : io::PendingOutput {
 public:
  SharedStandardOutput() {
    const auto write = [](void* /*cookie*/, const char* bytes, size_t size) -> ssize_t {
      return Context::Current().output.Write({bytes, size}).ok() ? static_cast<ssize_t>(size) : 0;
    };
    FILE* stream = fopencookie(nullptr, "w", {.write = write});
    if (stream == nullptr) throw std::bad_alloc();
    std::setvbuf(stream, nullptr, _IONBF, 0);
    stdout = stream;
    // C may end the process itself.
    std::atexit([] { Context::Current().output.FlushQuietly(); });
  }

  bool FlushAtExit() override {
    std::fflush(nullptr);
    Context::Current().output.FlushQuietly();
    return true;
  }
};

// Without its development files, a library has only a numbered name; and libm.so is not a library
// but a script for the C linker.
std::vector<std::string> FileNamesOf(const std::string& library) {
  constexpr int kLastVersion = 99;
  if (library.find('/') != std::string::npos) return {library};
  std::error_code ignored;
  if (library.find(".so") != std::string::npos)
    return {std::filesystem::exists(library, ignored) ? "./" + library : library};
  std::vector<std::string> names = {fmt::format("lib{}.so", library)};
  for (int version = 0; version <= kLastVersion; ++version)
    names.push_back(fmt::format("{}.{}", names[0], version));
  return names;
}

}  // namespace

void Linker::Link(Program& program, Diagnostics& diagnostics) {
  for (; functions_seen_ < program.functions.size(); ++functions_seen_) {
    Function& function = program.functions[functions_seen_];
    if (function.code[0].op() == bytecode::Op::kCallForeign) Link(function, diagnostics);
  }
}

void Linker::Link(Function& function, Diagnostics& diagnostics) {
  [[clang::no_destroy]] static SharedStandardOutput output;
  const Source& source = *function.source;
  const Span name = function.places[0];
  const std::string symbol(source.Text(name));
  Result<std::unique_ptr<LibffiCall>> call = LibffiCall::Prepare(function.type);
  if (!call.ok())
    return diagnostics.Report(source, name, kCannotCross, symbol, call.TakeFault()->message);
  if (const std::string failure = LoadLibraries(); !failure.empty())
    return diagnostics.Report(source, name, kLibraryNotFound, symbol, failure);
  (*call)->address = Find(symbol);
  if ((*call)->address == nullptr) return diagnostics.Report(source, name, kSymbolNotFound, symbol);
  function.foreign = linked_.emplace_back(std::move(*call)).get();
}

std::string Linker::LoadLibraries() {
  while (libraries_.size() < names_.size()) {
    void* library = nullptr;
    std::string failure;
    for (const std::string& file : FileNamesOf(names_[libraries_.size()])) {
      // Global, so that a later library may use an earlier one.
      library = dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
      if (library != nullptr) break;
      if (failure.empty()) failure = dlerror();
    }
    if (library == nullptr) return failure;
    libraries_.push_back(library);
  }
  return {};
}

void* Linker::Find(const std::string& symbol) const {
  for (void* library : libraries_) {
    if (void* address = dlsym(library, symbol.c_str())) return address;
  }
  return dlsym(RTLD_DEFAULT, symbol.c_str());
}

}  // namespace fw::foreign
