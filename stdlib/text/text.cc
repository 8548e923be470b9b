// Searching, cutting and joining strings. Offsets count bytes.

#include "stdlib/text/text.h"

#include <algorithm>
#include <cstring>

#include "runtime/base/utf8.h"
#include "stdlib/text/search.h"
#include "stdlib/text/unicode.h"

namespace fw::stdlib {
namespace {

using std::string_view;

constexpr size_t kNowhere = string_view::npos;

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
    const size_t size = static_cast<int8_t>(text[0]) >= 0 ? 1 : utf8::Decode(text).size;
    visit(string_view(text.data(), size));
    text.remove_prefix(size);
  }
}

int32_t Length(string_view text) { return static_cast<int32_t>(text.size()); }

// A stray byte counts as one, even if it looks like the rest of a character.
int32_t CountChars(string_view text) {
  if (IsAscii(text)) return Length(text);
  int32_t count = 0;
  ForEachCharacter(text, [&](string_view /*character*/) { ++count; });
  return count;
}

int32_t Width(string_view text) { return static_cast<int32_t>(DisplayWidth(text)); }

bool StartsWith(string_view text, string_view prefix) { return text.starts_with(prefix); }

bool EndsWith(string_view text, string_view suffix) { return text.ends_with(suffix); }

int32_t IndexOf(string_view text, string_view target, int32_t start) {
  if (start > Length(text)) return -1;
  return static_cast<int32_t>(Find(text, target, std::max(start, 0)));
}

int32_t LastIndexOf(string_view text, string_view target) {
  return static_cast<int32_t>(FindLast(text, target));
}

Result<Str> Substring(const Str& text, int32_t start, int32_t end) {
  const int32_t size = Length(text.view());
  if (start >= end) return Str();
  if (start < 0) return OutOfBounds("String", start, size);
  if (end > size) return OutOfBounds("String", std::max(start, size), size);
  return text.Piece({text.view().data() + start, static_cast<size_t>(end - start)});
}

// Takes whatever part of the range the string has, as a list's `slice` does.
Str Slice(const Str& text, int32_t start, int32_t end) {
  const int32_t first = std::clamp(start, 0, Length(text.view()));
  return text.Piece(text.view().substr(first, std::max(end, first) - first));
}

// With a sign, every byte of a space is at most ' '.
bool MayBeInSpace(char byte) { return static_cast<int8_t>(byte) <= ' '; }

string_view TrimStart(string_view text) {
  for (size_t size = 1; size > 0 && !text.empty() && MayBeInSpace(text.front());
       text.remove_prefix(size))
    size = SpaceAtStart(text);
  return text;
}

string_view TrimEnd(string_view text) {
  for (size_t size = 1; size > 0 && !text.empty() && MayBeInSpace(text.back());
       text.remove_suffix(size))
    size = SpaceAtEnd(text);
  return text;
}

template <string_view (*kTrim)(string_view)>
Str Trimmed(const Str& text) {
  return text.Piece(kTrim(text.view()));
}

// By grapheme cluster, so that an accent stays on its letter.
Str Reverse(string_view text) {
  return Str::Build(text.size(), [&](char* out) {
    if (IsAscii(text)) {
      std::ranges::reverse_copy(text, out);
      return;
    }
    for (string_view rest = text; !rest.empty();) {
      const string_view grapheme = rest.substr(0, FirstGrapheme(rest).size);
      rest.remove_prefix(grapheme.size());
      Put(out + rest.size(), grapheme);
    }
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

Result<List<Str>*> Lines(Context& cx, string_view text) {
  if (utf8::HasUtf16Mark(text)) {
    return Fail(
        "Cannot split UTF-16 text into lines.\n"
        "Convert it first with text::decode(bytes, \"UTF-16\").");
  }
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
    size_t size = 1;
    for (; size < text.size(); ++size) {
      const char byte = text[size];
      if (MayBeInSpace(byte) && (IsAsciiSpace(byte) || SpaceAtStart(text.substr(size)) > 0)) break;
    }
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
    for (const Str part : parts.subspan(1)) out = Put(Put(out, separator), part.view());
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

// The width is in columns, so that a table lines up. Spaces fill what a wide `fill` leaves over.
template <bool kOnLeft>
Result<Str> Pad(string_view text, int32_t width, string_view fill) {
  const Grapheme unit = fill.empty() ? Grapheme() : FirstGrapheme(fill);
  if (unit.size != fill.size() || unit.width == 0)
    return Fail("The padding must be one character, not \"{}\".", fill);
  const size_t missing = std::max<int64_t>(width - static_cast<int64_t>(DisplayWidth(text)), 0);
  const size_t count = unit.width == 1 ? missing : missing / unit.width;
  const size_t spaces = missing - count * unit.width;
  const auto pad = [&](char* out) {
    return std::fill_n(PutRepeated(out, fill, count), spaces, ' ');
  };
  return Str::Build(text.size() + count * fill.size() + spaces,
                    [&](char* out) { kOnLeft ? Put(pad(out), text) : pad(Put(out, text)); });
}

}  // namespace

string_view Trim(string_view text) { return TrimEnd(TrimStart(text)); }

void DefineText(Module& m) {
  m.Def<Length>("length", {"s"}).intrinsic = Intrinsic::kStrLength;
  m.Def<Length>("getLength", {"s"}).intrinsic = Intrinsic::kStrLength;
  m.Def<CountChars>("countChars", {"s"});
  m.Def<AreLetters>("_areLetters", {"s"});
  m.Def<Width>("width", {"s"});
  m.Def<StartsWith>("startsWith", {"s", "prefix"});
  m.Def<EndsWith>("endsWith", {"s", "suffix"});
  m.Def<EqualsIgnoreCase>("equalsIgnoreCase", {"a", "b"});
  m.Def<IndexOf>("indexOf", {"s", "target", "start = 0"});
  m.Def<LastIndexOf>("lastIndexOf", {"s", "target"});
  m.Def<Substring>("substring", {"s", "start", "end"});
  m.Def<Slice>("slice", {"s", "start", "end = 2147483647"});
  m.Def<Trimmed<Trim>>("trim", {"s"});
  m.Def<Trimmed<TrimStart>>("trimStart", {"s"});
  m.Def<Trimmed<TrimEnd>>("trimEnd", {"s"});
  m.Def<ToUpper>("toUpper", {"s"});
  m.Def<ToLower>("toLower", {"s"});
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
  DefineTextDecode(m);
  DefineTextFormat(m);
  DefineTextNormalize(m);
  DefineTextSeparators(m);
}

}  // namespace fw::stdlib
