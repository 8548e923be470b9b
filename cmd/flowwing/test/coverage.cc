#include "cmd/flowwing/test/coverage.h"

#include <algorithm>

#include "cmd/flowwing/libraries/content.h"
#include "cmd/flowwing/statement_map.h"

namespace fw::cmd::test {
namespace {

namespace fs = std::filesystem;
using TimesByLine = std::map<uint32_t, uint64_t>;

struct Share {
  void Add(uint64_t times) {
    covered += times > 0 ? 1 : 0;
    ++total;
  }
  void Add(const Share& other) {
    covered += other.covered;
    total += other.total;
  }

  size_t covered = 0;
  size_t total = 0;
};

// It is rounded down, so that 100% means all.
std::string Shown(const Share& share) {
  if (share.total == 0) return "-";
  const size_t thousandths = 1000 * share.covered / share.total;
  return fmt::format("{}/{} {:>3}.{}%", share.covered, share.total, thousandths / 10,
                     thousandths % 10);
}

// As in "3, 8-12". A range goes on past the lines that hold no statement.
std::string UncoveredRanges(const TimesByLine& lines) {
  constexpr size_t kMostRanges = 8;
  const auto has_run = [](const auto& line) { return line.second > 0; };
  std::string text;
  size_t ranges = 0;
  for (auto end = lines.begin();
       (end = std::find_if_not(end, lines.end(), has_run)) != lines.end();) {
    if (ranges++ == kMostRanges) return text + ", ...";
    const uint32_t first = end->first;
    end = std::find_if(end, lines.end(), has_run);
    const uint32_t last = std::prev(end)->first;
    text += fmt::format("{}{}", text.empty() ? "" : ", ", first);
    if (last != first) text += fmt::format("-{}", last);
  }
  return text;
}

}  // namespace

Coverage::Coverage(std::span<const fs::path> scripts) {
  for (const fs::path& script : scripts) FileAt(script);
}

Coverage::File& Coverage::FileAt(const fs::path& path) {
  const auto [known, is_new] = files_.try_emplace(fs::weakly_canonical(path));
  File& file = known->second;
  // A test may have made the file for itself, and it is then gone.
  if (!is_new || libraries::IsInLibrary(known->first) || !fs::is_regular_file(path)) return file;
  const Source source = ReadSource(path);
  const StatementMap map = MapStatements(source).value_or(StatementMap());
  for (const uint32_t line : map.lines) file.statements[line];
  std::map<std::string, int> namesakes;
  for (const auto& [name, span] : map.functions) {
    const int number = ++namesakes[name];
    file.functions[span.begin] = {number == 1 ? name : fmt::format("{}#{}", name, number),
                                  source.PositionOf(span.begin).line};
  }
  return file;
}

// What the file's text does not have, such as the call of a test's function, is dropped.
void Coverage::Add(const Tally& tally) {
  std::vector<File*> files;
  for (const std::string& name : tally.files) files.push_back(&FileAt(name));
  for (const Count& count : tally.counts) {
    File& file = *files.at(count.file);
    if (count.is_entry && file.functions.contains(count.offset))
      file.functions[count.offset].times += count.times;
    if (!count.is_entry && file.statements.contains(count.line))
      file.statements[count.line][count.offset] += count.times;
  }
}

TimesByLine Coverage::File::TimesByLine() const {
  test::TimesByLine lines;
  for (const auto& [line, on_line] : statements) {
    uint64_t& most = lines[line];
    for (const auto& [offset, times] : on_line) most = std::max(most, times);
  }
  return lines;
}

std::string Coverage::AsLcov() const {
  std::string text;
  for (const auto& [path, file] : files_) {
    if (file.statements.empty()) continue;
    text += fmt::format("TN:\nSF:{}\n", path.native());
    Share functions;
    for (const auto& [offset, function] : file.functions) {
      // lcov 2 wants a function to start on a line that is counted.
      const auto first = file.statements.lower_bound(function.line);
      const uint32_t line = first != file.statements.end() ? first->first : std::prev(first)->first;
      text += fmt::format("FN:{1},{0}\nFNDA:{2},{0}\n", function.name, line, function.times);
      functions.Add(function.times);
    }
    text += fmt::format("FNF:{}\nFNH:{}\n", functions.total, functions.covered);
    Share lines;
    for (const auto& [line, times] : file.TimesByLine()) {
      text += fmt::format("DA:{},{}\n", line, times);
      lines.Add(times);
    }
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", lines.total, lines.covered);
  }
  return text;
}

std::string Coverage::Summary() const {
  std::vector<std::array<std::string, 4>> rows = {{"File", "Lines", "Functions", "Not covered"}};
  Share all_lines;
  Share all_functions;
  for (const auto& [path, file] : files_) {
    if (file.statements.empty()) continue;
    const TimesByLine times_by_line = file.TimesByLine();
    Share lines;
    Share functions;
    for (const auto& [line, times] : times_by_line) lines.Add(times);
    for (const auto& [offset, function] : file.functions) functions.Add(function.times);
    rows.push_back(
        {fs::proximate(path), Shown(lines), Shown(functions), UncoveredRanges(times_by_line)});
    all_lines.Add(lines);
    all_functions.Add(functions);
  }
  rows.push_back({"Total", Shown(all_lines), Shown(all_functions), ""});
  std::array<size_t, 3> widths{};
  for (const auto& row : rows) {
    for (size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& [name, lines, functions, uncovered] : rows) {
    text += fmt::format("{:<{}}  {:>{}}  {:>{}}{}{}\n", name, widths[0], lines, widths[1],
                        functions, widths[2], uncovered.empty() ? "" : "  ", uncovered);
  }
  return text;
}

}  // namespace fw::cmd::test
