// SQLite's own access to files, except that each read tells the worker of progress. Some single
// steps, such as counting a table's rows, read any number of pages.

#pragma once

namespace fw::stdlib::sqlite {

// Makes it the default. Call it once.
void InstallFileSystem();

}  // namespace fw::stdlib::sqlite
