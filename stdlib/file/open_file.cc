// `file::File`.

#include <sys/stat.h>
#include <unistd.h>

#include "runtime/io/file.h"
#include "runtime/object/heap.h"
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
  heap::ExternalMemory buffer_memory;
};

using FileHandle = Handle<OpenFile, "file::_OpenFile">;

struct File : Instance<"file::File", "new file::File(path)"> {
  bool is_blank() const { return !has_path; }

  Traced<Str> path;
  Traced<FileHandle*> open;  // Null while it is closed.
  bool has_path;
};

// Keeps an open file alive during a call, even if another task closes the File meanwhile.
class Held {
 public:
  explicit Held(const File& file) : handle_(file.open) {}
  ~Held() { asm volatile("" : : "r"(handle_) : "memory"); }  // So the collector sees it until now.

  explicit operator bool() const { return handle_ != nullptr; }
  OpenFile& operator*() const { return **handle_; }
  OpenFile* operator->() const { return &**handle_; }

 private:
  FileHandle* handle_;
};

void Init(Blank<File> self, Str path) {
  self.instance.path = path;
  self.instance.has_path = true;
}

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

Result<ErrResult*> Open(Context& cx, File& self, std::string_view mode) {
  if (self.open != nullptr) return ErrResult::Invalid(cx, "File is already open.");
  if (mode != "r" && mode != "w" && mode != "a")
    return ErrResult::Invalid(cx, "Invalid mode. Use 'r', 'w', or 'a'.");
  auto file = std::make_unique<OpenFile>(std::string(self.path->view()));
  const io::Status status = OpenInMode(*file, mode[0]);
  if (status.ok()) self.open = NewHandle<FileHandle>(cx, std::move(file));
  return Outcome(cx, status, "Failed to open file", self.path->view());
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

Result<ErrResult*> Close(Context& cx, File& self) {
  const Held file(self);
  if (!file) return ErrResult::Ok(cx);
  self.open = nullptr;
  if (file->reader != nullptr) file->reader->Close();
  const io::Status status = WithWriter(*file, [](FileWriter& writer) { return writer.Close(); });
  file->buffer_memory.ShrinkTo(0);
  return Written(cx, *file, status);
}

Fallible<Str> ReadWith(Context& cx, File& self, auto read) {
  const Held file(self);
  if (!file) return WithResult(Str(), ErrResult::Failed(cx, "Cannot read. File is not open."));
  if (file->reader == nullptr) {
    return WithResult(Str(), ErrResult::Failed(cx, "Cannot read. File is not open for reading.",
                                               "close it, and open it with mode \"r\""));
  }
  io::Expected<std::string_view> bytes = read(file);
  const Str text = Str::From(bytes.value());
  file->buffer_memory.Resize(file->reader->input().capacity());
  if (bytes.status() == io::kEndOfInput) return WithResult(text, ErrResult::EndOfInput(cx));
  using enum ErrResult::Code;
  return WithResult(text, Outcome(cx, bytes.status(), "Failed to read file", file->path,
                                  bytes.status() == kIsUtf16 ? kInvalidArgument : kFailed));
}

Fallible<Str> ReadLine(Context& cx, File& self) {
  return ReadWith(cx, self,
                  [](const Held& file) { return ReadTextLine(*file->reader, file->is_at_start); });
}

// A regular file gives fewer than `max` bytes only at its end; a pipe gives what has arrived.
Fallible<Str> Read(Context& cx, File& self, int32_t max) {
  if (max < 0)
    return WithResult(Str(), ErrResult::Invalid(cx, fmt::format("Cannot read {} bytes.", max)));
  return ReadWith(cx, self, [&](const Held& file) {
    file->is_at_start = false;
    io::Expected<std::string_view> whole =
        file->is_regular ? file->reader->ReadExactly(max) : io::kEndOfInput;
    return whole.status() == io::kEndOfInput ? file->reader->Read(max) : whole;
  });
}

Result<std::tuple<Str, bool>> NextLine(Context& /*cx*/, File& self) {
  const Held file(self);
  if (!file || file->reader == nullptr) {
    return Fail("Cannot read {}: it is not open for reading.", self.path->view());
  }
  file->buffer_memory.Resize(file->reader->input().capacity());
  return AsIteration(ReadTextLine(*file->reader, file->is_at_start), file->path);
}

Result<ErrResult*> Write(Context& cx, File& self, std::string_view data) {
  const Held file(self);
  if (!file || file->writer == nullptr) {
    return ErrResult::Failed(cx, "Cannot write. File is not open for writing.");
  }
  file->buffer_memory.Resize(file->writer->buffer_capacity());
  const auto write = [data](FileWriter& writer) { return writer.Write(data); };
  return Written(cx, *file, WithWriter(*file, write, FileWriter::LengthOf(data)));
}

Result<ErrResult*> Flush(Context& cx, File& self) {
  const Held file(self);
  if (!file) return ErrResult::Failed(cx, "Cannot flush. File is not open.");
  return Written(cx, *file, WithWriter(*file, [](FileWriter& writer) { return writer.Flush(); }));
}

Result<ErrResult*> Seek(Context& cx, File& self, int64_t position) {
  const Held file(self);
  if (!file) return ErrResult::Failed(cx, "Cannot seek. File is not open.");
  const io::Status status =
      file->writer != nullptr
          ? WithWriter(*file, [=](FileWriter& writer) { return writer.Seek(position); })
          : file->reader->Seek(position, SEEK_SET).status();
  if (status.ok()) file->is_at_start = position == 0;
  return Outcome(cx, status, "Failed to seek in file", file->path);
}

}  // namespace

void DefineOpenFiles(Module& m) {
  m.Class<FileHandle>();
  m.Class<File>({{"_path", &File::path}, {"_open", &File::open}, {"_hasPath", &File::has_path}});
  m.Method<Init>("init", {"path"});
  m.Method<Open>("open", {"mode"});
  m.Method<Close>("close");
  m.Method<ReadLine>("readLine");
  m.Method<Read>("read", {"max = 65536"});
  m.Method<NextLine>("_next");
  m.Method<Write>("write", {"data"});
  m.Method<Flush>("flush");
  m.Method<Seek>("seek", {"position"});
}

}  // namespace fw::stdlib
