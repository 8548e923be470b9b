// The little that is read from the text of a statement, or written into it.

#pragma once

#include <string>
#include <string_view>

namespace fw::stdlib::postgres {

// False for whatever names a way to write, even in a string.
bool IsPlainQuery(std::string_view sql);
bool IsCommit(std::string_view sql);
// Of the whole transaction, and not to a savepoint.
bool IsRollback(std::string_view sql);

std::string QuoteIdentifier(std::string_view name);

// libpq's messages have several lines, and end with a newline.
std::string OnOneLine(std::string_view message);

}  // namespace fw::stdlib::postgres
