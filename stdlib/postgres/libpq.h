// The functions of libpq, which is loaded on first use and never unloaded.

#pragma once

#include <postgresql/libpq-fe.h>

#include <memory>

#include "stdlib/postgres/problem.h"

namespace fw::stdlib::postgres {

// clang-format off
#define FW_LIBPQ(X)                                                                                \
  X(cancel) X(clear) X(cmdStatus) X(cmdTuples) X(conndefaults) X(connectPoll)                      \
  X(connectStartParams) X(conninfoFree) X(conninfoParse) X(consumeInput) X(errorMessage) X(finish) \
  X(flush) X(fname) X(freeCancel) X(freemem) X(ftype) X(getCancel) X(getResult) X(getisnull)       \
  X(getlength) X(getvalue) X(isBusy) X(nfields) X(notifies) X(nparams) X(ntuples) X(paramtype)     \
  X(resultErrorField) X(resultErrorMessage) X(resultStatus) X(sendDescribePrepared) X(sendPrepare) \
  X(sendQuery) X(sendQueryPrepared) X(setNoticeProcessor) X(setSingleRowMode) X(setnonblocking)    \
  X(socket) X(sslStruct) X(status) X(transactionStatus) X(unescapeBytea)
// clang-format on

struct Libpq {
#define FW_POINTER(name) decltype(&PQ##name) name;
  FW_LIBPQ(FW_POINTER)
#undef FW_POINTER
  int (*ssl_pending)(const void*);  // Of libpq's own OpenSSL, if it has one.
};

// Usable once LoadLibpq has succeeded.
extern constinit Libpq pq;
Error LoadLibpq();

// As PQconsumeInput, which alone may leave the end of a TLS record where no poll would see it.
bool ConsumeInput(PGconn* connection);

struct GiveBack {
  void operator()(PGconn* connection) const { pq.finish(connection); }
  void operator()(PGresult* result) const { pq.clear(result); }
  void operator()(PGcancel* request) const { pq.freeCancel(request); }
  void operator()(PQconninfoOption* options) const { pq.conninfoFree(options); }
  void operator()(void* memory) const { pq.freemem(memory); }
};
template <class T>
using Owned = std::unique_ptr<T, GiveBack>;

}  // namespace fw::stdlib::postgres
