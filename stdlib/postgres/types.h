// The built-in types whose values are more than text to us. Their numbers never change.

#pragma once

#include <cstdint>
#include <optional>

#include "stdlib/postgres/libpq.h"

namespace fw::stdlib::postgres {

enum class Family : uint8_t { kText, kBool, kInteger, kFloat, kNumeric, kBytes, kTime, kTimestamp };

inline constexpr int kMaxDimensions = 6;

struct SqlType {
  Family family = Family::kText;  // Of the elements, for an array.
  bool is_array = false;
};

constexpr std::optional<SqlType> BuiltInType(Oid type) {
  using enum Family;
  struct Known {
    Oid single;
    Oid array;
    Family family;
  };
  constexpr Known kKnown[] = {
      {23, 1007, kInteger},      // integer
      {20, 1016, kInteger},      // bigint
      {25, 1009, kText},         // text
      {1043, 1015, kText},       // varchar
      {16, 1000, kBool},         // boolean
      {701, 1022, kFloat},       // double precision
      {1184, 1185, kTimestamp},  // timestamptz
      {1114, 1115, kTimestamp},  // timestamp
      {1700, 1231, kNumeric},    // numeric
      {21, 1005, kInteger},      // smallint
      {26, 1028, kInteger},      // oid
      {700, 1021, kFloat},       // real
      {17, 1001, kBytes},        // bytea
      {1082, 1182, kTime},       // date
      {1083, 1183, kTime},       // time
      {1266, 1270, kTime},       // timetz
      {1186, 1187, kTime},       // interval
      {19, 1003, kText},         // name
      {1042, 1014, kText},       // char(n)
      {2950, 2951, kText},       // uuid
      {114, 199, kText},         // json
      {3802, 3807, kText},       // jsonb
      {869, 1041, kText},        // inet
  };
  for (const auto& [single, array, family] : kKnown) {
    if (type == single || type == array) return SqlType{family, type == array};
  }
  return std::nullopt;
}

}  // namespace fw::stdlib::postgres
