// Whole files: reading, writing, replacing and asking about them.

#include "stdlib/file/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "runtime/io/file.h"
#include "stdlib/file/writer.h"

namespace fw::stdlib {

Result<ErrResult*> Outcome(Context& cx, io::Status status, std::string_view action,
                           std::string_view path, ErrResult::Code code) {
  if (status.ok()) return ErrResult::Ok(cx);
  if (status == io::kCancelled) return Cancelled();
  return ErrResult::Error(cx, code, fmt::format("{}: {}", action, path), status.reason());
}

Result<ErrResult*> LookupOutcome(Context& cx, io::Status status, std::string_view action,
                                 std::string_view path) {
  using enum ErrResult::Code;
  return Outcome(cx, status, action, path, IsMissing(status) ? kNotFound : kFailed);
}

namespace {

struct Info : gc::Cell {
  static constexpr std::string_view kClassName = "file::Info";

  int64_t size;
  int64_t modified;
  int32_t mode;
  bool is_file;
  bool is_dir;
};

constexpr mode_t kPermissions = 07777;

io::Status StatusOf(int returned) { return returned == 0 ? io::kOk : io::Status::FromErrno(); }

io::Status Inspect(const std::string& path, struct stat& info) {
  return io::HoldsZeroByte(path) ? io::kHoldsZeroByte : StatusOf(stat(path.c_str(), &info));
}

bool Exists(const std::string& path) {
  struct stat info{};
  return Inspect(path, info).ok();
}

bool IsDir(const std::string& path) {
  struct stat info{};
  return Inspect(path, info).ok() && S_ISDIR(info.st_mode);
}

Giving<Info*> Stat(Context& cx, const std::string& path) {
  struct stat found{};
  const io::Status status = Inspect(path, found);
  Info* info = NewInstance<Info>(cx);
  info->size = found.st_size;
  info->modified = found.st_mtim.tv_sec * 1000 + found.st_mtim.tv_nsec / 1'000'000;
  info->mode = static_cast<int32_t>(found.st_mode & kPermissions);
  info->is_file = S_ISREG(found.st_mode);
  info->is_dir = S_ISDIR(found.st_mode);
  return Give(info, LookupOutcome(cx, status, "Failed to inspect", path));
}

Giving<Str> ReadText(Context& cx, const std::string& path) {
  io::Expected<std::string> text = io::ReadFile(path);
  const char* action = IsMissing(text.status()) ? "File not found" : "Failed to read file";
  return Give(Str::From(text.value()), LookupOutcome(cx, text.status(), action, path));
}

template <FileWriter::Mode kMode>
Giving<bool> WriteWhole(Context& cx, const std::string& path, Str content) {
  auto writer = FileWriter::Open(path, kMode);
  io::Status status = writer.status();
  if (status.ok()) status = writer.value()->Write(content.view());
  if (status.ok()) status = writer.value()->Close();
  if (status == io::kCancelled && writer.ok()) writer.value()->Abandon();
  const char* action =
      kMode == FileWriter::Mode::kAppend ? "Failed to append to file" : "Failed to write to file";
  return Give(status.ok(), Outcome(cx, status, action, path));
}

Result<ErrResult*> WriteAtomic(Context& cx, const std::string& path, std::string content) {
  const io::Status status = io::RunBlocking(
      [path, content = std::move(content)] { return ReplaceAtomically(path, content); });
  return Outcome(cx, status, "Failed to write to file", path);
}

Giving<bool> Delete(Context& cx, const std::string& path) {
  const io::Status status =
      io::HoldsZeroByte(path) ? io::kHoldsZeroByte : StatusOf(std::remove(path.c_str()));
  const char* action = IsMissing(status) ? "Cannot delete. File does not exist"
                                         : "Failed to delete file (may be locked)";
  return Give(status.ok(), LookupOutcome(cx, status, action, path));
}

Result<ErrResult*> Rename(Context& cx, const std::string& from, const std::string& to) {
  const io::Status status = io::HoldsZeroByte(from + to)
                                ? io::kHoldsZeroByte
                                : StatusOf(rename(from.c_str(), to.c_str()));
  return LookupOutcome(cx, status, "Failed to rename", from + " to " + to);
}

Result<ErrResult*> Copy(Context& cx, const std::string& from, const std::string& to) {
  const io::Status status = io::RunBlocking([from, to] {
    if (io::HoldsZeroByte(from + to)) return io::kHoldsZeroByte;
    std::error_code error;
    std::filesystem::copy_file(from, to, std::filesystem::copy_options::overwrite_existing, error);
    if (error == std::errc::invalid_argument) return io::Status(EINVAL, "not a regular file");
    if (error == std::errc::file_exists) return io::Status(EEXIST, "they are the same file");
    return io::Status(error.value());
  });
  return LookupOutcome(cx, status, "Failed to copy", from + " to " + to);
}

std::string_view ScriptDir(Context& cx) { return cx.script_directory; }

// Fills `temporary`, which is new, and puts it in place of `target`.
io::Status Replace(const std::string& target, const std::string& temporary,
                   const io::Descriptor& descriptor, std::string_view content) {
  struct stat old{};
  if (stat(target.c_str(), &old) == 0) {
    if (!S_ISREG(old.st_mode)) return io::Status(EINVAL, "not a regular file");
    if (fchmod(descriptor.number(), old.st_mode & kPermissions) != 0) return StatusOf(-1);
  }
  if (const int error = WriteAll(descriptor.number(), content)) return io::Status(error);
  if (fsync(descriptor.number()) != 0) return io::Status::FromErrno();
  return StatusOf(rename(temporary.c_str(), target.c_str()));
}

}  // namespace

io::Status ReplaceAtomically(const std::string& path, std::string_view content) {
  if (io::HoldsZeroByte(path)) return io::kHoldsZeroByte;
  std::error_code error;
  const std::filesystem::path target = std::filesystem::weakly_canonical(path, error);
  if (error) return io::Status(error.value());
  const std::string temporary =
      target.parent_path() / fmt::format(".{}.{}.tmp", gettid(), sched::kSystemClock.now());
  const io::Descriptor descriptor(
      open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!descriptor.is_open()) return io::Status::FromErrno();
  const io::Status status = Replace(target, temporary, descriptor, content);
  if (!status.ok()) unlink(temporary.c_str());
  return status;
}

void DefineFile(Module& m) {
  m.Def<Exists>("exists", {"path"});
  m.Def<IsDir>("isDir", {"path"});
  m.Def<Stat>("stat", {"path"});
  m.Def<ReadText>("readText", {"path"});
  m.Def<WriteWhole<FileWriter::Mode::kTruncate>>("writeText", {"path", "content"});
  m.Def<WriteWhole<FileWriter::Mode::kAppend>>("appendText", {"path", "content"});
  m.Def<WriteAtomic>("writeAtomic", {"path", "content"});
  m.Def<Delete>("delete", {"path"});
  m.Def<Rename>("rename", {"source", "target"});
  m.Def<Copy>("copy", {"source", "target"});
  m.Def<ScriptDir>("_scriptDir");
  DefineOpenFiles(m);
  DefineDirectories(m);
  DefinePaths(m);
  DefineWatching(m);
}

}  // namespace fw::stdlib
