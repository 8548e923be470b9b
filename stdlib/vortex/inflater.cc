#include "stdlib/vortex/inflater.h"

#define ZLIB_CONST
#include <zlib.h>

#include <new>

#include "stdlib/vortex/headers.h"

namespace fw::stdlib::http {

bool Inflater::Knows(std::string_view coding) {
  return IsOneOf(coding, {"gzip", "x-gzip", "deflate"});
}

Inflater::Inflater() : stream_(std::make_unique<z_stream>()) {
  constexpr int kDetectsHeader = 32;
  if (inflateInit2(stream_.get(), MAX_WBITS + kDetectsHeader) != Z_OK) throw std::bad_alloc();
}

Inflater::~Inflater() { inflateEnd(stream_.get()); }

io::Status Inflater::Feed(std::string_view compressed, std::string& plain, size_t limit) {
  static char block[size_t{64} << 10];
  stream_->next_in = reinterpret_cast<const Bytef*>(compressed.data());
  stream_->avail_in = compressed.size();
  while (plain.size() <= limit) {
    stream_->next_out = reinterpret_cast<Bytef*>(block);
    stream_->avail_out = sizeof block;
    const int result = inflate(stream_.get(), Z_NO_FLUSH);
    if (result == Z_BUF_ERROR) break;  // It needs more input.
    if (result == Z_MEM_ERROR) throw std::bad_alloc();
    if (result != Z_OK && result != Z_STREAM_END)
      return io::Status(EPROTO,
                        "the reply's compressed body is corrupt; to ask for it plain, send "
                        "Accept-Encoding: identity");
    plain.append(block, sizeof block - stream_->avail_out);
    is_mid_member_ = result != Z_STREAM_END;
    if (!is_mid_member_) inflateReset(stream_.get());  // Another member may follow.
  }
  return io::kOk;
}

io::Status Inflater::Finish() const {
  return is_mid_member_ ? io::Status(EPROTO, "the reply's compressed body is cut short") : io::kOk;
}

}  // namespace fw::stdlib::http
