// Moments, dates and ISO 8601. An offset is in minutes east of UTC.
//
// Invariant: every date that is read or written lies in the years 0000 to 9999.

#include <array>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <utility>

#include "runtime/base/text_limit.h"
#include "runtime/object/native.h"
#include "runtime/sched/virtual_time.h"
#include "stdlib/Err/result.h"
#include "stdlib/time/calendar.h"

namespace fw::stdlib {
namespace {

namespace chrono = std::chrono;

using Moment = chrono::sys_time<chrono::milliseconds>;

constexpr int32_t kMinutesInDay = 24 * 60;

// Empty if there is no such date or time. A leap second counts as the second after it.
std::optional<int64_t> MomentOf(const DateFields& at) {
  const auto within = [](int32_t value, int32_t last) { return value >= 0 && value <= last; };
  const chrono::year_month_day date{chrono::year(at.year), chrono::month(at.month),
                                    chrono::day(at.day)};
  if (!within(at.year, 9999) || !within(at.month, 12) || !within(at.day, 31) || !date.ok() ||
      !within(at.hour, 23) || !within(at.minute, 59) || !within(at.second, 60)) {
    return std::nullopt;
  }
  const int64_t seconds = (at.hour * 60 + at.minute) * 60 + at.second;
  return Moment(chrono::sys_days(date)).time_since_epoch().count() + seconds * 1000 +
         at.millisecond;
}

// Reads ISO 8601's calendar dates, with or without separators.
class IsoReader {
 public:
  explicit IsoReader(std::string_view text) : rest_(text) {}

  bool Read() {
    at.year = Digits(4);
    const bool is_extended = Take("-");
    at.month = Digits(2);
    if (is_extended && !Take("-")) return false;
    at.day = Digits(2);
    if (Take("Tt ")) {
      ReadTime();
      ReadOffset();
    }
    return !failed_ && rest_.empty();
  }

  DateFields at{};
  int32_t offset = 0;

 private:
  void ReadTime() {
    at.hour = Digits(2);
    Take(":");
    at.minute = Digits(2);
    if (!Take(":") && !AtDigit()) return;
    at.second = Digits(2);
    if (!Take(".,")) return;
    at.millisecond = 100 * Digits(1);
    for (int32_t unit = 10; AtDigit(); unit /= 10) at.millisecond += unit * Digits(1);
  }

  void ReadOffset() {
    const int32_t sign = rest_.starts_with('-') ? -1 : 1;
    if (Take("Zz") || !Take("+-")) return;
    const int32_t hours = Digits(2);
    const int32_t minutes = Take(":") || AtDigit() ? Digits(2) : 0;
    failed_ |= hours > 23 || minutes > 59;
    offset = sign * (hours * 60 + minutes);
  }

  bool AtDigit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }

  bool Take(std::string_view any_of) {
    const bool found = !rest_.empty() && any_of.find(rest_[0]) != std::string_view::npos;
    if (found) rest_.remove_prefix(1);
    return found;
  }

  int32_t Digits(int count) {
    int32_t value = 0;
    for (; count > 0 && AtDigit(); --count, rest_.remove_prefix(1)) {
      value = value * 10 + (rest_[0] - '0');
    }
    failed_ |= count > 0;
    return value;
  }

