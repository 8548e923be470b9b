#include "stdlib/sqlite/file_system.h"

#include <sqlite3.h>

#include "stdlib/sqlite/locks.h"
#include "stdlib/sqlite/worker.h"

namespace fw::stdlib::sqlite {
namespace {

constinit sqlite3_vfs* plain_system = nullptr;
constinit const sqlite3_io_methods* plain_methods = nullptr;

int Read(sqlite3_file* file, void* bytes, int count, sqlite3_int64 offset) {
  if (Worker* worker = Worker::Current()) worker->NoteProgress();
  return plain_methods->xRead(file, bytes, count, offset);
}

int Open(sqlite3_vfs* /*ours*/, const char* name, sqlite3_file* file, int flags, int* granted) {
  const int status = plain_system->xOpen(plain_system, name, file, flags, granted);
  if (status != SQLITE_OK || (flags & SQLITE_OPEN_MAIN_DB) == 0) return status;
  static const sqlite3_io_methods kMethods = [&] {
    plain_methods = file->pMethods;
    sqlite3_io_methods methods = *plain_methods;
    methods.xRead = Read;
    return methods;
  }();
  if (file->pMethods == plain_methods) file->pMethods = &kMethods;
  return status;
}

int Sleep(sqlite3_vfs* /*ours*/, int microseconds) {
  Worker* worker = Worker::Current();
  if (worker == nullptr) return plain_system->xSleep(plain_system, microseconds);
  worker->Sleep(std::chrono::microseconds(microseconds));
  return microseconds;
}

}  // namespace

void InstallFileSystem() {
  plain_system = sqlite3_vfs_find(nullptr);
  InstallLocks(*plain_system);
  static sqlite3_vfs system = *plain_system;
  system.zName = "flowwing";
  system.xOpen = Open;
  system.xSleep = Sleep;
  sqlite3_vfs_register(&system, /*makeDflt=*/1);
}

}  // namespace fw::stdlib::sqlite
