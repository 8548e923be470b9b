#include "cmd/flowwing/build/executable.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <span>

#include "cmd/flowwing/commands.h"
#include "runtime/io/descriptor.h"
#include "runtime/io/status.h"
#include "stdlib/file/replacement.h"

namespace fw::cmd {
namespace {

namespace fs = std::filesystem;

struct Extent {
  std::streamoff start;
  std::streamsize size;
};

// The section gives it bytes in the file, which zeroes would not otherwise have.
[[gnu::section(".data")]] volatile Extent payload_extent = {};

// Where `payload_extent` is in the executable, which is the first object that is listed.
std::streamoff PlaceOfExtent() {
  std::streamoff place = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* found) {
        const uintptr_t address = reinterpret_cast<uintptr_t>(&payload_extent) - object->dlpi_addr;
        for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD || address - segment.p_vaddr >= segment.p_filesz) continue;
          *static_cast<std::streamoff*>(found) =
              static_cast<std::streamoff>(segment.p_offset + address - segment.p_vaddr);
        }
        return 1;
      },
      &place);
  return place;
}

std::string ReadOwnBytes(std::streamoff start, size_t size) {
  std::string bytes(size, '\0');
  const io::Descriptor executable(open(kThisExecutable, O_RDONLY | O_CLOEXEC));
  if (pread(executable.number(), bytes.data(), size, start) != std::ssize(bytes))
    throw UsageError("cannot read this program's own file; was it stripped or cut short?");
  return bytes;
}

// In one write, since the system then caches it in large pieces, and it starts a sixth sooner.
// It is renamed into place, which leaves alone an older build that is running.
io::Status Replace(const std::string& path, std::string_view payload) {
  std::string image = ReadOwnBytes(0, fs::file_size(kThisExecutable));
  const Extent extent{std::ssize(image), std::ssize(payload)};
  std::memcpy(&image[PlaceOfExtent()], &extent, sizeof extent);
  return stdlib::ReplaceAtomically(path, image.append(payload), S_IXUSR | S_IXGRP | S_IXOTH);
}

}  // namespace

bool HasPayload() { return payload_extent.size != 0; }

std::string ReadPayload() { return ReadOwnBytes(payload_extent.start, payload_extent.size); }

void WriteExecutable(const std::string& path, std::string_view payload) {
  const io::Status status = Replace(path, payload);
  if (!status.ok()) throw UsageError(fmt::format("cannot write {}: {}", path, status.reason()));
}

}  // namespace fw::cmd
