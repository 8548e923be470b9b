#include "runtime/parallel/image.h"

#include <stdexcept>

#include "gc/collector.h"
#include "gc/references.h"

namespace fw::parallel {
namespace {

using gc::Cell;
using gc::Word;

constexpr Word kPackedBits = (Word{1} << gc::kPackedShift) - 1;

const Cell* AsCell(std::span<const std::byte> bytes) {
  return reinterpret_cast<const Cell*>(bytes.data());
}

// Calls `visit(offset, tagged)` for each word that may be a reference, always in the same order.
template <class Visit>
void ForEachSlot(std::span<const std::byte> bytes, Visit visit) {
  gc::ForEachSlot(*AsCell(bytes)->layout, {.cell_bytes = bytes.size()}, visit);
}

}  // namespace

const NativeState* NativeStateOf(const Cell* cell) {
  return cell->layout->role == kTypedCell ? TypeOfCell(cell)->native_state : nullptr;
}

ImageWriter::ImageWriter(Outgoing& message, std::function<void(const Cell*)> on_cell,
                         std::function<void(Word)> on_static)
    : message_(message), on_cell_(std::move(on_cell)), on_static_(std::move(on_static)) {}

Reference ImageWriter::Add(Word word) {
  const Reference reference = Number(word);
  while (starts_.size() < found_.size()) Write(found_[starts_.size()]);
  return reference;
}

Reference ImageWriter::Number(Word word) {
  if (static_cast<int64_t>(word) <= 0) return {word};
  const std::span<const std::byte> bytes = gc::CellOf(word);
  if (bytes.empty()) {
    on_static_(word);
    return {word};
  }
  const auto address = std::bit_cast<Word>(bytes.data());
  std::unique_ptr<PageNumbers>& page = numbers_[address / gc::kPageBytes];
  if (page == nullptr) page = std::make_unique<PageNumbers>();
  uint32_t& number = (*page)[address % gc::kPageBytes / gc::kGranule];
  if (number == 0) {
    if (found_.size() == INT32_MAX) throw std::length_error("That is too much data for a worker.");
    found_.push_back(bytes);
    number = found_.size();
  }
  if (word >= gc::kLowestPacked) return {word & kPackedBits, number << 1 | 1};
  return {word - address, number << 1};
}

bool ImageWriter::Has(const Cell* cell) const {
  const auto address = std::bit_cast<Word>(cell);
  const auto page = numbers_.find(address / gc::kPageBytes);
  return page != numbers_.end() && (*page->second)[address % gc::kPageBytes / gc::kGranule] != 0;
}

void ImageWriter::Write(std::span<const std::byte> bytes) {
  const Cell* cell = AsCell(bytes);
  if (cell->layout->role >= kClosureCell) on_cell_(cell);
  const NativeState* native = NativeStateOf(cell);
  starts_.push_back(message_.size());
  message_.Add(uint64_t{bytes.size()});
  if (cell->layout->runs.empty() && native == nullptr) return message_.AddBytes(bytes);
  auto* copy = reinterpret_cast<Cell*>(message_.AddRoom(bytes.size()));
  auto* words = reinterpret_cast<Word*>(copy);
  std::memcpy(words, cell, bytes.size());
  if (native != nullptr) std::memset(words + 1, 0, native->bytes);
  targets_.clear();
  ForEachSlot(bytes, [&](size_t offset, bool tagged) {
    Word& word = words[offset / sizeof(Word)];
    const Reference reference =
        tagged && !gc::HasReferenceTag(copy, offset) ? Reference{word} : Number(word);
    word = reference.word;
    targets_.push_back(reference.target);
  });
  message_.AddAll(targets_);
  if (native == nullptr || native->save == nullptr) return;
  const bool is_blank = gc::WordAt(cell, sizeof(Cell)) == 0;
  message_.Add(is_blank);
  if (!is_blank) message_.AddAll(native->save(cell));
}

void ImageWriter::Finish(const std::function<void()>& add_rest) {
  const uint64_t table = message_.size();
  message_.AddAll(starts_);
  add_rest();
  message_.Add(table);
}

ImageReader::ImageReader(std::span<const std::byte> image)
    : image_(image),
      rest_(image.subspan(fw::Read<uint64_t>(image.last(sizeof(uint64_t)).data()))),
      starts_(rest_.All<uint64_t>()) {
  cells_ = reinterpret_cast<Cell**>(
      gc::Allocate(LayoutOf(Kind::kRef), sizeof(Cell) + starts_.size() * sizeof(Word)));
}

ImageReader::Stored ImageReader::StoredAt(Target target) const {
  Parts parts(image_.subspan(starts_[(target >> 1) - 1]));
  const std::span<const std::byte> bytes = parts.All<std::byte>();
  const bool is_bare = AsCell(bytes)->layout->runs.empty() && !NativeStateOf(AsCell(bytes));
  const std::span<const Target> targets = is_bare ? std::span<const Target>() : parts.All<Target>();
  return {bytes, targets, parts};
}

Word ImageReader::Resolved(Reference reference) const {
  const auto [word, target] = reference;
  if (target == 0) return word;
  const Cell* cell = cells_[target >> 1];
  if ((target & 1) == 0) return std::bit_cast<Word>(cell) + word;
  // Nothing tells how many variables will hold the string here.
  const auto text = std::bit_cast<Str>(gc::Pack(cell) | word);
  text.Share();
  return text.word();
}

// Until it is completed, its references are small numbers, which mean nothing to the collector.
void ImageReader::Allocate(Target target, uint32_t holder) {
  if (target == 0 || cells_[target >> 1] != nullptr) return;
  const std::span<const std::byte> bytes = StoredAt(target).bytes;
  const gc::Layout* layout = AsCell(bytes)->layout;
  Cell* cell = layout->runs.empty() && bytes.size() > gc::kMaxInlineBytes
                   ? gc::AllocateUnzeroed(layout, bytes.size())
                   : gc::Allocate(layout, bytes.size());
  std::memcpy(static_cast<void*>(cell), bytes.data(), bytes.size());
  gc::Store(&cells_[target >> 1], cell);
  made_.push_back({cell, bytes.size(), holder});
  made_from_.push_back(target);
}

// Makes all that the cells from `first` on refer to, and then has them refer to it.
void ImageReader::Complete(size_t first) {
  for (size_t at = first; at < made_.size(); ++at) {
    for (const Target target : StoredAt(made_from_[at]).targets) Allocate(target, at);
  }
  for (size_t at = first; at < made_.size(); ++at) {
    auto [bytes, targets, saved] = StoredAt(made_from_[at]);
    Cell* cell = made_[at].cell;
    const Target* next = targets.data();
    ForEachSlot(bytes, [&](size_t offset, bool /*tagged*/) {
      Word* word = reinterpret_cast<Word*>(cell) + offset / sizeof(Word);
      if (const Target target = *next++) gc::Store(word, Resolved({*word, target}));
    });
    const NativeState* native = NativeStateOf(cell);
    if (native != nullptr && native->restore != nullptr && !saved.Next<bool>())
      native->restore(cell, saved.Text());
  }
}

Word ImageReader::Read(Reference reference) {
  const size_t first = made_.size();
  Allocate(reference.target, first);
  Complete(first);
  return Resolved(reference);
}

void ImageReader::ReadElements(Reference elements, int64_t first, int64_t count, AnyList* list,
                               int64_t position) {
  const Kind kind = list->element_kind();
  const size_t size = SizeOf(kind);
  const auto [bytes, all_targets, saved] = StoredAt(elements.target);
  const size_t offset = elements.word + first * size;
  const std::span<const Target> targets =
      IsTraced(kind) ? all_targets.subspan((offset - sizeof(Cell)) / size, count) : all_targets;
  const size_t first_made = made_.size();
  for (const Target target : targets) Allocate(target, made_.size());
  Complete(first_made);
  std::byte* stored = list->elements + position * size;
  if (IsTraced(kind)) gc::WillWrite(stored, count * size);
  std::memcpy(stored, &bytes[offset], count * size);
  for (size_t i = 0; i < targets.size(); ++i) {
    Word& word = reinterpret_cast<Word*>(stored + (i + 1) * size)[-1];
    word = Resolved({word, targets[i]});
  }
}

}  // namespace fw::parallel
