// The natives of `gzip`.
//
// Invariant: what is held in memory has a limit: all of the data for `decompress`, and one line for
// a Reader.

#include "runtime/io/file.h"
#include "runtime/object/heap.h"
#include "stdlib/file/file.h"
#include "stdlib/file/reading.h"
#include "stdlib/gzip/inflater.h"
#include "stdlib/gzip/whole.h"

namespace fw::stdlib {
namespace {

Result<std::string> Compress(Context& /*cx*/, std::string_view bytes, int32_t level) {
  constexpr size_t kLargestInPlace = size_t{256} << 10;
  if (level < 1 || level > 9) return Fail("A level of compression is from 1 to 9, not {}.", level);
  if (bytes.size() <= kLargestInPlace || io::MayBlock()) return Gzip(bytes, level);
  auto compressed = io::RunBlocking(
      [copy = std::string(bytes), level] { return io::Expected(Gzip(copy, level)); });
  if (!compressed.ok()) return Cancelled();
  return std::move(compressed.value());
}

// Nearly all data is one member that states its size, and so can go straight into a string.
std::optional<Str> DecompressInOneStep(std::string_view compressed, size_t limit) {
  const std::optional<size_t> size = ClaimedSize(compressed);
  if (!size || *size > limit || !TextFits(*size)) return std::nullopt;
  bool is_sound = false;
  const Str plain =
      Str::Build(*size, [&](char* out) { is_sound = GunzipOneMember(compressed, out, *size); });
  return is_sound ? std::optional(plain) : std::nullopt;
}

// Gives the plain bytes to `take`, for as long as that returns true.
io::Status InflateInPieces(Inflater& inflater, std::string_view compressed, auto take) {
  for (std::string piece;; piece.clear()) {
    if (const io::Status status = inflater.Feed(compressed, piece, 0); !status.ok()) return status;
    if (piece.empty()) return inflater.Finish();
    if (!take(piece)) return io::kTooLong;
  }
}

// Other data is first measured, so that refusing it takes no memory.
Fallible<Str> Decompress(Context& cx, std::string_view compressed, int32_t limit) {
  if (limit < 0) return Fail("A limit of {} bytes is negative.", limit);
  if (const auto plain = DecompressInOneStep(compressed, limit))
    return std::tuple(*plain, ErrResult::Ok(cx));
  Inflater measuring;
  int64_t size = 0;
  const io::Status status = InflateInPieces(measuring, compressed, [&](std::string_view piece) {
    return (size += std::ssize(piece)) <= limit;
  });
  if (status == io::kTooLong) {
    return std::tuple(
        Str(), ErrResult::Invalid(cx, fmt::format("Cannot decompress more than {} bytes", limit),
                                  "give a larger limit, or read it in pieces with gzip::open"));
  }
  if (!status.ok()) {
    const std::string message = fmt::format("Cannot decompress, at byte {}", measuring.position());
    return std::tuple(Str(), ErrResult::Invalid(cx, message, status.reason()));
  }
  const Str plain = Str::Build(size, [&](char* out) {
    Inflater copying;
    InflateInPieces(copying, compressed, [&](std::string_view piece) {
      out += piece.copy(out, piece.size());
      return true;
    });
  });
  return std::tuple(plain, ErrResult::Ok(cx));
}

// The plain bytes of a compressed file.
class Source final : public io::Reader {
 public:
  Source(std::string path, io::Descriptor descriptor)
      : path(std::move(path)), file_(std::move(descriptor)) {}

  io::Status Fill() override {
    constexpr size_t kPiece = size_t{32} << 10;
    if (!failure_.ok()) return failure_;
    std::string_view compressed = file_.input().view();
    piece_.clear();
    failure_ = inflater_.Feed(compressed, piece_, kPiece);
    file_.input().Consume(file_.input().size() - compressed.size());
    input_.Append(piece_);
    if (!piece_.empty()) return io::kOk;
    if (!failure_.ok()) return failure_;
    const io::Status status = file_.Fill();
    return status == io::kEndOfInput && !inflater_.Finish().ok() ? inflater_.Finish() : status;
  }

  io::Expected<std::string_view> NextLine() {
    constexpr size_t kLongestLine = size_t{64} << 20;
    auto line = ReadTextLine(*this, is_at_start, kLongestLine);
    if (line.status() == io::kTooLong) return io::Status(EMSGSIZE, "a line is over 64 MiB long");
    return line;
  }

  void Close() {
    failure_ = io::kClosed;
    file_.Close();
    Discard();
    input_.Trim();
  }

  std::string path;
  bool is_at_start = true;

 private:
  io::FileReader file_;
  Inflater inflater_;
  std::string piece_;
  io::Status failure_;
};

using GzipReader = Handle<Source, "gzip::Reader", "gzip::open">;

Fallible<GzipReader*> Open(Context& cx, const std::string& path) {
  io::Expected<io::Descriptor> descriptor = OpenToRead(path);
  auto source = std::make_unique<Source>(path, std::move(descriptor.value()));
  if (!descriptor.ok()) source->Close();
  return WithResult(NewHandle<GzipReader>(cx, std::move(source)),
                    LookupOutcome(cx, descriptor.status(), "Failed to open file", path));
}

Fallible<Str> Report(Context& cx, const Source& source, io::Expected<std::string_view> read) {
  const Str bytes = Str::From(read.value());
  if (read.status() == io::kEndOfInput) return std::tuple(bytes, ErrResult::EndOfInput(cx));
  const bool is_bad_data = read.status().code() == EPROTO || read.status() == kIsUtf16;
  using enum ErrResult::Code;
  return WithResult(bytes, Outcome(cx, read.status(), "Failed to decompress file", source.path,
                                   is_bad_data ? kInvalidArgument : kFailed));
}

Fallible<Str> ReadLine(Context& cx, GzipReader& self) {
  return Report(cx, *self, self->NextLine());
}

Fallible<Str> ReadPiece(Context& cx, GzipReader& self, int32_t max) {
  if (max < 0) return Fail("Cannot read {} bytes.", max);
  self->is_at_start = false;
  const io::Expected<std::string_view> whole = self->ReadExactly(max);
  return Report(cx, *self, whole.status() == io::kEndOfInput ? self->Read(max) : whole);
}

Result<std::tuple<Str, bool>> NextLine(Context& /*cx*/, GzipReader& self) {
  return AsIteration(self->NextLine(), self->path);
}

void Close(GzipReader& self) { self->Close(); }

}  // namespace

void DefineGzip(Module& m) {
  m.Def<Compress>("compress", {"bytes", "level = 6"});
  m.Def<Decompress>("decompress", {"bytes", "limit = 268435456"});
  m.Class<GzipReader>();
  m.Def<Open>("open", {"path"});
  m.Method<ReadLine>("readLine");
  m.Method<ReadPiece>("read", {"max = 65536"});
  m.Method<NextLine>("_next");
  m.Method<Close>("close");
}

}  // namespace fw::stdlib
