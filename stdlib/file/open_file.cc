// The natives behind `file::File`. Each gets the handle as an argument, which keeps the file alive
// even if another task closes it meanwhile.

#include <sys/stat.h>
#include <unistd.h>

#include "gc/collector.h"
#include "runtime/io/file.h"
#include "stdlib/file/file.h"
#include "stdlib/file/reading.h"
#include "stdlib/file/writer.h"

namespace fw::stdlib {
namespace {

// Has a reader or a writer.
struct OpenFile {
  std::string path;
  std::unique_ptr<io::FileReader> reader;
  std::unique_ptr<FileWriter> writer;
  bool is_regular = false;
  bool is_at_start = true;
  gc::ExternalMemory buffer_memory;
};

// Null while the File is closed.
using FileHandle = Handle<OpenFile>;

io::Status OpenInMode(OpenFile& file, char mode) {
  if (mode != 'r') {
    CountDescriptor();
    using enum FileWriter::Mode;
    return InOrder({file.path}, io::FileClaim::Use::kWrite, io::FileClaim::Length::kInstant, [&] {
      auto writer = FileWriter::Open(file.path, mode == 'a' ? kAppend : kTruncate);
      file.writer = std::move(writer.value());
      if (writer.ok()) file.writer->FlushWhenThisTaskEnds();
      return writer.status();
    });
  }
  io::Expected<io::Descriptor> descriptor = OpenToRead(file.path);
  if (!descriptor.ok()) return descriptor.status();
  struct stat info{};
  file.is_regular = fstat(descriptor.value().number(), &info) == 0 && S_ISREG(info.st_mode);
  file.reader = std::make_unique<io::FileReader>(std::move(descriptor.value()));
  return io::kOk;
}

Giving<FileHandle*> Open(Context& cx, const std::string& path, std::string_view mode) {
  if (mode != "r" && mode != "w" && mode != "a") {
    return Give<FileHandle*>(nullptr,
                             ErrResult::Invalid(cx, "Invalid mode. Use 'r', 'w', or 'a'."));
  }
  auto file = std::make_unique<OpenFile>(path);
  const io::Status status = OpenInMode(*file, mode[0]);
  FileHandle* handle = status.ok() ? FileHandle::Adopt(std::move(file)) : nullptr;
  return Give(handle, Outcome(cx, status, "Failed to open file", path));
}

Result<ErrResult*> Written(Context& cx, const OpenFile& file, io::Status status) {
  if (status.ok()) return ErrResult::Ok(cx);
  return Outcome(cx, status, "Failed to write to file", file.path);
}

// Does `work` with the file's writer, if it has one, once earlier work on that file is over.
io::Status WithWriter(OpenFile& file, auto work,
                      io::FileClaim::Length length = io::FileClaim::Length::kInstant) {
  if (file.writer == nullptr) return io::kOk;
  const std::optional<io::FileId> id = file.writer->regular_file();
  if (!id || (length == io::FileClaim::Length::kInstant && !io::FileClaim::AnyExist()))
    return work(*file.writer);
  const auto claim = io::FileClaim::OnFile(*id, io::FileClaim::Use::kWrite, length);
  return claim.ok() ? work(*file.writer) : claim.status();
}

Result<ErrResult*> Close(Context& cx, FileHandle* handle) {
  if (handle == nullptr) return ErrResult::Ok(cx);
  OpenFile& file = *handle->object;
  if (file.reader != nullptr) file.reader->Close();
  const io::Status status = WithWriter(file, [](FileWriter& writer) { return writer.Close(); });
  file.buffer_memory.ShrinkTo(0);
  return Written(cx, file, status);
}

Giving<Str> ReadWith(Context& cx, FileHandle* handle, auto read) {
  if (handle == nullptr)
    return Give(Str(), ErrResult::Failed(cx, "Cannot read. File is not open."));
  OpenFile& file = *handle->object;
  if (file.reader == nullptr) {
    return Give(Str(), ErrResult::Failed(cx, "Cannot read. File is not open for reading.",
                                         "close it, and open it with mode \"r\""));
  }
  io::Expected<std::string_view> bytes = read(file);
  const Str text = Str::From(bytes.value());
  file.buffer_memory.Resize(file.reader->input().capacity());
  if (bytes.status() == io::kEndOfInput) return Give(text, ErrResult::EndOfInput(cx));
  using enum ErrResult::Code;
  return Give(text, Outcome(cx, bytes.status(), "Failed to read file", file.path,
                            bytes.status() == kIsUtf16 ? kInvalidArgument : kFailed));
}

Giving<Str> ReadLine(Context& cx, FileHandle* handle) {
  return ReadWith(cx, handle,
                  [](OpenFile& file) { return ReadTextLine(*file.reader, file.is_at_start); });
}

// A regular file gives fewer than `max` bytes only at its end; a pipe gives what has arrived.
Giving<Str> Read(Context& cx, FileHandle* handle, int32_t max) {
  if (max < 0)
    return Give(Str(), ErrResult::Invalid(cx, fmt::format("Cannot read {} bytes.", max)));
  return ReadWith(cx, handle, [&](OpenFile& file) {
    file.is_at_start = false;
    io::Expected<std::string_view> whole =
        file.is_regular ? file.reader->ReadExactly(max) : io::kEndOfInput;
    return whole.status() == io::kEndOfInput ? file.reader->Read(max) : whole;
  });
}

Result<std::tuple<Str, bool>> NextLine(Context& /*cx*/, FileHandle* handle, std::string_view path) {
  if (handle == nullptr || handle->object->reader == nullptr) {
    return Fail("Cannot read {}: it is not open for reading.", path);
  }
  OpenFile& file = *handle->object;
  file.buffer_memory.Resize(file.reader->input().capacity());
  return AsTurn(ReadTextLine(*file.reader, file.is_at_start), file.path);
}

Result<ErrResult*> Write(Context& cx, FileHandle* handle, std::string_view data) {
  if (handle == nullptr || handle->object->writer == nullptr) {
    return ErrResult::Failed(cx, "Cannot write. File is not open for writing.");
  }
  OpenFile& file = *handle->object;
  file.buffer_memory.Resize(file.writer->buffer_capacity());
  const auto write = [data](FileWriter& writer) { return writer.Write(data); };
  return Written(cx, file, WithWriter(file, write, FileWriter::LengthOf(data)));
}

Result<ErrResult*> Flush(Context& cx, FileHandle* handle) {
  if (handle == nullptr) return ErrResult::Failed(cx, "Cannot flush. File is not open.");
  OpenFile& file = *handle->object;
  return Written(cx, file, WithWriter(file, [](FileWriter& writer) { return writer.Flush(); }));
}

Result<ErrResult*> Seek(Context& cx, FileHandle* handle, int64_t position) {
  if (handle == nullptr) return ErrResult::Failed(cx, "Cannot seek. File is not open.");
  OpenFile& file = *handle->object;
  const io::Status status =
      file.writer != nullptr
          ? WithWriter(file, [=](FileWriter& writer) { return writer.Seek(position); })
          : file.reader->Seek(position, SEEK_SET).status();
  if (status.ok()) file.is_at_start = position == 0;
  return Outcome(cx, status, "Failed to seek in file", file.path);
}

}  // namespace

void DefineOpenFiles(Module& m) {
  m.Def<Open>("_openFile", {"path", "mode"});
  m.Def<Close>("_close", {"file"});
  m.Def<ReadLine>("_readLine", {"file"});
  m.Def<Read>("_read", {"file", "max"});
  m.Def<NextLine>("_nextLine", {"file", "path"});
  m.Def<Write>("_write", {"file", "data"});
  m.Def<Flush>("_flush", {"file"});
  m.Def<Seek>("_seek", {"file", "position"});
}

}  // namespace fw::stdlib
