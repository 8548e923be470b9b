#include "cmd/flowwing/run/flame_graph.h"

#include <fmt/core.h>

#include <algorithm>

#include "cmd/flowwing/escaping.h"

namespace fw::cmd {
namespace {

constexpr int kRowHeight = 20;
constexpr int kHeadingRows = 2;

// Callers stand above what they call. Widths are in percent, so the picture fills any window.
class Painter {
 public:
  explicit Painter(uint64_t total) : total_(static_cast<double>(total)) {}

  void PaintCallees(const Flame& caller, uint64_t left, int row) {
    for (const auto& [label, flame] : caller.callees) {
      PaintBox(label, flame.samples, left, row);
      PaintCallees(flame, left, row + 1);
      left += flame.samples;
    }
  }

  std::string boxes;
  int rows = kHeadingRows;

 private:
  // Each is a picture of its own, which clips its label.
  void PaintBox(const std::string& label, uint64_t samples, uint64_t left, int row) {
    const double share = 100 * samples / total_;
    const size_t hue = 10 + std::hash<std::string>()(label) % 45;
    boxes += fmt::format(
        R"svg(<svg x="{0:.3f}%" y="{1}" width="{2:.3f}%" height="{3}">)svg"
        R"svg(<title>{4}: {5} samples, {2:.1f}%</title>)svg"
        R"svg(<rect width="100%" height="100%" fill="hsl({6},90%,68%)"/><text x="4" y="14">{4}</text></svg>)svg"
        "\n",
        100 * left / total_, row * kRowHeight, share, kRowHeight, EscapeMarkup(label), samples,
        hue);
    rows = std::max(rows, row + 1);
  }

  double total_;
};

}  // namespace

std::string Draw(const Flame& all, std::string_view title) {
  Painter painter(all.samples);
  painter.PaintCallees(all, 0, kHeadingRows);
  return fmt::format(
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="100%" height="{0}" font-family="sans-serif" font-size="12">
<title>{1}</title>
<style>rect {{ stroke: white }} svg svg:hover rect {{ stroke: black }}</style>
<rect width="100%" height="100%" fill="white"/>
<text x="4" y="24" font-size="16">{1}: {2} samples of processor time</text>
{3}</svg>
)svg",
      painter.rows * kRowHeight, EscapeMarkup(title), all.samples, painter.boxes);
}

}  // namespace fw::cmd
