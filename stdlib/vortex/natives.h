// The parts of the module's natives.

#pragma once

#include <string_view>

#include "runtime/object/native.h"

namespace fw::stdlib::http {

inline constexpr std::string_view kAlreadySent = "Response already sent/streaming.";

void DefineHtml(Module& module);
void DefineServer(Module& module);
void DefineReplies(Module& module);
void DefineForms(Module& module);
void DefineClient(Module& module);
void DefineStreaming(Module& module);

}  // namespace fw::stdlib::http
