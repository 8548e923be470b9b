// Whole files: reading, writing, replacing and asking about them.

#include "stdlib/file/file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "runtime/io/file.h"
#include "stdlib/file/replacement.h"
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

std::string WithoutFollowingLink(const std::string& path) {
  const std::string bare(io::WithoutEndSlashes(path));
  struct stat info{};
  return bare != path && lstat(bare.c_str(), &info) == 0 && S_ISLNK(info.st_mode) ? bare : path;
}

namespace {

using enum io::FileClaim::Length;
using enum io::FileClaim::Use;

struct Info : Instance<"file::Info"> {
  int64_t size;
  int64_t modified;
  int32_t mode;
  bool is_file;
  bool is_dir;
};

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

Fallible<Info*> Stat(Context& cx, const std::string& path) {
  struct stat found{};
  const io::Status status = Inspect(path, found);
  Info* info = NewInstance<Info>(cx);
  info->size = found.st_size;
  info->modified = found.st_mtim.tv_sec * 1000 + found.st_mtim.tv_nsec / 1'000'000;
  info->mode = static_cast<int32_t>(found.st_mode & ALLPERMS);
  info->is_file = S_ISREG(found.st_mode);
  info->is_dir = S_ISDIR(found.st_mode);
  return WithResult(info, LookupOutcome(cx, status, "Failed to inspect", path));
}

Fallible<Str> ReadText(Context& cx, const std::string& path) {
  io::Expected<std::string> text = io::ReadFile(path);
  const char* action = IsMissing(text.status()) ? "File not found" : "Failed to read file";
  return WithResult(Str::From(text.value()), LookupOutcome(cx, text.status(), action, path));
}

template <FileWriter::Mode kMode>
Fallible<bool> WriteWhole(Context& cx, const std::string& path, Str content) {
  const io::Status status = InOrder({path}, kWrite, FileWriter::LengthOf(content.view()), [&] {
    auto writer = FileWriter::Open(path, kMode);
    io::Status written = writer.status();
    if (written.ok()) written = writer.value()->Write(content.view());
    if (written.ok()) written = writer.value()->Close();
    if (written == io::kCancelled && writer.ok()) writer.value()->Abandon();
    return written;
  });
  const char* action =
      kMode == FileWriter::Mode::kAppend ? "Failed to append to file" : "Failed to write to file";
  return WithResult(status.ok(), Outcome(cx, status, action, path));
}

Result<ErrResult*> WriteAtomic(Context& cx, const std::string& path, std::string content) {
  const io::Status status = InOrder({path}, kRearrange, kLasting,
                                    [&] { return ReplaceOnPool(path, std::move(content)); });
  return Outcome(cx, status, "Failed to write to file", path);
}

Fallible<bool> Delete(Context& cx, const std::string& path) {
  const io::Status status = InOrder({path}, kRearrange, kInstant, [&] {
    return StatusOf(std::remove(WithoutFollowingLink(path).c_str()));
  });
  const char* action = IsMissing(status) ? "Cannot delete. File does not exist"
                                         : "Failed to delete file (may be locked)";
  return WithResult(status.ok(), LookupOutcome(cx, status, action, path));
}

Result<ErrResult*> Rename(Context& cx, const std::string& from, const std::string& to) {
  const io::Status status = InOrder({from, to}, kRearrange, kInstant,
                                    [&] { return StatusOf(rename(from.c_str(), to.c_str())); });
  return LookupOutcome(cx, status, "Failed to rename", from + " to " + to);
}

std::string_view ScriptDir(Context& cx) { return cx.script_directory; }

}  // namespace

void DefineFile(Module& m) {
  m.Def<Exists>("exists", {"path"});
  m.Def<IsDir>("isDir", {"path"});
  m.Class<Info>({{"size", &Info::size},
                 {"modified", &Info::modified},
                 {"mode", &Info::mode},
                 {"isFile", &Info::is_file},
                 {"isDir", &Info::is_dir}});
  m.Def<Stat>("stat", {"path"});
  m.Def<ReadText>("readText", {"path"});
  m.Def<WriteWhole<FileWriter::Mode::kTruncate>>("writeText", {"path", "content"});
  m.Def<WriteWhole<FileWriter::Mode::kAppend>>("appendText", {"path", "content"});
  m.Def<WriteAtomic>("writeAtomic", {"path", "content"});
  m.Def<Delete>("delete", {"path"});
  m.Def<Rename>("rename", {"source", "target"});
  m.Def<ScriptDir>("_scriptDir");
  DefineCopying(m);
  DefineGlob(m);
  DefineLinks(m);
  DefineMoving(m);
  DefineOpenFiles(m);
  DefineDirectories(m);
  DefinePaths(m);
  DefineWatching(m);
}

}  // namespace fw::stdlib
