// What the parts of the `time` module share.

#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/object/native.h"

namespace fw::stdlib {

// What a zone's clocks show at some moment, beside UTC's.
struct Clocks {
  int32_t offset_seconds;
  const char* abbreviation;
};

struct DateFields {
  int32_t year, month, day, hour, minute, second, millisecond;
  int32_t weekday;  // From 1 for Monday.
};

struct Date : Instance<"time::Date">, DateFields {};

// The moments that lie in the years 0000 to 9999.
inline constexpr int64_t kFirstMoment = -62'167'219'200'000;
inline constexpr int64_t kLastMoment = 253'402'300'799'999;
FaultPtr MomentOutOfRange(int64_t moment);

// `offset` is in minutes east of UTC.
Result<DateFields> FieldsOf(int64_t moment, int32_t offset);
Result<Date*> ToDate(Context& cx, int64_t moment, int32_t offset);
Result<Str> ToIso(int64_t moment, int32_t offset);
Result<int64_t> FromDate(int32_t year, int32_t month, int32_t day, int32_t hour, int32_t minute,
                         int32_t second);
// `moment` is in range on those clocks.
Result<Str> FormatOn(const Clocks& clocks, int64_t moment, std::string_view pattern);

// One conversion of a pattern, such as "%d" or "%-5Ey". `pattern` starts with the percent sign.
std::string_view FirstConversion(std::string_view pattern);

void DefineZones(Module& m);

}  // namespace fw::stdlib
