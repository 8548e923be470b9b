#include <sys/stat.h>

#include <algorithm>

#include "runtime/io/file.h"
#include "runtime/io/loop.h"
#include "runtime/object/heap.h"
#include "stdlib/csv/parser.h"
#include "stdlib/csv/table.h"
#include "stdlib/csv/writing.h"
#include "stdlib/file/file.h"
#include "stdlib/file/reading.h"

namespace fw::stdlib {
namespace {

using std::string_view;
using Row = List<Str>;
using Step = CsvParser::Step;

constexpr size_t kUsualHeapPerByte = 3;

size_t SizeOfFile(const io::Descriptor& file) {
  struct stat facts{};
  return file.is_open() && fstat(file.number(), &facts) == 0 ? facts.st_size : 0;
}

struct Source {
  Source(std::string path, io::Descriptor descriptor, char separator)
      : path(std::move(path)),
        has_opened(descriptor.is_open()),
        size(SizeOfFile(descriptor)),
        file(std::move(descriptor)),
        parser(separator) {}

  std::string path;
  bool has_opened;
  size_t size;
  io::FileReader file;
  CsvParser parser;
  int64_t last_width = 0;
  std::optional<CsvTable> table;
};

using Reader = Handle<Source, "csv::Reader", "csv::open">;

struct Records : Instance<"csv::Records", "Reader.records"> {
  [[nodiscard]] bool is_blank() const { return rows == nullptr; }
  Reader* CheckedRows() { return rows; }

