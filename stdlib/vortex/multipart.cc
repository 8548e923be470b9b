#include "stdlib/vortex/multipart.h"

#include <cstring>
#include <optional>

#include "runtime/base/utf8.h"
#include "stdlib/vortex/headers.h"
#include "stdlib/vortex/url.h"

namespace fw::stdlib::http {
namespace {

using std::string_view;

constexpr size_t kLongestBoundary = 70;
constexpr size_t kLongestHead = size_t{8} << 10;
constexpr int kMostParts = 1000;
constexpr string_view kLineEnd = "\r\n";
constexpr string_view kHeadEnd = "\r\n\r\n";

// Some clients escape a quote with a backslash, while others send Windows paths as they are.
std::optional<std::string> TakeQuoted(string_view& text) {
  std::string value;
  for (size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '"') {
      text.remove_prefix(at + 1);
      TakeUntil(text, ';');
      return value;
    }
    if (text.substr(at, 2) == "\\\"" || text.substr(at, 2) == "\\\\") ++at;
    value += text[at];
  }
  text = {};
  return std::nullopt;
}

// From a value such as `form-data; name="photo"`.
std::optional<std::string> FindParameter(string_view text, string_view wanted) {
  TakeUntil(text, ';');
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("=;"), text.size());
    const string_view name = TrimBlanks(text.substr(0, end));
    const bool has_value = text.substr(end, 1) == "=";
    text = TrimBlanks(text.substr(std::min(end + 1, text.size())));
    if (!has_value) continue;
    std::optional<std::string> value =
        text.starts_with('"') ? TakeQuoted(text) : std::string(TrimBlanks(TakeUntil(text, ';')));
    if (EqualsIgnoringCase(name, wanted)) return value;
  }
  return std::nullopt;
}

// Browsers write a quote in a name as %22.
std::string WithQuotes(std::string name) {
  for (size_t at = 0; (at = name.find("%22", at)) != name.npos;) name.replace(at, 3, "\"");
  return name;
}

std::string SafeFileName(std::string name) {
  name.erase(0, name.find_last_of("/\\") + 1);
  std::erase_if(name, [](uint8_t byte) { return byte < ' ' || byte == 0x7F; });
  return name == "." || name == ".." ? "" : name;
}

// `text` is what follows the boundary on its line, and then the header lines.
io::Expected<PartHead> ParseHead(string_view text) {
  const auto take_line = [&] {
    const string_view line = text.substr(0, text.find(kLineEnd));
    text.remove_prefix(std::min(line.size() + kLineEnd.size(), text.size()));
    return line;
  };
  if (!TrimBlanks(take_line()).empty())
    return io::Status(EPROTO, "a boundary is not followed by CRLF");
  PartHead head;
  string_view disposition;
  while (!text.empty()) {
    string_view line = take_line();
    if (line.find(':') == line.npos) return io::Status(EPROTO, "a header has no colon");
    const string_view name = TakeUntil(line, ':');
    if (EqualsIgnoringCase(name, "Content-Disposition")) disposition = line;
    if (EqualsIgnoringCase(name, "Content-Type") && IsValidHeader(name, line))
      head.content_type = TrimBlanks(line);
  }
  const std::optional<std::string> name = FindParameter(disposition, "name");
  if (!name) return io::Status(EPROTO, "it has no Content-Disposition with a name");
  const std::optional<std::string> file_name = FindParameter(disposition, "filename");
  head.name = WithQuotes(*name);
  head.is_file = file_name.has_value();
  head.file_name = SafeFileName(WithQuotes(file_name.value_or("")));
  return head;
}

}  // namespace

bool IsMultipartForm(string_view content_type) {
  return EqualsIgnoringCase(MediaType(content_type), "multipart/form-data");
}

