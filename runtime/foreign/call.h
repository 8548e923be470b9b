// A call of a C function through libffi.

#pragma once

#include <boost/container/small_vector.hpp>
#include <functional>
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

  Result<> Call(const Slot* arguments, Slot* results) override;

  bool is_slow = false;
  std::function<Result<void*>()> find;  // Gives the `address`, if it has none yet.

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

  // All that libffi reads and writes in one call.
  struct Frame {
    explicit Frame(const LibffiCall& call);

    boost::container::small_vector<Slot, 32> pointers;  // One for each argument, then `scratch`.
    std::byte* scratch;
    boost::container::small_vector<void*, 16> values;
    Texts texts;
  };

  void Fill(Frame& frame, const Slot* arguments) const;
  void TakeResults(const Frame& frame, const Slot* arguments, Slot* results) const;

  // In slow_call.cc.
  Result<> CallOnPool(const Slot* arguments, Slot* results);
  [[nodiscard]] std::span<std::byte> LentMemory(size_t index, const Slot& argument) const;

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
