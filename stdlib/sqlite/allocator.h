// SQLite's memory. A statement frees its few blocks at the end of each run, only to ask for them
// again, and Debian builds SQLite without the lookaside that would keep them.

#pragma once

namespace fw::stdlib::sqlite {

// On the scripts' thread, before SQLite is initialised.
void InstallAllocator();

}  // namespace fw::stdlib::sqlite
