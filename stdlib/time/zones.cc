// Time zones, reading by a pattern, and adding days and months. Abseil reads the system's database.
//
// Invariant: a local time that the clocks skip or repeat is read with the offset from before the
// change, so 02:30 in a skipped hour is 03:30, and a repeated time is its first occurrence.

#include <absl/time/civil_time.h>
#include <absl/time/time.h>

#include <cstdlib>
#include <filesystem>

#include "runtime/base/byte_set.h"
#include "runtime/base/utf8.h"
#include "stdlib/Err/result.h"
#include "stdlib/time/calendar.h"

namespace fw::stdlib {
namespace {

using std::string_view;

struct Zone : Handle<absl::TimeZone, "time::Zone", "time::zone"> {
  [[nodiscard]] std::string Save() const { return (*this)->name(); }
  static std::unique_ptr<absl::TimeZone> Restore(string_view saved) {
    auto rules = std::make_unique<absl::TimeZone>();
    if (!LoadTimeZone(std::string(saved), rules.get()))
      throw std::runtime_error("A time zone has left the database.");
    return rules;
  }

  Traced<Str> name;
};

std::filesystem::path DatabaseFolder() {
  const char* chosen = std::getenv("TZDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/usr/share/zoneinfo";
}

// Abseil would open any path, and remembers for ever each name that it fails to find.
bool IsInDatabase(const std::string& name) {
  constexpr ByteSet kInName = ByteSet::AlphanumericsAnd("/_+-");
  std::error_code ignored;
  return kInName.HasAll(name) && !name.starts_with('/') && name.find("//") == name.npos &&
         is_regular_file(DatabaseFolder() / name, ignored);
}

// Abseil's own choice is UTC wherever it cannot follow TZ.
bool LoadLocal(absl::TimeZone& zone) {
  const char* chosen = std::getenv("TZ");
  if (chosen == nullptr) zone = absl::LocalTimeZone();
  if (chosen == nullptr || *chosen == '\0') return true;
  return absl::LoadTimeZone(chosen + (*chosen == ':' ? 1 : 0), &zone);
}

const char* AdviceOn(string_view name) {
  std::error_code ignored;
  if (!is_directory(DatabaseFolder(), ignored)) return "there is no database; install tzdata";
  return name == "local" ? R"(set TZ to a name such as "Europe/Paris")"
                         : R"(use a name such as "Europe/Paris", "UTC" or "local")";
}

std::tuple<Zone*, ErrResult*> LoadZone(Context& cx, const std::string& name) {
  absl::TimeZone rules = absl::UTCTimeZone();
  const bool is_known = name == "local"
                            ? LoadLocal(rules)
                            : name == "UTC" || (IsInDatabase(name) && LoadTimeZone(name, &rules));
  if (!is_known) {
    return {nullptr, ErrResult::Error(cx, ErrResult::Code::kNotFound,
                                      "Unknown time zone: " + Excerpt(name), AdviceOn(name))};
  }
  Zone* zone = NewHandle<Zone>(cx, std::make_unique<absl::TimeZone>(rules));
  zone->name = Str::From(name);
  return {zone, ErrResult::Ok(cx)};
}

bool IsInRange(int64_t moment) { return moment >= kFirstMoment && moment <= kLastMoment; }

Result<Clocks> ClocksAt(int64_t moment, absl::TimeZone zone) {
  constexpr int64_t kDay = 86'400'000;
  if (moment < kFirstMoment - kDay || moment > kLastMoment + kDay) return MomentOutOfRange(moment);
  const absl::TimeZone::CivilInfo info = zone.At(absl::FromUnixMillis(moment));
  if (!IsInRange(moment + info.offset * int64_t{1000})) return MomentOutOfRange(moment);
  return Clocks{info.offset, info.zone_abbr};
}

int64_t MomentIn(absl::TimeZone zone, absl::CivilSecond local) {
  return absl::ToUnixMillis(zone.At(local).pre);
}

Result<int32_t> OffsetAt(Zone& zone, int64_t moment) {
  Result<Clocks> clocks = ClocksAt(moment, *zone);
  if (!clocks.ok()) return clocks.TakeFault();
  return clocks->offset_seconds / 60;
}

Result<Date*> ToDateIn(Context& cx, int64_t moment, Zone& zone) {
  Result<Clocks> clocks = ClocksAt(moment, *zone);
  if (!clocks.ok()) return clocks.TakeFault();
  return ToDate(cx, moment + clocks->offset_seconds * int64_t{1000}, 0);
}

Result<Str> ToIsoIn(int64_t moment, Zone& zone) {
  Result<int32_t> offset = OffsetAt(zone, moment);
  if (!offset.ok()) return offset.TakeFault();
  return ToIso(moment, *offset);
}

Result<Str> FormatIn(int64_t moment, string_view pattern, Zone& zone) {
  Result<Clocks> clocks = ClocksAt(moment, *zone);
  if (!clocks.ok()) return clocks.TakeFault();
  return FormatOn(*clocks, moment, pattern);
}

Result<int64_t> FromDateIn(int32_t year, int32_t month, int32_t day, int32_t hour, int32_t minute,
                           int32_t second, Zone& zone) {
  if (Result<int64_t> valid = FromDate(year, month, day, hour, minute, second); !valid.ok())
    return valid;
  return MomentIn(*zone, absl::CivilSecond(year, month, day, hour, minute, second));
}

Result<int64_t> StartOfDayIn(int32_t year, int32_t month, int32_t day, Zone& zone) {
  return FromDateIn(year, month, day, 0, 0, 0, zone);
}

// ---- Adding ----

absl::CivilDay DaysLater(absl::CivilDay day, int32_t count) { return day + count; }

absl::CivilDay MonthsLater(absl::CivilDay day, int32_t count) {
  const absl::CivilMonth month = absl::CivilMonth(day) + count;
  return std::min(absl::CivilDay(month) + (day.day() - 1), absl::CivilDay(month + 1) - 1);
}

using Step = absl::CivilDay (*)(absl::CivilDay, int32_t);

Result<int64_t> Add(Step step, int64_t moment, int32_t count, absl::TimeZone zone) {
  if (Result<Clocks> clocks = ClocksAt(moment, zone); !clocks.ok()) return clocks.TakeFault();
  if (count == 0) return moment;  // It may be the second of a repeated time.
  const absl::TimeZone::CivilInfo from = zone.At(absl::FromUnixMillis(moment));
  const absl::CivilDay day = step(absl::CivilDay(from.cs), count);
  if (day.year() < 0 || day.year() > 9999)
    return Fail("The sum is in the year {}, outside 0000 to 9999.", day.year());
  const absl::CivilSecond to(day.year(), day.month(), day.day(), from.cs.hour(), from.cs.minute(),
                             from.cs.second());
  return MomentIn(zone, to) + absl::ToInt64Milliseconds(from.subsecond);
}

template <Step kStep>
Result<int64_t> AddIn(int64_t moment, int32_t count, Zone& zone) {
  return Add(kStep, moment, count, *zone);
}

template <Step kStep>
Result<int64_t> AddInUtc(int64_t moment, int32_t count) {
  return Add(kStep, moment, count, absl::UTCTimeZone());
}

// ---- Parsing ----

// Abseil's spelling of a conversion, or nothing for one that it would read and then ignore. Its own
// %Y takes any number of digits, so "9/3/24" would be in the year 24.
string_view ForAbseil(string_view conversion, bool is_before_dot) {
  constexpr string_view kUnchanged = "%y%m%d%e%H%I%M%p%b%B%h%a%A%s%R%D%n%t%%";
  if (conversion.size() == 3 && (conversion[1] == '-' || conversion[1] == '_'))
    conversion.remove_prefix(1);
  if (conversion.size() != 2) return {};
  switch (conversion[1]) {
    case 'Y': return "%E4Y";
    case 'F': return "%E4Y-%m-%d";
    case 'S': return is_before_dot ? "%S" : "%E*S";
    case 'T': return is_before_dot ? "%H:%M:%S" : "%H:%M:%E*S";
    case 'z': return "%Ez";
    default: break;
  }
  const size_t letter = kUnchanged.rfind(conversion[1]);
  return letter == string_view::npos ? string_view() : kUnchanged.substr(letter - 1, 2);
}

Result<std::string> PatternForAbseil(string_view pattern) {
  std::string translated;
  for (size_t at; (at = pattern.find('%')) != string_view::npos;) {
    const string_view conversion = FirstConversion(pattern.substr(at));
    translated += pattern.substr(0, at);
    pattern.remove_prefix(at + conversion.size());
    const string_view spelling = ForAbseil(conversion, pattern.starts_with('.'));
    if (spelling.empty()) {
      return Fail(
          "A time cannot be read with {}.\nUse %Y, %y, %m, %b, %B, %d, %e, %a, %A, %H, %I, %p, %M, "
          "%S, %z, %s, %F, %T, %R or %D.",
          Excerpt(conversion));
    }
    translated += spelling;
  }
  return translated.append(pattern);
}

Fallible<int64_t> Parse(Context& cx, string_view text, string_view pattern, absl::TimeZone zone) {
  Result<std::string> translated = PatternForAbseil(pattern);
  if (!translated.ok()) return translated.TakeFault();
  if (text.starts_with(utf8::kByteOrderMark)) text.remove_prefix(utf8::kByteOrderMark.size());
  absl::Time time;
  const bool is_read =
      text.find('\0') == string_view::npos &&
      absl::ParseTime(*translated, {text.data(), text.size()}, zone, &time, nullptr);
  const int64_t moment = absl::ToUnixMillis(time);
  if (is_read && ClocksAt(moment, zone).ok()) return std::tuple(moment, ErrResult::Ok(cx));
  return std::tuple(
      int64_t{0}, ErrResult::Invalid(cx, "Not a date or time: " + Excerpt(text),
                                     "expected one that exists, in the form " + Excerpt(pattern)));
}

Fallible<int64_t> ParseIn(Context& cx, string_view text, string_view pattern, Zone& zone) {
  return Parse(cx, text, pattern, *zone);
}

Fallible<int64_t> ParseInUtc(Context& cx, string_view text, string_view pattern) {
  return Parse(cx, text, pattern, absl::UTCTimeZone());
}

}  // namespace

void DefineZones(Module& m) {
  m.Class<Zone>({{"name", &Zone::name}});
  m.Method<OffsetAt>("offset", {"moment"});
  m.Def<LoadZone>("zone", {"name"});
  m.Def<ToIsoIn>("toIso", {"moment", "zone"});
  m.Def<ToDateIn>("toDate", {"moment", "zone"});
  m.Def<FormatIn>("format", {"moment", "pattern", "zone"});
  m.Def<FromDateIn>("fromDate", {"year", "month", "day", "hour", "minute", "second", "zone"});
  m.Def<StartOfDayIn>("fromDate", {"year", "month", "day", "zone"});
  m.Def<ParseIn>("parse", {"text", "pattern", "zone"});
  m.Def<ParseInUtc>("parse", {"text", "pattern"});
  m.Def<AddIn<DaysLater>>("addDays", {"moment", "days", "zone"});
  m.Def<AddInUtc<DaysLater>>("addDays", {"moment", "days"});
  m.Def<AddIn<MonthsLater>>("addMonths", {"moment", "months", "zone"});
  m.Def<AddInUtc<MonthsLater>>("addMonths", {"moment", "months"});
}

}  // namespace fw::stdlib
