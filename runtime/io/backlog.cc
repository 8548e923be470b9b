#include "runtime/io/backlog.h"

#include <unordered_map>

namespace fw::io {
namespace {

using Table = std::unordered_map<std::string_view, std::weak_ptr<const std::string>>;

Table& InternedBlocks() {
  [[clang::no_destroy]] static Table table;
  return table;
}

struct InternedBlock {
  ~InternedBlock() { InternedBlocks().erase(bytes); }
  std::string bytes;
};

}  // namespace

SharedBytes Share(std::string_view bytes) {
  if (bytes.size() <= Backlog::kLargestCopied) return std::make_shared<std::string>(bytes);
  Table& table = InternedBlocks();
  if (const auto known = table.find(bytes); known != table.end()) return known->second.lock();
  const auto block = std::make_shared<InternedBlock>();
  block->bytes = bytes;
  SharedBytes shared(block, &block->bytes);
  table.emplace(block->bytes, shared);
  return shared;
}

void Backlog::Append(std::string_view bytes, size_t sent) {
  const std::string_view rest = bytes.substr(sent);
  if (rest.empty()) return;
  if (rest.size() > kLargestCopied) {
    // All of it is shared, since each peer has taken a different amount.
    const SharedBytes block = Share(bytes);
    pieces_.emplace_back().block = block;
    pieces_.back().rest_of_block = std::string_view(*block).substr(sent);
  } else {
    (pieces_.empty() ? pieces_.emplace_back() : pieces_.back()).tail.Append(rest);
  }
  size_ += rest.size();
}

std::string_view Backlog::Take(size_t max) {
  while (pieces_.front().rest_of_block.empty() && pieces_.front().tail.empty()) pieces_.pop_front();
  Piece& first = pieces_.front();
  std::string_view taken = first.rest_of_block.substr(0, max);
  first.rest_of_block.remove_prefix(taken.size());
  if (taken.empty()) taken = first.tail.Consume(max);
  size_ -= taken.size();
  return taken;
}

}  // namespace fw::io
