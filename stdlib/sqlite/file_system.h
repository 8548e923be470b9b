// SQLite's own access to files, except that each read tells the worker of progress. Some single
// steps, such as counting a table's rows, read any number of pages. Its sleeps, as after
// PRAGMA busy_timeout, let other tasks run, and its locks are those of locks.h.

#pragma once

namespace fw::stdlib::sqlite {

// Makes it the default. Call it once.
void InstallFileSystem();

}  // namespace fw::stdlib::sqlite
