// The original compiler's command line, which has flags where ours has subcommands.

#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace fw::cmd {

// A script that comes through a pipe cannot, so all that follows its name is taken to be its own.
bool CanBeReadTwice(const std::string& script);

bool HasOriginalFlag(std::span<const std::string> words);

// Our own words for a command line with no subcommand. They start with one, or are `--version`.
// `takes_value` tells whether an option of `run` is followed by its value. Throws UsageError.
std::vector<std::string> TranslateOriginalFlags(
    std::span<const std::string> words, const std::function<bool(const std::string&)>& takes_value);

}  // namespace fw::cmd
