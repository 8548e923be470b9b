// How C holds a FlowWing type, and the copying of values between the two.
//
// Invariant: C never gets the address of a reference or of a string's own bytes, so it cannot write
// past the collector's barrier or into a shared string.

#pragma once

#include <ffi.h>

#include <array>
#include <forward_list>
#include <memory>
#include <string>
#include <vector>

#include "runtime/object/fault.h"
#include "runtime/object/type.h"

namespace fw::foreign {

// The C strings of one call.
using Texts = std::forward_list<std::string>;

class CType {
 public:
  // A scalar, a string, or a record, which may also hold fixed arrays of scalars. If there is no
  // such C type, the fault's message says why.
  static Result<std::unique_ptr<CType>> Of(const Type* type);

  [[nodiscard]] ffi_type* ffi() { return &ffi_; }
  [[nodiscard]] size_t size() const { return ffi_.size; }

  // A scalar for each register that holds a value of this type, by the System V ABI for x86-64.
  // Empty if it is passed in memory.
  [[nodiscard]] std::vector<ffi_type*> Eightbytes() const;

  // `place` holds the value as a variable or a field does. A null record is all zeroes.
  void ToC(const std::byte* place, std::byte* c, Texts& texts) const;
  // A record is changed where it is, unless it is null.
  void FromC(const std::byte* c, std::byte* place) const;

 private:
  struct Member {
    std::unique_ptr<CType> type;
    size_t offset;
    size_t c_offset = 0;
  };

  explicit CType(const Type* type) : type_(type) {}

  Result<> Describe(std::vector<const Type*>& enclosing);
  Result<> DescribeArray();
  Result<> DescribeRecord(std::vector<const Type*>& enclosing);
  void LayOutStruct();
  void MarkIntegers(size_t offset, std::array<bool, 2>& holds_integer) const;

  const Type* type_;
  ffi_type ffi_{};
  std::vector<ffi_type*> elements_;
  std::vector<Member> members_;  // In the order of their declaration.
};

}  // namespace fw::foreign
