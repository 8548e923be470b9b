#include "stdlib/vortex/form.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "runtime/base/uninterrupted.h"
#include "runtime/object/output.h"
#include "stdlib/file/file.h"

namespace fw::stdlib::http {

std::string Form::Problem() const {
  const std::string place =
      reader_.part_number() > 0 ? fmt::format("part {}: ", reader_.part_number()) : "";
  if (HttpStatus() != 500) return place + std::string(status().reason());
  return fmt::format("{}its file cannot be stored in TMPDIR: {}", place, status().reason());
}

int Form::HttpStatus() const {
  return status().code() == EPROTO ? 400 : status().code() == EMSGSIZE ? 413 : 500;
}

io::Status Form::CountText(size_t size) {
  text_size_ += size;
  return text_size_ <= text_limit_ ? io::kOk
                                   : io::Status(EMSGSIZE, "the form has more text than a body may");
}

io::Status Form::BeginPart(PartHead head) {
  const io::Status counted =
      CountText(head.name.size() + head.file_name.size() + head.content_type.size());
  if (!counted.ok()) return counted;
  {
    const Uninterrupted critical_section;
    parts_.push_back({.head = std::move(head)});
  }
  Part& part = parts_.back();
  if (!part.head.is_file) return io::kOk;
  std::string path;
  auto file = io::OpenDescriptor([&] {
    path = TemporaryFolder() + "/flowwing-upload-XXXXXX";
    return mkostemp(path.data(), O_CLOEXEC);
  });
  if (!file.ok()) return file.status();
  const Uninterrupted critical_section;
  part.path = std::move(path);
  file_ = std::move(file.value());
  return io::kOk;
}

// Like any small write to a file, it goes to the kernel's cache without a switch.
io::Status Form::AddContent(std::string_view bytes) {
  Part& part = parts_.back();
  part.size += std::ssize(bytes);
  if (part.head.is_file) return io::Status(WriteAll(file_.number(), bytes));
  const io::Status counted = CountText(bytes.size());
  if (counted.ok()) part.text += bytes;
  return counted;
}

io::Status Form::EndPart() {
  const Part& part = parts_.back();
  if (!part.head.is_file) return io::kOk;
  const io::Status closed = StatusOf(close(file_.Release()));
  // A browser sends this for an input in which no file was chosen.
  if (part.head.file_name.empty() && part.size == 0) {
    const Uninterrupted critical_section;
    unlink(part.path.c_str());
    parts_.pop_back();
  }
  return closed;
}

io::Status Form::EmptyUnless(io::Status status) {
  if (status.ok()) return status;
  DeleteFiles();
  const Uninterrupted critical_section;
  parts_.clear();
  return status;
}

void Form::DeleteFiles() {
  file_ = {};
  Salvage();
  are_files_deleted_ = true;
}

void Form::Salvage() {
  for (const Part& part : parts_) {
    if (!are_files_deleted_ && !part.path.empty()) unlink(part.path.c_str());
  }
}

bool Form::FlushAtExit() {
  DeleteFiles();
  return true;
}

}  // namespace fw::stdlib::http
