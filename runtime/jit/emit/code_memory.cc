#include "runtime/jit/emit/code_memory.h"

#include <algorithm>
#include <utility>

namespace fw::jit::emit {
namespace {

namespace virt_mem = asmjit::VirtMem;
using asmjit::Support::alignUp;

constexpr size_t kChunkBytes = size_t{512} << 10;
constexpr size_t kAlignment = 32;

size_t RoomFor(const asmjit::Section* section) { return alignUp(section->realSize(), kAlignment); }

}  // namespace

CodeMemory::~CodeMemory() {
  for (auto& [mapping, size] : chunks_)
    is_for_perf_ ? virt_mem::release(mapping.rx, size)
                 : virt_mem::releaseDualMapping(&mapping, size);
}

bool CodeMemory::AddChunk(size_t least) {
  constexpr auto kAccess = virt_mem::MemoryFlags::kAccessRWX;
  chunks_.reserve(chunks_.size() + 1);
  Chunk chunk{.size = alignUp(std::max(least, kChunkBytes), virt_mem::info().pageGranularity)};
  const asmjit::Error error = is_for_perf_
                                  ? virt_mem::alloc(&chunk.mapping.rx, chunk.size, kAccess)
                                  : virt_mem::allocDualMapping(&chunk.mapping, chunk.size, kAccess);
  if (error != asmjit::kErrorOk) return false;
  if (is_for_perf_) chunk.mapping.rw = chunk.mapping.rx;
  chunks_.push_back(chunk);
  free_start_ = 0;
  free_end_ = chunk.size;
  return true;
}

const std::byte* CodeMemory::Install(asmjit::CodeHolder& code) {
  size_t room = 0;
  for (const asmjit::Section* section : code.sections()) room += RoomFor(section);
  if (room > free_end_ - free_start_ && !AddChunk(room)) return nullptr;
  const size_t start = std::exchange(free_start_, free_start_ + RoomFor(code.textSection()));
  for (asmjit::Section* section : code.sections())
    section->setOffset(section == code.textSection() ? 0 : (free_end_ -= RoomFor(section)) - start);

  std::byte* executable = static_cast<std::byte*>(chunks_.back().mapping.rx) + start;
  std::byte* writable = static_cast<std::byte*>(chunks_.back().mapping.rw) + start;
  if (code.resolveUnresolvedLinks() != asmjit::kErrorOk ||
      code.relocateToBase(reinterpret_cast<uint64_t>(executable)) != asmjit::kErrorOk)
    return nullptr;
  for (const asmjit::Section* section : code.sections()) {
    std::copy_n(reinterpret_cast<const std::byte*>(section->data()), section->bufferSize(),
                writable + section->offset());
    virt_mem::flushInstructionCache(executable + section->offset(), section->bufferSize());
  }
  return executable;
}

}  // namespace fw::jit::emit
