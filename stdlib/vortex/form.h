// A multipart form that has been read: its text in memory, and its files on the disk.
//
// Invariant: a file's path is ours, never the client's, and only this user can read it. Whatever
// the script has not moved away is deleted with the form, or when the process ends.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/io/descriptor.h"
#include "runtime/io/lifetime.h"
#include "stdlib/vortex/multipart.h"

namespace fw::stdlib::http {

class Form final : MultipartReader::Sink, io::PendingOutput {
 public:
  struct Part {
    PartHead head;
    std::string text;  // Of a field.
    std::string path;  // Of a file.
    int64_t size = 0;
  };

  // `text_limit` bounds all that it keeps in memory.
  Form(std::string_view content_type, size_t text_limit)
      : reader_(content_type, *this), text_limit_(text_limit) {}
  ~Form() { DeleteFiles(); }

  // These fail as MultipartReader's do, or with the disk's reason. The form then has no parts.
  io::Status Feed(std::string_view bytes) { return EmptyUnless(reader_.Feed(bytes)); }
  io::Status Finish() { return EmptyUnless(reader_.Finish()); }
  io::Status status() const { return reader_.status(); }
  // The place and cause of the failure.
  std::string Problem() const;
  // 400, 413, or 500 if the failure is the server's.
  int HttpStatus() const;

  const std::vector<Part>& parts() const { return parts_; }
  size_t text_size() const { return text_size_; }
  void DeleteFiles();

 private:
  io::Status BeginPart(PartHead head) override;
  io::Status AddContent(std::string_view bytes) override;
  io::Status EndPart() override;
  bool FlushAtExit() override;
  void Salvage() override;

  io::Status CountText(size_t size);
  io::Status EmptyUnless(io::Status status);

  MultipartReader reader_;
  std::vector<Part> parts_;
  io::Descriptor file_;  // Of the last part, until it ends.
  size_t text_limit_;
  size_t text_size_ = 0;
  bool are_files_deleted_ = false;
};

}  // namespace fw::stdlib::http