  Traced<Row*> columns;
  Traced<Reader*> rows;
};

std::tuple<List<Row*>*, ErrResult*> Parse(Context& cx, string_view text, string_view separator) {
  List<Row*>* rows = NewList<Row*>(cx);
  if (!IsCsvSeparator(separator)) return {rows, ErrResult::Invalid(cx, BadSeparator(separator))};
  CsvParser parser(separator[0]);
  for (Row* row = NewList<Str>(cx);; row = NewList<Str>(cx, row->length)) {
    const Step step = parser.Next(text, true, row);
    if (step == Step::kEnd) return {rows, ErrResult::Ok(cx)};
    if (step != Step::kRow) break;
    rows->Push(row);
  }
  return {NewList<Row*>(cx), ErrResult::Invalid(cx, "Invalid CSV at " + parser.problem())};
}

Fallible<Reader*> Open(Context& cx, const std::string& path, string_view separator) {
  const auto reader = [&](io::Descriptor file, char byte) {
    return NewHandle<Reader>(cx, std::make_unique<Source>(path, std::move(file), byte));
  };
  if (!IsCsvSeparator(separator))
    return WithResult(reader({}, ','), ErrResult::Invalid(cx, BadSeparator(separator)));
  io::Expected<io::Descriptor> opened = OpenToRead(path);
  return WithResult(reader(std::move(opened.value()), separator[0]),
                    LookupOutcome(cx, opened.status(), "Failed to open file", path));
}

// A long row is parsed again from its start, so the text doubles between tries.
io::Status ReadMore(io::FileReader& file) {
  constexpr size_t kShortRow = size_t{64} << 10;
  constexpr size_t kLongestRow = size_t{64} << 20;
  const size_t size = file.input().size();
  if (size > kLongestRow) return io::Status(EMSGSIZE, "a row is over 64 MiB; is a quote unclosed?");
  const size_t wanted = size > kShortRow ? std::min(2 * size, kLongestRow + 1) : 0;
  io::Status status = file.Fill();
  while (status.ok() && file.input().size() < wanted) status = file.Fill();
  return status;
}

// Offers `read(text, is_complete)` more of the file until it needs no more.
Result<ErrResult*> Feed(Context& cx, Source& source, auto read, auto problem) {
  if (!source.has_opened) return ErrResult::Failed(cx, "Cannot read. File is not open.");
  io::Status status = io::kOk;
  for (; status.ok() || status == io::kEndOfInput; status = ReadMore(source.file)) {
    string_view text = source.file.input().view();
    const Step step = read(text, status == io::kEndOfInput);
    source.file.input().Consume(source.file.input().size() - text.size());
    if (step == Step::kRow) return ErrResult::Ok(cx);
    if (step == Step::kEnd) return ErrResult::EndOfInput(cx);
    if (step == Step::kMalformed)
      return ErrResult::Invalid(cx, fmt::format("Invalid CSV in {} at {}", source.path, problem()));
  }
  return Outcome(cx, status, "Failed to read file", source.path);
}

Fallible<Row*> ReadRow(Context& cx, Reader& self) {
  Source& source = *self;
  Row* row = NewList<Str>(cx, source.last_width);
  const auto read = [&](string_view& text, bool is_complete) {
    const Step step = source.parser.Next(text, is_complete, row);
    source.last_width = row->length;
    return step;
  };
  return WithResult(row, Feed(cx, source, read, [&] { return source.parser.problem(); }));
}

// Adds rows to `results` until that has `most`, or else gives NOT_FOUND at the end. The first call
// for a type reads the header.
Result<ErrResult*> ReadTyped(Context& cx, Reader& self, AnyList* results, int32_t most) {
  Source& source = *self;
  // A batch must not let other tasks run, and reading does so only if there are any.
  std::optional<heap::Batch> rows;
  if (most > 1 && io::MayBlock()) rows.emplace(kUsualHeapPerByte * source.size);
  const auto read = [&](string_view& text, bool is_complete) {
    if (!source.table || source.table->row_type() != results->element_type())
      source.table.emplace(results->element_type());
    return source.table->Read(source.parser, text, is_complete, results, most);
  };
  return Feed(cx, source, read, [&] { return source.table->problem(); });
}

ErrResult* Decode(Context& cx, string_view text, string_view separator, AnyList* results) {
  if (!IsCsvSeparator(separator)) return ErrResult::Invalid(cx, BadSeparator(separator));
  CsvParser parser(separator[0]);
  const heap::Batch rows(kUsualHeapPerByte * text.size());
  CsvTable table(results->element_type());
  if (table.Read(parser, text, true, results, INT64_MAX) == Step::kEnd) return ErrResult::Ok(cx);
  return ErrResult::Invalid(cx, "Invalid CSV at " + table.problem());
}

int32_t Line(Reader& self) { return self->parser.row_line(); }

void Close(Reader& self) { self->file.Close(); }

constexpr string_view kTitleAdvice =
    "If there is a title above the header, skip each of its rows with next() before records().";

Result<> TooManyFields(Reader& self, int32_t fields, int32_t columns) {
  return Fail("Invalid CSV in {} at line {}: the row has {} fields, but the header has {}.\n{}\n{}",
              self->path, Line(self), fields, columns,
              columns == 1 ? R"(If the separator is another, give it, as in csv::open(path, ";").)"
                           : "Put a field that contains the separator in double quotes.",
              kTitleAdvice);
}

Result<> EqualNames(Reader& self, int32_t first, int32_t second, string_view name) {
  FaultPtr failure = Fail(
      "Columns {} and {} of {} are both named {}, so one would hide the other.\n"
      "Rename one in the file, or before the loop with records.columns[{}] = \"other\".",
      first + 1, second + 1, self->path, Excerpt(name), second);
  if (name.empty()) failure->message += fmt::format("\n{}", kTitleAdvice);
  return failure;
}

}  // namespace

void DefineCsv(Module& m) {
  m.Def<Parse>("parse", {"input", "separator = \",\""});
  DefineCsvWriting(m);
  m.Def<Decode>("_decode<T>", {"input", "separator", "results"}).objection = WhyNotCsvRow;
  m.Def<ReadTyped>("_read<T>", {"reader", "results", "most"}).objection = WhyNotCsvRow;
  m.Def<Open>("open", {"path", "separator = \",\""});
  m.Class<Reader>();
  m.Method<ReadRow>("next");
  m.Method<Line>("line");
  m.Method<Close>("close");
  m.Method<EqualNames>("_equalNames", {"first", "second", "name"});
  m.Method<TooManyFields>("_tooManyFields", {"fields", "columns"});
  m.Class<Records>({{"columns", &Records::columns}, {"_rows", &Records::rows}});
  m.Method<&Records::CheckedRows>("_checkedRows");
}

}  // namespace fw::stdlib
