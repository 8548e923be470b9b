#include "stdlib/gzip/inflater.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>

namespace fw::stdlib {

Inflater::Inflater() : stream_(std::make_unique<z_stream>()) {
  constexpr int kDetectsHeader = 32;
  if (inflateInit2(stream_.get(), MAX_WBITS + kDetectsHeader) != Z_OK) throw std::bad_alloc();
}

Inflater::~Inflater() { inflateEnd(stream_.get()); }

io::Status Inflater::Feed(std::string_view& compressed, std::string& plain, size_t limit) {
  static char block[size_t{64} << 10];
  const auto advance = [&](size_t count) {
    compressed.remove_prefix(count);
    position_ += count;
  };
  while (plain.size() <= limit) {
    // As gzip does, it skips the zeros that pad a file to a whole block.
    if (is_after_member_) advance(std::min(compressed.find_first_not_of('\0'), compressed.size()));
    stream_->next_in = reinterpret_cast<const Bytef*>(compressed.data());
    stream_->avail_in = compressed.size();
    stream_->next_out = reinterpret_cast<Bytef*>(block);
    stream_->avail_out = sizeof block;
    const int result = inflate(stream_.get(), Z_NO_FLUSH);
    advance(compressed.size() - stream_->avail_in);
    if (result == Z_BUF_ERROR) break;  // It needs more input.
    if (result == Z_MEM_ERROR) throw std::bad_alloc();
    if (result != Z_OK && result != Z_STREAM_END) return Failure();
    plain.append(block, sizeof block - stream_->avail_out);
    is_after_member_ = result == Z_STREAM_END;
    has_whole_member_ |= is_after_member_;
    if (is_after_member_) inflateReset(stream_.get());  // Another member may follow.
  }
  return io::kOk;
}

io::Status Inflater::Failure() const {
  constexpr size_t kMagicSize = 2;
  if (stream_->total_in > kMagicSize) return io::Status(EPROTO, "the data is corrupt");
  return io::Status(EPROTO, has_whole_member_ ? "something else follows the gzip data"
                                              : "it is not in the gzip format");
}

io::Status Inflater::Finish() const {
  if (is_after_member_) return io::kOk;
  return io::Status(EPROTO, position_ == 0 ? "it is empty" : "the data is cut short");
}

}  // namespace fw::stdlib
