#include "runtime/foreign/call.h"

#include <boost/container/small_vector.hpp>

#include "runtime/object/list.h"

namespace fw::foreign {
namespace {

constexpr size_t kMaxParameters = 127;  // As many as C promises.

}  // namespace

Result<std::unique_ptr<LibffiCall>> LibffiCall::Prepare(const Type* signature) {
  if (signature->results.size() > 1) return Fail("a C function has only one result");
  if (signature->parameters.size() > kMaxParameters)
    return Fail("it has more than {} parameters", kMaxParameters);
  auto call = std::make_unique<LibffiCall>();
  call->signature_ = signature;
  for (const Type* result : signature->results) {
    Result<std::unique_ptr<CType>> type = CType::Of(result);
    if (!type.ok()) return type.TakeFault();
    call->result_ = std::move(*type);
    call->Reserve(call->result_->size());
  }
  for (const Parameter& parameter : signature->parameters) {
    if (Result<> added = call->AddParameter(parameter); !added.ok()) return added.TakeFault();
  }
  if (ffi_prep_cif(&call->interface_, FFI_DEFAULT_ABI, call->argument_types_.size(),
                   call->result_ ? call->result_->ffi() : &ffi_type_void,
                   call->argument_types_.data()) != FFI_OK) {
    return Fail("libffi cannot make such a call");
  }
  return call;
}

size_t LibffiCall::Reserve(size_t bytes) {
  const size_t whole_slots = (bytes + sizeof(Slot) - 1) / sizeof(Slot) * sizeof(Slot);
  return std::exchange(scratch_bytes_, scratch_bytes_ + whole_slots);
}

Result<> LibffiCall::AddParameter(const Parameter& parameter) {
  const auto [type, is_inout] = parameter;
  const bool is_list = type->Is(TypeKind::kList) && type->element->IsScalar() && !is_inout;
  if (is_list || (InnermostElement(type)->IsScalar() && (is_inout || !type->IsScalar()))) {
    arguments_.push_back({is_list ? Passing::kElements : Passing::kAsItIs});
    argument_types_.push_back(&ffi_type_pointer);
    return {};
  }
  Result<std::unique_ptr<CType>> copy = CType::Of(type);
  if (!copy.ok()) return copy.TakeFault();
  argument_types_.push_back(is_inout ? &ffi_type_pointer : (*copy)->ffi());
  const size_t offset = Reserve((*copy)->size());
  arguments_.push_back(
      {is_inout ? Passing::kCopyInAndOut : Passing::kCopy, std::move(*copy), offset});
  return {};
}

// Gives the pointer that C gets, if it gets one.
Slot LibffiCall::Pass(const Argument& argument, const Slot& slot, std::byte* copy, Texts& texts) {
  switch (argument.passing) {
    case Passing::kAsItIs: return slot;
    case Passing::kElements: return std::bit_cast<Slot>(Read<AnyList*>(&slot)->elements.get());
    case Passing::kCopy:
      argument.type->ToC(reinterpret_cast<const std::byte*>(&slot), copy, texts);
      return 0;
    case Passing::kCopyInAndOut:
      argument.type->ToC(Read<const std::byte*>(&slot), copy, texts);
      return std::bit_cast<Slot>(copy);
  }
}

void LibffiCall::Call(const Slot* arguments, Slot* results) {
  const size_t count = arguments_.size();
  boost::container::small_vector<Slot, 32> pointers(count + scratch_bytes_ / sizeof(Slot));
  auto* scratch = reinterpret_cast<std::byte*>(pointers.data() + count);
  boost::container::small_vector<void*, 16> values(count);
  Texts texts;
  for (size_t i = 0; i < count; ++i) {
    std::byte* copy = scratch + arguments_[i].offset;
    pointers[i] = Pass(arguments_[i], arguments[i], copy, texts);
    values[i] = arguments_[i].passing == Passing::kCopy ? static_cast<void*>(copy) : &pointers[i];
  }
  ffi_call(&interface_, FFI_FN(address), scratch, values.data());
  for (size_t i = 0; i < count; ++i) {
    if (arguments_[i].passing == Passing::kCopyInAndOut)
      arguments_[i].type->FromC(scratch + arguments_[i].offset, Read<std::byte*>(&arguments[i]));
  }
  if (!result_) return;
  *results = 0;
  result_->FromC(scratch, reinterpret_cast<std::byte*>(results));
  if (KindOf(signature_->results[0]) == Kind::kI8) Write(results, Read<int8_t>(results));
}

}  // namespace fw::foreign
