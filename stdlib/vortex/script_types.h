// The server's classes that more than one file of natives works on.
//
// Invariant: a Response touches its connection only until its own reply ends, so one that a script
// keeps cannot write into the next request's.

#pragma once

#include "runtime/object/native.h"
#include "stdlib/vortex/connection.h"
#include "stdlib/vortex/form.h"
#include "stdlib/vortex/websocket.h"

namespace fw::stdlib::http {

using ConnectionHandle = Handle<Connection, "vortex::_Connection">;
using FramesHandle = Handle<WebSocket, "vortex::_Frames">;
using FormHandle = Handle<Form, "vortex::_Form">;

struct Request : Instance<"vortex::Request"> {
  Traced<Str> method;
  Traced<Str> path;
  Traced<Str> body;
  Traced<Str> query;
  Traced<Str> headers;
  Traced<Str> route;
  Traced<ConnectionHandle*> connection;  // Null in one that a script made.
  Traced<FormHandle*> form;              // Null until a multipart form has been read.
};

struct Response : Instance<"vortex::Response", "Server.serve or Server.accept"> {
  enum class Stage : int32_t { kSent, kFresh, kStreaming, kStreamEnded };

  bool is_blank() const { return handle == nullptr; }
  Connection& connection() const { return **handle; }
  WebSocket* upgraded() const { return websocket != nullptr ? &**websocket : nullptr; }
  // Moves on to `next`, if no reply has been begun.
  bool Begin(Stage next) { return stage == Stage::kFresh && (stage = next, true); }

  Traced<ConnectionHandle*> handle;
  Traced<FramesHandle*> websocket;
  Traced<Callback<void()>> after_reply;  // It has no closure if there is nothing to do.
  Stage stage;
  int32_t sent_status;  // These two are the connection's, until `is_over`.
  int64_t sent_bytes;
  bool is_over;
};

}  // namespace fw::stdlib::http
