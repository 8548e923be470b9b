// Makes SQLite's file locks survive whatever else the process does with the file.
//
// Closing any descriptor of a file drops all the POSIX locks that the process has on it. Reading or
// copying an open database would unlock it, and another process could then delete its WAL.
//
// Invariant: all locks on one file are open file description (OFD) locks on one description. So
// they act as those of one process, which SQLite's unix VFS assumes: a connection may release a
// lock that another took.

#pragma once

struct sqlite3_vfs;

namespace fw::stdlib::sqlite {

// Replaces the `fcntl` and `close` of the unix VFS. Call it before any file is open.
void InstallLocks(sqlite3_vfs& system);

}  // namespace fw::stdlib::sqlite
