#include "runtime/foreign/call.h"

#include <algorithm>

#include "runtime/object/list.h"

namespace fw::foreign {
namespace {

constexpr size_t kMaxParameters = 127;  // As many as C promises.

// Other machines have other rules for structs, which libffi gets right.
#ifdef __x86_64__
constexpr bool kHasEightbytes = true;
#else
constexpr bool kHasEightbytes = false;
#endif

// Nothing in a library says which of its functions take `...`, so the usual ones are known by name.
bool IsVariadicFormatter(std::string_view symbol) {
  constexpr std::string_view kOthers[] = {"err",    "error", "errx", "strfmon",
                                          "syslog", "warn",  "warnx"};
  return symbol.ends_with("printf") || std::ranges::count(kOthers, symbol) > 0;
}

bool IsFloatByValue(const Parameter& parameter) {
  return parameter.type->Is(TypeKind::kDeci32) && !parameter.is_inout;
}

}  // namespace

Result<std::unique_ptr<LibffiCall>> LibffiCall::Prepare(std::string_view symbol,
                                                        const Type* signature) {
  if (IsVariadicFormatter(symbol) && std::ranges::any_of(signature->parameters, IsFloatByValue))
    return Fail("C passes no deci32 for '...', so declare that parameter as deci");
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
    if (call->result_->Eightbytes().empty()) --call->free_integer_registers_;  // For its address.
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
    AddPointer();
    return {};
  }
  Result<std::unique_ptr<CType>> copy = CType::Of(type);
  if (!copy.ok()) return copy.TakeFault();
  const size_t offset = Reserve((*copy)->size());
  arguments_.push_back(
      {is_inout ? Passing::kCopyInAndOut : Passing::kCopy, std::move(*copy), offset});
  is_inout ? AddPointer() : AddByValue(arguments_.back(), type->Is(TypeKind::kRecord));
  return {};
}

void LibffiCall::AddPointer() {
  argument_types_.push_back(&ffi_type_pointer);
  if (free_integer_registers_ > 0) --free_integer_registers_;
}

// A struct that goes in registers is given to libffi as the scalars that they hold. Given it whole,
// libffi 3.4.4 may write past the last integer register into the first floating-point one (its
// issue 574).
void LibffiCall::AddByValue(Argument& argument, bool is_struct) {
  if (!kHasEightbytes) return argument_types_.push_back(argument.type->ffi());
  const std::vector<ffi_type*> eightbytes = argument.type->Eightbytes();
  const ptrdiff_t decimals = std::ranges::count(eightbytes, &ffi_type_double);
  const ptrdiff_t integers = std::ssize(eightbytes) - decimals;
  const bool is_in_registers = !eightbytes.empty() && integers <= free_integer_registers_ &&
                               decimals <= free_decimal_registers_;
  if (is_in_registers) {
    free_integer_registers_ -= integers;
    free_decimal_registers_ -= decimals;
  }
  if (!is_struct || !is_in_registers) return argument_types_.push_back(argument.type->ffi());
  argument_types_.insert(argument_types_.end(), eightbytes.begin(), eightbytes.end());
  argument.parts = eightbytes.size();
}

// Returns the pointer that C gets, if it gets one.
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

LibffiCall::Frame::Frame(const LibffiCall& call)
    : pointers(call.arguments_.size() + call.scratch_bytes_ / sizeof(Slot)),
      scratch(reinterpret_cast<std::byte*>(pointers.data() + call.arguments_.size())) {}

Result<> LibffiCall::Call(const Slot* arguments, Slot* results) {
  if (address == nullptr) [[unlikely]] {
    Result<void*> found = find();
    if (!found.ok()) return found.TakeFault();
    address = *found;
  }
  if (is_slow) return CallOnPool(arguments, results);
  Frame frame(*this);
  Fill(frame, arguments);
  ffi_call(&interface_, FFI_FN(address), frame.scratch, frame.values.data());
  TakeResults(frame, arguments, results);
  return {};
}

void LibffiCall::Fill(Frame& frame, const Slot* arguments) const {
  for (size_t i = 0; i < arguments_.size(); ++i) {
    std::byte* copy = frame.scratch + arguments_[i].offset;
    frame.pointers[i] = Pass(arguments_[i], arguments[i], copy, frame.texts);
    frame.values.push_back(arguments_[i].passing == Passing::kCopy ? static_cast<void*>(copy)
                                                                   : &frame.pointers[i]);
    if (arguments_[i].parts == 2) frame.values.push_back(copy + sizeof(Slot));
  }
}

void LibffiCall::TakeResults(const Frame& frame, const Slot* arguments, Slot* results) const {
  const std::byte* scratch = frame.scratch;
  for (size_t i = 0; i < arguments_.size(); ++i) {
    if (arguments_[i].passing == Passing::kCopyInAndOut)
      arguments_[i].type->FromC(scratch + arguments_[i].offset, Read<std::byte*>(&arguments[i]));
  }
  if (!result_) return;
  *results = 0;
  result_->FromC(scratch, reinterpret_cast<std::byte*>(results));
  if (KindOf(signature_->results[0]) == Kind::kI8) Write(results, Read<int8_t>(results));
}

}  // namespace fw::foreign
