#include "stdlib/Err/result.h"

#include <unistd.h>

#include "runtime/base/utf8.h"
#include "runtime/object/native.h"

namespace fw::stdlib {
namespace {

Result<> FailWith(std::string_view message) { return Fail("{}", message); }

ErrResult* SharedSuccess(Context& cx) { return cx.shares_success ? ErrResult::Ok(cx) : nullptr; }

Result<> RaiseUnchecked(ErrResult& result) {
  if (result.is_harmless) return {};
  const Str message = result.message;
  const Str details = result.details;
  FaultPtr fault = Fail("{}{}{}", message.view(), details.empty() ? "" : "\n", details.view());
  fault->hint = "Nothing checks this call's Err::Result: test it, or assign it to '_'.";
  return fault;
}

}  // namespace

void ExitWith(Context& cx, std::string_view message) {
  cx.output.FlushQuietly();
  WriteAll(STDERR_FILENO, std::string(message) + "\n");
  cx.Exit(1);
}

ErrResult* ErrResult::Error(Context& cx, Code code, std::string_view message,
                            std::string_view details) {
  auto* result = NewInstance<ErrResult>(cx);
  result->code = code;
  result->message = Str::From(message);
  result->details = Str::From(details);
  return result;
}

std::string Excerpt(std::string_view text) {
  constexpr size_t kLongest = 60;
  std::string excerpt = "\"";
  while (!text.empty() && excerpt.size() <= kLongest) {
    const utf8::Decoded next = utf8::Decode(text);
    excerpt += next.valid && next.code >= ' ' && next.code != 0x7F
                   ? std::string(text.substr(0, next.size))
                   : fmt::format("\\x{:02X}", static_cast<uint8_t>(text[0]));
    text.remove_prefix(next.size);
  }
  return excerpt + (text.empty() ? "\"" : "...\"");
}

void DefineErr(Module& m) {
  m.Class<ErrResult>({{"message", &ErrResult::message},
                      {"code", &ErrResult::code},
                      {"details", &ErrResult::details},
                      {"_isHarmless", &ErrResult::is_harmless}});
  m.Def<FailWith>("raise", {"message"}).never_returns = true;
  m.Def<SharedSuccess>("_sharedSuccess");
  m.Def<RaiseUnchecked>("_raiseUnchecked", {"result"});
  m.Def<ExitWith>("_exitWith", {"message"});
}

}  // namespace fw::stdlib
