#include "cmd/flowwing/commands.h"

#include <cstdio>
#include <system_error>

namespace fw::cmd {

int ReportingExceptions(const std::function<int()>& command) {
  const auto fail = [](int status, const char* reason) {
    std::fprintf(stderr, "flowwing: %s\n", reason);
    return status;
  };
  try {
    return command();
  } catch (const UsageError& error) {
    return fail(kUsageError, error.what());
  } catch (const std::system_error& error) {
    return fail(kUsageError, error.what());
  } catch (const std::bad_alloc&) {
    return fail(kScriptError, "out of memory");
  } catch (const std::exception& error) {
    return fail(kScriptError, error.what());
  }
}

}  // namespace fw::cmd
