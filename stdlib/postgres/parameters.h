// A statement's values, on their way to the server.
//
// Invariant: they are copied before any wait, and are never part of the statement's text.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/object/dyn.h"
#include "stdlib/postgres/types.h"

namespace fw::stdlib::postgres {

class Parameters {
 public:
  Error Assign(std::span<const Dyn> values);

  // Writes them for the types that the server expects, and sends them with a prepared statement.
  Error Send(PGconn* connection, const std::string& statement,
             std::span<const SqlType> types) const;

 private:
  struct Value {
    enum class Sort : uint8_t { kNull, kText, kScalar, kList };

    Error Assign(Dyn value, int depth);
    [[nodiscard]] Error CheckFits(SqlType type) const;
    Error AppendAsElement(Family family, std::string& array) const;

    Sort sort = Sort::kNull;
    std::string text;
    std::vector<Value> elements;
  };

  std::vector<Value> values_;
};

}  // namespace fw::stdlib::postgres
