#include <algorithm>

#include "runtime/base/text_limit.h"
#include "runtime/io/file.h"
#include "stdlib/csv/parser.h"
#include "stdlib/file/file.h"
#include "stdlib/file/reading.h"

namespace fw::stdlib {
namespace {

using std::string_view;
using Row = List<Str>;
using Step = CsvParser::Step;

struct Source {
  Source(std::string path, io::Descriptor descriptor, char separator)
      : path(std::move(path)),
        has_opened(descriptor.is_open()),
        file(std::move(descriptor)),
        parser(separator) {}

  std::string path;
  bool has_opened;
  io::FileReader file;
  CsvParser parser;
  int64_t last_width = 0;
};

using Reader = Handle<Source, "csv::Reader", "csv::open">;

struct Records : Instance<"csv::Records", "Reader.records"> {
  [[nodiscard]] bool is_blank() const { return rows == nullptr; }
  Reader* CheckedRows() { return rows; }

  Traced<Row*> columns;
  Traced<Reader*> rows;
};

std::string BadSeparator(string_view separator) {
  return "A CSV separator is one byte, and not a quote or a line end: " + Excerpt(separator);
}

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

Fallible<Row*> ReadRow(Context& cx, Reader& self) {
  Source& source = *self;
  Row* row = NewList<Str>(cx, source.last_width);
  if (!source.has_opened)
    return WithResult(row, ErrResult::Failed(cx, "Cannot read. File is not open."));
  io::Status status = io::kOk;
  for (; status.ok() || status == io::kEndOfInput; status = ReadMore(source.file)) {
    string_view text = source.file.input().view();
    const Step step = source.parser.Next(text, status == io::kEndOfInput, row);
    source.file.input().Consume(source.file.input().size() - text.size());
    source.last_width = row->length;
    if (step == Step::kRow) return WithResult(row, ErrResult::Ok(cx));
    if (step == Step::kEnd) return WithResult(row, ErrResult::EndOfInput(cx));
    if (step == Step::kMalformed) {
      return WithResult(row,
                        ErrResult::Invalid(cx, fmt::format("Invalid CSV in {} at {}", source.path,
                                                           source.parser.problem())));
    }
  }
  return WithResult(row, Outcome(cx, status, "Failed to read file", source.path));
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

// Bare, it would be read as a blank line, a byte order mark or Excel's hint of the separator.
bool CannotStartLine(string_view field, bool is_alone) {
  constexpr string_view kMarks[] = {"sep=", "\xEF\xBB\xBF", "\xFF", "\xFE"};
  const auto starts_it = [&](string_view mark) { return field.starts_with(mark); };
  return (is_alone && field.empty()) || std::ranges::any_of(kMarks, starts_it);
}

void AppendRow(std::string& text, const Row* row, char separator) {
  const auto is_special = [&](char c) {
    return c == separator || c == '"' || c == '\r' || c == '\n';
  };
  for (const Str& field : row->items()) {
    const bool is_first = &field == row->items().data();
    if (!is_first) text += separator;
    if (std::ranges::none_of(field.view(), is_special) &&
        !(is_first && CannotStartLine(field.view(), row->length == 1))) {
      text += field.view();
    } else {
      text += '"';
      for (const char c : field.view()) text.append(c == '"' ? 2 : 1, c);
      text += '"';
    }
    CheckTextSize(text.size());
  }
}

Result<Str> FormatRow(Row* row, string_view separator) {
  if (!IsCsvSeparator(separator)) return Fail("{}", BadSeparator(separator));
  std::string text;
  AppendRow(text, row, separator[0]);
  return Str::From(text);
}

Result<Str> Format(List<Row*>* rows, string_view separator) {
  if (!IsCsvSeparator(separator)) return Fail("{}", BadSeparator(separator));
  std::string text;
  for (const Row* row : rows->items()) {
    AppendRow(text, row, separator[0]);
    text += "\r\n";
  }
  return Str::From(text);
}

// A spreadsheet would run a cell that starts with one of these as a formula.
Str AsText(Str field) {
  if (field.view().substr(0, 1).find_first_of("=+-@\t\r") == string_view::npos) return field;
  return Str::Join(std::array{Str::From("'"), field});
}

}  // namespace

void DefineCsv(Module& m) {
  m.Def<Parse>("parse", {"input", "separator = \",\""});
  m.Def<Format>("format", {"rows", "separator = \",\""});
  m.Def<FormatRow>("formatRow", {"row", "separator = \",\""});
  m.Def<AsText>("asText", {"field"});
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
