#include "runtime/vm/fault_report.h"

#include <algorithm>
#include <vector>

#include "runtime/base/diagnostics.h"
#include "runtime/bytecode/program.h"

namespace fw::vm {
namespace {

constexpr size_t kShownAtEachEnd = 8;
constexpr size_t kKeptAtEachEnd = 256;
constexpr std::string_view kThenDeferred = "Then deferred code failed too:\n";

Span PlaceOf(CallSite site) { return site.function->places[site.instruction]; }

std::string DescribeSite(CallSite site) {
  return fmt::format("at {} ({})", site.function->name,
                     site.function->source->Place(PlaceOf(site)));
}

bool IsShown(CallSite site) {
  return !site.function->source->is_standard() && !site.function->name.empty();
}

std::string DescribeStack(const Fault& fault, std::string_view indentation) {
  std::vector<CallSite> shown;
  std::ranges::copy_if(fault.stack, std::back_inserter(shown), IsShown);
  std::string text;
  const size_t count = shown.size();
  // How deep an overflow went depends on the size of frames, and so says nothing of the script.
  const bool is_overflow = fault.cause == Fault::Cause::kStackOverflow;
  for (size_t i = 0; i < count; ++i) {
    if (i == kShownAtEachEnd && count > 2 * kShownAtEachEnd + 1) {
      text += indentation;
      text +=
          is_overflow ? "...\n" : fmt::format("... {} more calls\n", count - 2 * i + fault.elided);
      i = count - kShownAtEachEnd;
    }
    text.append(indentation).append(DescribeSite(shown[i])).append("\n");
  }
  return text;
}

}  // namespace

void AddCallSite(Fault& fault, CallSite site) {
  std::vector<CallSite>& stack = fault.stack;
  if (stack.empty()) {
    const std::string_view name = site.function->source->Text(PlaceOf(site));
    if (fault.cause == Fault::Cause::kNullObject) {
      fault.message = fmt::format("Cannot access member '{}' of null object.", name);
    } else if (fault.cause == Fault::Cause::kUnsetFunction) {
      fault.message = fmt::format("Cannot call '{}': no function was assigned to it.", name);
    } else if (fault.cause == Fault::Cause::kNullValue) {
      fault.message =
          "This value is null.\nCompare it with null first, or give it a default with '?\?'.";
    } else if (fault.cause == Fault::Cause::kNoResult) {
      fault.message = fmt::format(
          "'{}' ended without returning a value.\nWrite a 'return' on every path through it.",
          site.function->name);
    }
  }
  if (stack.size() == 3 * kKeptAtEachEnd) {
    const auto middle = stack.begin() + kKeptAtEachEnd;
    fault.elided += std::count_if(middle, middle + kKeptAtEachEnd, IsShown);
    stack.erase(middle, middle + kKeptAtEachEnd);
  }
  stack.push_back(site);
}

std::string Describe(const Fault& fault, bool colour) {
  std::string message = "Runtime Error: ";
  for (const char c : fault.message) message += c == '\n' ? "\n  ▶ " : std::string(1, c);
  if (!fault.hint.empty()) message.append("\n  ▶ ").append(fault.hint);
  std::string text = InRed(message, colour) + "\n";
  const auto site = std::ranges::find_if(fault.stack, IsShown);
  if (site != fault.stack.end())
    text += site->function->source->Excerpt(PlaceOf(*site)) + DescribeStack(fault, "  ");
  for (const Fault& each : fault.later) text.append(kThenDeferred).append(Describe(each, colour));
  return text;
}

std::string DescribeDetails(const Fault& fault) {
  std::string text = DescribeStack(fault, "");
  for (const Fault& each : fault.later)
    text.append(kThenDeferred).append(each.message).append("\n").append(DescribeDetails(each));
  return text;
}

std::string InnermostPlace(const Fault& fault) {
  const auto site = std::ranges::find_if(fault.stack, IsShown);
  return site != fault.stack.end() ? DescribeSite(*site) : "";
}

}  // namespace fw::vm
