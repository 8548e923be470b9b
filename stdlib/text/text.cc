// Searching, cutting and joining strings. Offsets count bytes.

#include "stdlib/text/text.h"

#include <algorithm>
#include <cstring>

#include "runtime/base/utf8.h"
#include "stdlib/text/search.h"

namespace fw::stdlib {
namespace {

using std::string_view;

constexpr size_t kNowhere = string_view::npos;

constexpr bool IsBlank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char Upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }
constexpr char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

char* Put(char* out, string_view text) { return std::ranges::copy(text, out).out; }

// Calls `visit` with each piece between separators. `separator` is not empty.
void ForEachPiece(string_view text, string_view separator, auto visit) {
  size_t start = 0;
  for (size_t end; (end = Find(text, separator, start)) != kNowhere;
       start = end + separator.size()) {
    visit(string_view(text.data() + start, end - start));
  }
  visit(string_view(text.data() + start, text.size() - start));
}

void ForEachCharacter(string_view text, auto visit) {
  while (!text.empty()) {
    const size_t size = text[0] >= 0 ? 1 : utf8::Decode(text).size;
    visit(string_view(text.data(), size));
    text.remove_prefix(size);
  }
}

int32_t Length(string_view text) { return static_cast<int32_t>(text.size()); }

int32_t CountChars(string_view text) { return static_cast<int32_t>(utf8::CountCharacters(text)); }

// A short string has only just been stored, and memcmp's wide load would wait for that.
bool HasAt(string_view text, size_t at, string_view part) {
  if (part.size() > text.size()) return false;
  if (part.size() > Str::kMaxInline) return text.substr(at, part.size()) == part;
  return std::equal(part.begin(), part.end(), text.begin() + at, std::equal_to());
}

bool StartsWith(string_view text, string_view prefix) { return HasAt(text, 0, prefix); }

bool EndsWith(string_view text, string_view suffix) {
  return HasAt(text, text.size() - suffix.size(), suffix);
}

bool EqualsIgnoreCase(string_view a, string_view b) {
  return std::ranges::equal(a, b, {}, Lower, Lower);
}

int32_t IndexOf(string_view text, string_view target, int32_t start) {
  if (start > Length(text)) return -1;
  return static_cast<int32_t>(Find(text, target, std::max(start, 0)));
}

int32_t LastIndexOf(string_view text, string_view target) {
  return static_cast<int32_t>(FindLast(text, target));
}

Result<string_view> Substring(string_view text, int32_t start, int32_t end) {
  const int32_t size = Length(text);
  if (start >= end) return string_view();
  if (start < 0) return OutOfBounds("String", start, size);
  if (end > size) return OutOfBounds("String", std::max(start, size), size);
  return string_view(text.data() + start, end - start);
}

// Takes whatever part of the range the string has, as a list's `slice` does.
string_view Slice(string_view text, int32_t start, int32_t end) {
  const int32_t first = std::clamp(start, 0, Length(text));
  return text.substr(first, std::max(end, first) - first);
}

string_view TrimStart(string_view text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  return text;
}

string_view TrimEnd(string_view text) {
  while (!text.empty() && IsBlank(text.back())) text.remove_suffix(1);
  return text;
}

string_view Trim(string_view text) { return TrimEnd(TrimStart(text)); }

template <char (*kChange)(char)>
Str MapBytes(string_view text) {
  return Str::Build(text.size(), [&](char* out) {
    std::ranges::transform(text, out, [](char c) { return kChange(c); });
  });
}

Str Reverse(string_view text) {
  return Str::Build(text.size(), [&](char* out) {
    out += text.size();
    ForEachCharacter(text, [&](string_view character) {
      out -= character.size();
      for (size_t i = 0; i < character.size(); ++i) out[i] = character[i];
    });
  });
}

Str Replace(Str original, string_view target, string_view replacement) {
  if (target.empty()) return original;
  const string_view text = original.view();
  size_t pieces = 0;
  ForEachPiece(text, target, [&](string_view /*piece*/) { ++pieces; });
  const size_t matches = pieces - 1;
  if (matches == 0) return original;
  const size_t size = text.size() - matches * target.size() + matches * replacement.size();
  return Str::Build(size, [&](char* out) {
    ForEachPiece(text, target, [&](string_view piece) {
      out = Put(out, piece);
      if (--pieces > 0) out = Put(out, replacement);
    });
  });
}

// An empty separator splits into characters.
List<Str>* Split(Context& cx, string_view text, string_view separator) {
  constexpr int kUsualPieces = 7;  // With the header, they fill 64 bytes.
  List<Str>* pieces = NewList<Str>(cx, separator.empty() ? CountChars(text) : kUsualPieces);
  const auto add = [&](string_view piece) { pieces->Push(Str::From(piece)); };
  separator.empty() ? ForEachCharacter(text, add) : ForEachPiece(text, separator, add);
  return pieces;
}

List<Str>* Lines(Context& cx, string_view text) {
  List<Str>* lines = NewList<Str>(cx);
  if (text.starts_with(utf8::kByteOrderMark)) text.remove_prefix(utf8::kByteOrderMark.size());
  if (text.empty()) return lines;
  if (text.ends_with('\n')) text.remove_suffix(1);
  ForEachPiece(text, "\n", [&](string_view line) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines->Push(Str::From(line));
  });
  return lines;
}

