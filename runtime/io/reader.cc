#include "runtime/io/reader.h"

namespace fw::io {

Expected<std::string_view> Reader::ReadLine(size_t limit) {
  size_t end = input_.view().find('\n');
  while (end == std::string_view::npos) {
    const size_t searched = input_.size();
    if (searched > limit || !TextFits(searched)) return kTooLong;
    const uint32_t takes = takes_;
    const Status status = Fill();
    if (status == kEndOfInput && !input_.empty()) return Take(input_.size());
    if (!status.ok()) return status;
    end = input_.view().find('\n', takes == takes_ ? searched : 0);
  }
  if (end > limit) return kTooLong;
  std::string_view line = Take(end + 1).substr(0, end);
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

Expected<std::string_view> Reader::Read(size_t max) {
  while (input_.empty() && max > 0) {
    if (const Status status = Fill(); !status.ok()) return status;
  }
  return Take(max);
}

Expected<std::string_view> Reader::ReadExactly(size_t count) {
  while (input_.size() < count) {
    if (!TextFits(input_.size())) return kTooLong;
    if (const Status status = Fill(); !status.ok()) return status;
  }
  return Take(count);
}

Expected<std::string_view> Reader::ReadAll() {
  const Status status = ReadExactly(SIZE_MAX).status();
  if (status == kEndOfInput) return Take(input_.size());
  return status;
}

}  // namespace fw::io
