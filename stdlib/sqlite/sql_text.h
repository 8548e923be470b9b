// What can be learned about SQL without compiling it, which for a PRAGMA would already take effect.

#pragma once

#include <string_view>

namespace fw::stdlib::sqlite {

// Drops the white space, comments and semicolons at the start.
std::string_view SkipToStatement(std::string_view sql);

// Whether the first statement starts with `keyword`, in any case.
bool StartsWithKeyword(std::string_view sql, std::string_view keyword);

}  // namespace fw::stdlib::sqlite
