#include "tests/fuzz/driver.h"

#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <span>
#include <sstream>

#ifdef FW_LIBFUZZER
extern "C" int LLVMFuzzerRunDriver(int* count, char*** arguments,
                                   int (*target)(const uint8_t*, size_t));
#endif

namespace fw::fuzz {

void Drive(int count, char** arguments, const std::function<void(std::string_view)>& target) {
#ifdef FW_LIBFUZZER
  static const auto* const kTarget = &target;
  LLVMFuzzerRunDriver(&count, &arguments, [](const uint8_t* bytes, size_t size) {
    (*kTarget)({reinterpret_cast<const char*>(bytes), size});
    return 0;
  });
#else
  int tried = 0;
  for (const char* folder : std::span(arguments + 1, count - 1)) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      target((std::stringstream() << std::ifstream(entry.path()).rdbuf()).str());
      ++tried;
    }
  }
  if (tried == 0) Found("there are no inputs");
#endif
}

void Found(std::string_view finding) {
  fmt::print(stderr, "finding: {}\n", finding);
  std::abort();
}

}  // namespace fw::fuzz