MultipartReader::MultipartReader(string_view content_type, Sink& sink) : sink_(sink) {
  const std::string boundary = FindParameter(content_type, "boundary").value_or("");
  delimiter_ = "\r\n--" + boundary;
  if (boundary.empty() || boundary.size() > kLongestBoundary)
    status_ = io::Status(EPROTO, "its Content-Type has no boundary of 1 to 70 characters");
}

io::Status MultipartReader::Feed(string_view bytes) {
  constexpr size_t kLargestPiece = size_t{64} << 10;
  while (status_.ok() && !bytes.empty()) {
    const string_view piece = bytes.substr(0, kLargestPiece);
    bytes.remove_prefix(piece.size());
    string_view rest = pending_.append(piece);
    while (Step(rest) && status_.ok()) {
    }
    pending_.erase(0, pending_.size() - rest.size());
  }
  return status_;
}

io::Status MultipartReader::Finish() {
  if (status_.ok() && stage_ != Stage::kEpilogue) {
    status_ = io::Status(EPROTO, stage_ <= Stage::kPreamble
                                     ? "the boundary that its Content-Type names is not in it"
                                     : "it ends before its last boundary; lines must end in CRLF");
  }
  std::string().swap(pending_);
  return status_;
}

bool MultipartReader::Step(string_view& rest) {
  switch (stage_) {
    case Stage::kStart: return ReadStart(rest);
    case Stage::kPreamble:
    case Stage::kContent: return ReadToDelimiter(rest);
    case Stage::kHead: return ReadHead(rest);
    case Stage::kEpilogue: rest = {}; break;
  }
  return false;
}

// The first boundary needs no line end before it.
bool MultipartReader::ReadStart(string_view& rest) {
  const string_view opening = string_view(delimiter_).substr(kLineEnd.size());
  if (rest.size() < opening.size() + 2) return false;
  const size_t mark = rest.starts_with(utf8::kByteOrderMark) ? utf8::kByteOrderMark.size() : 0;
  if (rest.size() < mark + opening.size()) return false;
  const bool is_open = rest.substr(mark).starts_with(opening);
  if (is_open) rest.remove_prefix(mark + opening.size());
  stage_ = is_open ? Stage::kHead : Stage::kPreamble;
  part_number_ = is_open ? 1 : 0;
  return true;
}

bool MultipartReader::ReadToDelimiter(string_view& rest) {
  const auto* found = static_cast<const char*>(
      memmem(rest.data(), rest.size(), delimiter_.data(), delimiter_.size()));
  // The last few bytes may be the start of a delimiter.
  const size_t size = found != nullptr ? found - rest.data()
                                       : rest.size() - std::min(rest.size(), delimiter_.size() - 1);
  if (stage_ == Stage::kContent && size > 0) status_ = sink_.AddContent(rest.substr(0, size));
  rest.remove_prefix(size);
  if (found == nullptr || !status_.ok()) return false;
  if (stage_ == Stage::kContent && !(status_ = sink_.EndPart()).ok()) return false;
  rest.remove_prefix(delimiter_.size());
  stage_ = Stage::kHead;
  ++part_number_;
  return true;
}

bool MultipartReader::ReadHead(string_view& rest) {
  if (rest.starts_with("--")) {
    stage_ = Stage::kEpilogue;
    return true;
  }
  const size_t end = rest.substr(0, kLongestHead).find(kHeadEnd);
  if (end == rest.npos) {
    if (rest.size() >= kLongestHead) status_ = io::Status(EMSGSIZE, "its headers are over 8 KiB");
    return false;
  }
  io::Expected<PartHead> head = part_number_ <= kMostParts
                                    ? ParseHead(rest.substr(0, end))
                                    : io::Status(EMSGSIZE, "a form may have at most 1000 parts");
  status_ = head.ok() ? sink_.BeginPart(std::move(head.value())) : head.status();
  rest.remove_prefix(end + kHeadEnd.size());
  stage_ = Stage::kContent;
  return true;
}

}  // namespace fw::stdlib::http
