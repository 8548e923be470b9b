// A call of a C function through libffi.

#pragma once

#include <memory>
#include <vector>

#include "runtime/bytecode/program.h"
#include "runtime/foreign/c_type.h"

namespace fw::foreign {

class LibffiCall final : public ForeignFunction {
 public:
  // If C cannot have that signature, the fault's message says why.
  static Result<std::unique_ptr<LibffiCall>> Prepare(std::string_view symbol,
                                                     const Type* signature);

  void Call(const Slot* arguments, Slot* results) override;

 private:
  enum class Passing : uint8_t {
    kAsItIs,    // A scalar, or the address of scalars.
    kElements,  // The address of a list's.
    kCopy,
    kCopyInAndOut,  // The address of a copy.
  };

  struct Argument {
    Passing passing;
    std::unique_ptr<CType> type;  // Of the copy.
    size_t offset = 0;            // Of the copy, in a call's scratch space.
    size_t parts = 1;             // How many of libffi's arguments it is.
  };

  Result<> AddParameter(const Parameter& parameter);
  void AddByValue(Argument& argument, bool is_struct);
  void AddPointer();
  size_t Reserve(size_t bytes);
  [[nodiscard]] static Slot Pass(const Argument& argument, const Slot& slot, std::byte* copy,
                                 Texts& texts);

  const Type* signature_ = nullptr;
  std::vector<Argument> arguments_;
  std::vector<ffi_type*> argument_types_;
  std::unique_ptr<CType> result_;
  size_t scratch_bytes_ = 0;              // The result comes first.
  ptrdiff_t free_integer_registers_ = 6;  // After the parameters that have been added.
  ptrdiff_t free_decimal_registers_ = 8;
  ffi_cif interface_{};
};

}  // namespace fw::foreign