  std::string_view rest_;
  bool failed_ = false;
};

int64_t Now() { return sched::WallTime() / std::micro::den; }

std::tuple<int64_t, ErrResult*> ParseIso(Context& cx, std::string_view text) {
  IsoReader reader(text);
  if (!reader.Read()) {
    return {0, ErrResult::Invalid(cx, "Not an ISO 8601 date: " + Excerpt(text),
                                  "expected a form like 2024-03-09 or 2024-03-09T14:30:00Z")};
  }
  const std::optional<int64_t> moment = MomentOf(reader.at);
  if (!moment) return {0, ErrResult::Invalid(cx, "No such date or time: " + Excerpt(text))};
  return {*moment - int64_t{reader.offset} * 60'000, ErrResult::Ok(cx)};
}

std::string OffsetText(int32_t offset) {
  return fmt::format("{}{:02}:{:02}", offset < 0 ? '-' : '+', std::abs(offset) / 60,
                     std::abs(offset) % 60);
}

std::time_t SecondsOf(int64_t moment) {
  return chrono::floor<chrono::seconds>(chrono::milliseconds(moment)).count();
}

// strftime would work out "%s" from the fields in the zone that TZ names, so it is written here.
Result<> AppendConversion(std::string& text, std::string_view conversion, const std::tm& fields,
                          std::time_t seconds) {
  if (conversion == "%s") {
    text += std::to_string(seconds);
    return {};
  }
  // The space tells an empty result from one that does not fit.
  const std::string terminated = " " + std::string(conversion);
  std::array<char, 256> field;
  const size_t size = std::strftime(field.data(), field.size(), terminated.c_str(), &fields);
  if (size == 0) return Fail("The time format {} asks for too wide a field.", Excerpt(conversion));
  const std::string_view written(field.data() + 1, size - 1);
  // It copies a conversion that it does not know.
  const bool is_percent = conversion.size() > 1 && conversion.ends_with('%');
  if (conversion.ends_with('s') || (written.find('%') != std::string_view::npos && !is_percent)) {
    return Fail(
        "There is no time format {}.\nUse one of strftime's, such as %Y, %m, %d, %H, %M, %S, %z "
        "or %s, or %% for a percent sign. toDate gives the milliseconds.",
        Excerpt(conversion));
  }
  text += written;
  return {};
}

Result<Str> Format(int64_t moment, std::string_view pattern, int32_t offset) {
  if (Result<DateFields> at = FieldsOf(moment, offset); !at.ok()) return at.TakeFault();
  const std::string zone = offset == 0 ? "UTC" : "UTC" + OffsetText(offset);
  return FormatOn({offset * 60, zone.c_str()}, moment, pattern);
}

// With no TZ, every call of tzset would ask the disk about /etc/localtime.
void FollowTimeZoneVariable() {
  [[clang::no_destroy]] static std::string followed;
  const char* zone = std::getenv("TZ");
  const std::string wanted = zone != nullptr ? std::string("=") + zone : "unset";
  if (std::exchange(followed, wanted) != wanted) tzset();
}

Result<int32_t> LocalOffset(int64_t moment) {
  if (Result<DateFields> at = FieldsOf(moment, 0); !at.ok()) return at.TakeFault();
  const std::time_t seconds = SecondsOf(moment);
  std::tm fields{};
  FollowTimeZoneVariable();
  localtime_r(&seconds, &fields);
  return static_cast<int32_t>(fields.tm_gmtoff / 60);
}

}  // namespace

FaultPtr MomentOutOfRange(int64_t moment) {
  return Fail("The moment {} is outside the years 0000 to 9999.", moment);
}

Result<DateFields> FieldsOf(int64_t moment, int32_t offset) {
  if (offset <= -kMinutesInDay || offset >= kMinutesInDay) {
    return Fail("An offset of {} minutes is not within a day.", offset);
  }
  const int64_t shift = int64_t{offset} * 60'000;
  if (moment < kFirstMoment - shift || moment > kLastMoment - shift)
    return MomentOutOfRange(moment);
  const Moment local{chrono::milliseconds(moment + shift)};
  const auto midnight = chrono::floor<chrono::days>(local);
  const chrono::year_month_day date(midnight);
  const auto ms = static_cast<int32_t>((local - midnight).count());
  return DateFields{.year = static_cast<int32_t>(date.year()),
                    .month = static_cast<int32_t>(unsigned{date.month()}),
                    .day = static_cast<int32_t>(unsigned{date.day()}),
                    .hour = ms / 3'600'000,
                    .minute = ms / 60'000 % 60,
                    .second = ms / 1000 % 60,
                    .millisecond = ms % 1000,
                    .weekday = static_cast<int32_t>(chrono::weekday(midnight).iso_encoding())};
}

Result<int64_t> FromDate(int32_t year, int32_t month, int32_t day, int32_t hour, int32_t minute,
                         int32_t second) {
  if (const auto moment = MomentOf({year, month, day, hour, minute, second, 0, 0})) return *moment;
  return Fail("No such date or time: {:04}-{:02}-{:02} {:02}:{:02}:{:02}.", year, month, day, hour,
              minute, second);
}

Result<Date*> ToDate(Context& cx, int64_t moment, int32_t offset) {
  Result<DateFields> fields = FieldsOf(moment, offset);
  if (!fields.ok()) return fields.TakeFault();
  Date* date = NewInstance<Date>(cx);
  static_cast<DateFields&>(*date) = *fields;
  return date;
}

Result<Str> ToIso(int64_t moment, int32_t offset) {
  Result<DateFields> at = FieldsOf(moment, offset);
  if (!at.ok()) return at.TakeFault();
  char text[40];
  char* end = fmt::format_to(text, "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", at->year, at->month,
                             at->day, at->hour, at->minute, at->second);
  if (at->millisecond != 0) end = fmt::format_to(end, ".{:03}", at->millisecond);
  end = fmt::format_to(end, "{}", offset == 0 ? "Z" : OffsetText(offset));
  return Str::From({text, end});
}

std::string_view FirstConversion(std::string_view pattern) {
  size_t letter = pattern.find_first_not_of("_-^#0123456789", 1);
  if (letter < pattern.size() && (pattern[letter] == 'E' || pattern[letter] == 'O')) ++letter;
  return letter < pattern.size() ? pattern.substr(0, letter + 1) : pattern;
}

Result<Str> FormatOn(const Clocks& clocks, int64_t moment, std::string_view pattern) {
  const std::time_t local = SecondsOf(moment) + clocks.offset_seconds;
  std::tm fields{};
  gmtime_r(&local, &fields);
  fields.tm_gmtoff = clocks.offset_seconds;
  fields.tm_zone = clocks.abbreviation;
  std::string text;
  for (size_t at; (at = pattern.find('%')) != std::string_view::npos; CheckTextSize(text.size())) {
    const std::string_view conversion = FirstConversion(pattern.substr(at));
    text += pattern.substr(0, at);
    Result<> appended = AppendConversion(text, conversion, fields, SecondsOf(moment));
    if (!appended.ok()) return appended.TakeFault();
    pattern.remove_prefix(at + conversion.size());
  }
  return Str::From(text += pattern);
}

void DefineTime(Module& m) {
  m.Class<Date>({{"year", &Date::year},
                 {"month", &Date::month},
                 {"day", &Date::day},
                 {"hour", &Date::hour},
                 {"minute", &Date::minute},
                 {"second", &Date::second},
                 {"millisecond", &Date::millisecond},
                 {"weekday", &Date::weekday}});
  m.Def<Now>("now");
  m.Def<ToIso>("toIso", {"moment", "offset = 0"});
  m.Def<ParseIso>("parseIso", {"s"});
  m.Def<ToDate>("toDate", {"moment", "offset = 0"});
  m.Def<FromDate>("fromDate", {"year", "month", "day", "hour = 0", "minute = 0", "second = 0"});
  m.Def<Format>("format", {"moment", "pattern", "offset = 0"});
  m.Def<LocalOffset>("localOffset", {"moment"});
  DefineZones(m);
}

}  // namespace fw::stdlib
