// Running one program as several processes that share their listening sockets.
//
// Invariant: the supervisor holds each listening socket, so the clients in its backlog outlive any
// worker. It has no loop and runs no script code.

#pragma once

#include "runtime/io/address.h"
#include "runtime/io/descriptor.h"

namespace fw::io {

// Forks `count` workers and returns in each of them; call it before any loop or thread exists.
// The calling process stays to supervise, and exits when all have ended:
// - A worker that dies is replaced, unless it failed before it listened: then all are stopped.
// - SIGTERM and SIGINT reach the workers as SIGTERM, and those left after 30 s are killed.
void ForkWorkers(int count);

bool IsWorker();

// Whether this worker has been told to finish.
extern constinit bool is_draining;

// The supervisor's socket for `address`. A worker's Nth request for port 0 gets the Nth such
// socket.
Expected<Descriptor> BorrowListener(const Address& address);

}  // namespace fw::io
