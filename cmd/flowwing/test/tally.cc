#include "cmd/flowwing/test/tally.h"

#include <sys/mman.h>

#include <atomic>
#include <fstream>
#include <map>

#include "cmd/flowwing/children.h"
#include "cmd/flowwing/files.h"
#include "runtime/vm/state.h"

namespace fw::cmd::test {
namespace {

constexpr const char* kFiles = "covered-files";  // Each name ends with a zero byte.
constexpr const char* kCounts = "counts";

}  // namespace

Tally Tally::Read(const std::filesystem::path& folder) {
  Tally tally;
  std::ifstream files(folder / kFiles);
  for (std::string name; std::getline(files, name, '\0');) tally.files.push_back(name);
  std::ifstream counts(folder / kCounts, std::ios::binary);
  for (Count count; counts.read(reinterpret_cast<char*>(&count), sizeof count);)
    tally.counts.push_back(count);
  return tally;
}

void Counter::AttachToAllProcesses(Session& session) {
  std::map<const Source*, uint32_t> numbers;
  std::string names;
  std::vector<Count> counts;
  for (const codegen::Site* site : session.code().sites()) {
    const Source& source = *site->function->source;
    const auto [file, is_new] = numbers.try_emplace(&source, numbers.size());
    if (is_new) names.append(source.name()).push_back('\0');
    counts.push_back({.file = file->second,
                      .offset = site->span.begin,
                      .line = source.PositionOf(site->span.begin).line,
                      .is_entry = site->statement == nullptr});
  }
  CreateFile(folder_ / kFiles, names);
  const size_t size = counts.size() * sizeof(Count);
  const io::Descriptor file =
      CreateFile(folder_ / kCounts, {reinterpret_cast<const char*>(counts.data()), size});
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), 0);
  Require(memory != MAP_FAILED, "cannot record the coverage");
  counts_ = static_cast<Count*>(memory);
  is_shared_ = session.needs_workers();
  vm::state.watcher = this;
}

Result<> Counter::OnProbe(Slot* /*frame*/, const bytecode::Instruction& probe) {
  uint64_t& times = counts_[codegen::SiteOf(probe)->number].times;
  is_shared_ ? ++std::atomic_ref(times) : ++times;
  return {};
}

}  // namespace fw::cmd::test
