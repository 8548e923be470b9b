// `--watch`: runs a command again whenever a file that it depends on changes.

#pragma once

#include <filesystem>
#include <functional>
#include <vector>

namespace fw::cmd {

struct Watched {
  // Asked again now and then, so that new scripts are noticed. All that they bring is watched too.
  std::function<std::vector<std::filesystem::path>()> scripts;
  std::vector<const char*> extensions_beside;  // Of other files that go with each script.
};

// Each run is a process of its own. It goes on until a signal asks it to stop.
int Watch(const Watched& watched, const std::function<int()>& command);

}  // namespace fw::cmd
