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
  static Result<std::unique_ptr<LibffiCall>> Prepare(const Type* signature);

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
  };

  Result<> AddParameter(const Parameter& parameter);
  size_t Reserve(size_t bytes);
  [[nodiscard]] static Slot Pass(const Argument& argument, const Slot& slot, std::byte* copy,
                                 Texts& texts);

  const Type* signature_ = nullptr;
  std::vector<Argument> arguments_;
  std::vector<ffi_type*> argument_types_;
  std::unique_ptr<CType> result_;
  size_t scratch_bytes_ = 0;  // The result comes first.
  ffi_cif interface_{};
};

}  // namespace fw::foreign
