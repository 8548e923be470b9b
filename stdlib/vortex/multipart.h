// Splits a multipart/form-data body (RFC 7578) into its parts, as its bytes arrive.
//
// Invariant: the result does not depend on where reads end, and between reads it holds no more than
// one part's head.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/io/status.h"

namespace fw::stdlib::http {

bool IsMultipartForm(std::string_view content_type);

struct PartHead {
  std::string name;
  bool is_file = false;
  std::string file_name;  // With no folder and no control character, and never "." or "..".
  std::string content_type;
};

// A form that is malformed fails with EPROTO, and one that is past a limit with EMSGSIZE.
class MultipartReader {
 public:
  class Sink {
   public:
    virtual io::Status BeginPart(PartHead head) = 0;
    virtual io::Status AddContent(std::string_view bytes) = 0;
    virtual io::Status EndPart() = 0;

   protected:
    ~Sink() = default;
  };

  MultipartReader(std::string_view content_type, Sink& sink);

  // After a failure, each gives it again.
  io::Status Feed(std::string_view bytes);
  io::Status Finish();
  io::Status status() const { return status_; }
  // Of the part that is being read, from 1. It is 0 before the first.
  int part_number() const { return part_number_; }

 private:
  enum class Stage : uint8_t { kStart, kPreamble, kHead, kContent, kEpilogue };

  // Each consumes what it can of `rest`, and returns whether the next stage has begun.
  bool Step(std::string_view& rest);
  bool ReadStart(std::string_view& rest);
  bool ReadToDelimiter(std::string_view& rest);
  bool ReadHead(std::string_view& rest);

  Sink& sink_;
  std::string delimiter_;  // A line end, two hyphens and the boundary.
  std::string pending_;
  Stage stage_ = Stage::kStart;
  int part_number_ = 0;
  io::Status status_;
};

}  // namespace fw::stdlib::http
