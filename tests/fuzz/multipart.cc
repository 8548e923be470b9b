// Usage: multipart_reader [LIBFUZZER_OPTIONS...] FOLDER...
//
// An input's first line is the Content-Type, and the rest is the body.

#include "stdlib/vortex/multipart.h"

#include <string>

#include "stdlib/vortex/url.h"
#include "tests/fuzz/driver.h"

namespace fw::fuzz {
namespace {

namespace http = stdlib::http;

// Writes down all that it is given.
class Transcript final : public http::MultipartReader::Sink {
 public:
  io::Status BeginPart(http::PartHead head) override {
    if (std::exchange(is_in_part_, true)) Found("a part began inside another");
    if (head.file_name == ".." ||
        head.file_name.find_first_of(std::string_view("/\\\n\0", 4)) != std::string::npos)
      Found("a file's name is a path");
    text += "<" + head.name + "|" + head.file_name + "|" + head.content_type + ">";
    return io::kOk;
  }
  io::Status AddContent(std::string_view bytes) override {
    if (!is_in_part_) Found("content came outside a part");
    text += bytes;
    return io::kOk;
  }
  io::Status EndPart() override {
    is_in_part_ = false;
    text += "</>";
    return io::kOk;
  }
  bool is_in_part() const { return is_in_part_; }

  std::string text;

 private:
  bool is_in_part_ = false;
};

std::string ReadInPieces(std::string_view type, std::string_view body, size_t piece) {
  Transcript transcript;
  http::MultipartReader reader(type, transcript);
  for (size_t at = 0; at < body.size(); at += piece) reader.Feed(body.substr(at, piece));
  const io::Status status = reader.Finish();
  if (status.ok() && transcript.is_in_part()) Found("a form ended inside a part");
  return transcript.text + std::to_string(reader.part_number()) +
         std::string(status.ok() ? "" : status.reason());
}

void ReadForm(std::string_view input) {
  const std::string_view type = http::TakeUntil(input, '\n');
  const std::string whole = ReadInPieces(type, input, input.size());
  // Byte by byte, a long head would take most of the fuzzer's time.
  for (const size_t piece : {1 + input.size() / 512, 2 + input.size() % 97}) {
    if (ReadInPieces(type, input, piece) != whole) Found("the parts depend on where reads end");
  }
}

}  // namespace
}  // namespace fw::fuzz

int main(int argc, char** argv) { fw::fuzz::Drive(argc, argv, fw::fuzz::ReadForm); }