List<Str>* Words(Context& cx, string_view text) {
  List<Str>* words = NewList<Str>(cx);
  while (!(text = TrimStart(text)).empty()) {
    const size_t size = std::ranges::find_if(text, IsBlank) - text.begin();
    words->Push(Str::From(text.substr(0, size)));
    text.remove_prefix(size);
  }
  return words;
}

Str Join(List<Str>* list, string_view separator) {
  const std::span<const Str> parts = list->items();
  if (parts.empty()) return {};
  size_t size = separator.size() * (parts.size() - 1);
  for (const Str part : parts) size += part.size();
  return Str::Build(size, [&](char* out) {
    out = Put(out, parts.front().view());
    for (size_t i = 1; i < parts.size(); ++i) {
      constexpr size_t kLookAhead = 16;  // The parts may lie all over the heap.
      if (i + kLookAhead < parts.size()) __builtin_prefetch(parts[i + kLookAhead].view().data());
      out = Put(Put(out, separator), parts[i].view());
    }
  });
}

// Each copy doubles what is written.
char* PutRepeated(char* out, string_view text, size_t count) {
  const size_t size = text.size() * count;
  if (size > 0) Put(out, text);
  for (size_t done = text.size(); done < size; done *= 2) {
    std::memcpy(out + done, out, std::min(done, size - done));
  }
  return out + size;
}

Result<Str> Repeat(string_view text, int32_t count) {
  if (count < 0) return Fail("Cannot repeat a string {} times.", count);
  return Str::Build(text.size() * count, [&](char* out) { PutRepeated(out, text, count); });
}

// The width counts characters, so that accented names line up.
template <bool kOnLeft>
Result<Str> Pad(string_view text, int32_t width, string_view fill) {
  if (CountChars(fill) != 1) return Fail("The padding must be one character, not \"{}\".", fill);
  const size_t missing = std::max<int64_t>(int64_t{width} - CountChars(text), 0);
  return Str::Build(text.size() + missing * fill.size(), [&](char* out) {
    kOnLeft ? Put(PutRepeated(out, fill, missing), text)
            : PutRepeated(Put(out, text), fill, missing);
  });
}

}  // namespace

void DefineText(Module& m) {
  m.Def<Length>("length", {"s"}).intrinsic = Intrinsic::kStrLength;
  m.Def<Length>("getLength", {"s"}).intrinsic = Intrinsic::kStrLength;
  m.Def<CountChars>("countChars", {"s"});
  m.Def<StartsWith>("startsWith", {"s", "prefix"});
  m.Def<EndsWith>("endsWith", {"s", "suffix"});
  m.Def<EqualsIgnoreCase>("equalsIgnoreCase", {"a", "b"});
  m.Def<IndexOf>("indexOf", {"s", "target", "start = 0"});
  m.Def<LastIndexOf>("lastIndexOf", {"s", "target"});
  m.Def<Substring>("substring", {"s", "start", "end"});
  m.Def<Slice>("slice", {"s", "start", "end = 2147483647"});
  m.Def<Trim>("trim", {"s"});
  m.Def<TrimStart>("trimStart", {"s"});
  m.Def<TrimEnd>("trimEnd", {"s"});
  m.Def<MapBytes<Upper>>("toUpper", {"s"});
  m.Def<MapBytes<Lower>>("toLower", {"s"});
  m.Def<Reverse>("reverse", {"s"});
  m.Def<Replace>("replace", {"s", "target", "replacement"});
  m.Def<Split>("split", {"s", "separator"});
  m.Def<Lines>("lines", {"s"});
  m.Def<Words>("words", {"s"});
  m.Def<Join>("join", {"parts", "separator"});
  m.Def<Repeat>("repeat", {"s", "count"});
  m.Def<Pad<true>>("padLeft", {"s", "width", "padding = \" \""});
  m.Def<Pad<false>>("padRight", {"s", "width", "padding = \" \""});
  DefineTextConversions(m);
  DefineTextFormat(m);
}

}  // namespace fw::stdlib
