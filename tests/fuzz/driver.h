// Feeds inputs to a fuzz target: from libFuzzer under `--config=fuzz`, and otherwise from files.

#pragma once

#include <functional>
#include <string_view>

namespace fw::fuzz {

// The arguments are libFuzzer's, or else just folders of inputs. `target` aborts on a finding.
void Drive(int count, char** arguments, const std::function<void(std::string_view)>& target);

[[noreturn]] void Found(std::string_view finding);

}  // namespace fw::fuzz
