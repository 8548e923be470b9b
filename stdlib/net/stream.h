// What the modules that deal in streams share: `net::Stream`, and turning a status into a result.
//
// Invariant: a cancelled wait is never a value. It becomes the fault that ends the task.

#pragma once

#include <memory>
#include <string_view>

#include "runtime/io/stream.h"
#include "runtime/object/native.h"
#include "stdlib/Err/result.h"
#include "stdlib/file/reading.h"

namespace fw::stdlib {

// For an object whose memory and descriptor the collector cannot see.
template <HandleClass T>
T* NewResource(Context& cx, std::unique_ptr<typename T::Object> resource) {
  CountDescriptor(sizeof *resource);
  return NewHandle<T>(cx, std::move(resource));
}

// Takes what was opened, or else makes a closed one.
template <class T>
std::unique_ptr<T> OrClosed(std::unique_ptr<T>& opened) {
  return opened != nullptr ? std::move(opened) : std::make_unique<T>();
}

struct NetStream : Handle<io::Stream, "net::Stream", "net::connect or Listener.accept"> {
  template <class Class = NetStream>
  static Class* New(Context& cx, std::unique_ptr<io::Stream> stream, std::string_view name) {
    auto* instance = NewResource<Class>(cx, OrClosed(stream));
    instance->name = Str::From(name);
    instance->is_at_start = true;
    return instance;
  }

  Traced<Str> name;  // For messages.
  bool is_at_start;
};

struct Socket : NetStream {
  static constexpr std::string_view kClassName = "net::Socket";
};

// The result for a failure: "`action` `subject`", with the system's reason as its details.
Result<ErrResult*> Explain(Context& cx, io::Status failure, std::string_view action,
                           std::string_view subject);

// As Explain, but kOk is allowed.
inline Result<ErrResult*> ResultOf(Context& cx, io::Status status, std::string_view action,
                                   std::string_view subject) {
  if (status.ok()) return ErrResult::Ok(cx);
  return Explain(cx, status, action, subject);
}

// For the outcome of a send. Nothing of the script's is lost when the peer has gone.
Result<ErrResult*> HarmlessIf(bool has_lost_peer, Result<ErrResult*> outcome);

// The `dropWhenBehind` of scripts. A null stream is left alone.
Result<> LimitUnsent(io::Stream* stream, int32_t bytes);

void DefineStreams(Module& module);

}  // namespace fw::stdlib
