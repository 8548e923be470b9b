#include "stdlib/postgres/batch.h"

#include <algorithm>
#include <charconv>

namespace fw::stdlib::postgres {
namespace {

template <class Number>
Dyn ReadNumber(std::string_view text) {
  Number number{};
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  return failure == std::errc() && end == text.end() ? Dyn::Of(number) : Dyn::Of(Str::From(text));
}

Dyn ReadBytes(const char* escaped) {
  size_t size = 0;
  const Owned<unsigned char> bytes(
      pq.unescapeBytea(reinterpret_cast<const unsigned char*>(escaped), &size));
  if (bytes == nullptr) throw std::bad_alloc();
  return Dyn::Of(Str::From({reinterpret_cast<const char*>(bytes.get()), size}));
}

// The server writes a space where ISO 8601 has a T.
Dyn ReadTimestamp(std::string_view text) {
  return Dyn::Of(Str::Build(text.size(), [&](char* bytes) {
    std::ranges::copy(text, bytes);
    if (const size_t space = text.find(' '); space != std::string_view::npos) bytes[space] = 'T';
  }));
}

// A zero byte follows `text`.
Dyn ReadSingle(Family family, std::string_view text) {
  switch (family) {
    case Family::kBool: return Dyn::Of(text == "t");
    case Family::kInteger: return ReadNumber<int64_t>(text);
    case Family::kFloat: return ReadNumber<double>(text);
    case Family::kBytes: return ReadBytes(text.data());  // NOLINT(*-stringview-data-usage)
    case Family::kTimestamp: return ReadTimestamp(text);
    case Family::kNumeric:  // No number of ours holds every one exactly.
    case Family::kTime:
    case Family::kText: return Dyn::Of(Str::From(text));
  }
}

bool Skip(std::string_view& text, char c) {
  const bool is_there = text.starts_with(c);
  if (is_there) text.remove_prefix(1);
  return is_there;
}

Dyn TakeElement(Family family, std::string_view& text) {
  const bool is_quoted = Skip(text, '"');
  std::string element;
  while (!text.empty() && (is_quoted ? !Skip(text, '"') : text[0] != ',' && text[0] != '}')) {
    if (text.size() > 1) Skip(text, '\\');
    element += text[0];
    text.remove_prefix(1);
  }
  return !is_quoted && element == "NULL" ? Dyn::Null() : ReadSingle(family, element);
}

// `text` starts after the opening brace.
Dyn TakeArray(Context& cx, Family family, std::string_view& text, int dimensions_left) {
  List<Dyn>* list = NewList<Dyn>(cx);
  while (!text.empty() && !Skip(text, '}')) {
    list->Push(dimensions_left > 1 && Skip(text, '{')
                   ? TakeArray(cx, family, text, dimensions_left - 1)
                   : TakeElement(family, text));
    Skip(text, ',');
  }
  return {Tag::kObject, std::bit_cast<uint64_t>(list)};
}

}  // namespace

void Batch::Add(const PGresult* result) {
  const int width = pq.nfields(result);
  if (columns_.empty()) {
    columns_.reserve(width);
    for (int i = 0; i < width; ++i)
      columns_.push_back(
          {pq.fname(result, i), BuiltInType(pq.ftype(result, i)).value_or(SqlType{})});
  }
  for (int row = 0, rows = pq.ntuples(result); row < rows; ++row) {
    bytes_ += kRowMark;
    for (int i = 0; i < width; ++i) {
      const int32_t size = pq.getisnull(result, row, i) != 0 ? -1 : pq.getlength(result, row, i);
      bytes_.append(reinterpret_cast<const char*>(&size), sizeof size);
      bytes_.append(pq.getvalue(result, row, i), size + 1);
    }
  }
}

void Batch::Clear() {
  bytes_.clear();
  taken_ = 0;
}

Dyn Batch::Take(Context& cx, const Column& column) {
  int32_t size = 0;
  std::memcpy(&size, &bytes_[taken_], sizeof size);
  const char* start = &bytes_[taken_ + sizeof size];
  taken_ += sizeof size + (size + 1);
  if (size < 0) return Dyn::Null();
  std::string_view text(start, size);
  if (!column.type.is_array) return ReadSingle(column.type.family, text);
  text.remove_prefix(text.find('{') + 1);  // Bounds come first, unless they start at 1.
  return TakeArray(cx, column.type.family, text, kMaxDimensions);
}

}  // namespace fw::stdlib::postgres
