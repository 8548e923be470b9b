// A built program is a copy of this executable with a payload after it.
//
// Invariant: the copy's own data says where its payload is, so an executable without one reads no
// file to find that out.

#pragma once

#include <string>
#include <string_view>

namespace fw::cmd {

inline constexpr const char* kThisExecutable = "/proc/self/exe";

bool HasPayload();
// These throw UsageError.
std::string ReadPayload();
void WriteExecutable(const std::string& path, std::string_view payload);

}  // namespace fw::cmd
