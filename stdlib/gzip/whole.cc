#include "stdlib/gzip/whole.h"

#include <libdeflate.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <new>

namespace fw::stdlib {
namespace {

template <class T>
std::unique_ptr<T, void (*)(T*)> Owned(T* made, void (*release)(T*)) {
  if (made == nullptr) throw std::bad_alloc();
  return {made, release};
}

}  // namespace

std::string Gzip(std::string_view bytes, int level) {
  const auto compressor = Owned(libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  const size_t room = libdeflate_gzip_compress_bound(compressor.get(), bytes.size());
  const auto out = std::make_unique_for_overwrite<char[]>(room);
  return {out.get(),
          libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(), out.get(), room)};
}

std::optional<size_t> ClaimedSize(std::string_view compressed) {
  constexpr size_t kBestRatio = 1032;
  uint32_t size = 0;
  if (!compressed.starts_with("\x1F\x8B") || compressed.size() < sizeof size) return std::nullopt;
  std::memcpy(&size, compressed.end() - sizeof size, sizeof size);
  return size <= compressed.size() * kBestRatio ? std::optional(size) : std::nullopt;
}

bool GunzipOneMember(std::string_view compressed, char* out, size_t size) {
  const auto decompressor = Owned(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  size_t used = 0;
  return libdeflate_gzip_decompress_ex(decompressor.get(), compressed.data(), compressed.size(),
                                       out, size, &used, nullptr) == LIBDEFLATE_SUCCESS &&
         used == compressed.size();
}

}  // namespace fw::stdlib
