// The natives behind `file::Watcher`.

#include "runtime/io/watch.h"
#include "stdlib/file/file.h"
#include "stdlib/file/reading.h"

namespace fw::stdlib {
namespace {

struct Watch {
  std::string path;
  std::unique_ptr<io::FileWatch> changes;
};

// Null if the watch could not start.
using WatchHandle = Handle<Watch>;

Giving<WatchHandle*> Start(Context& cx, const std::string& path) {
  CountDescriptor();
  auto started = io::FileWatch::Start(path);
  WatchHandle* handle = nullptr;
  if (started.ok()) {
    handle = WatchHandle::Adopt(std::make_unique<Watch>(Watch{path, std::move(started.value())}));
  }
  return Give(handle, LookupOutcome(cx, started.status(), "Failed to watch", path));
}

Giving<Str> NextChange(Context& cx, WatchHandle* handle, int64_t timeout_ms) {
  if (handle == nullptr) return Give(Str(), ErrResult::Failed(cx, "Nothing is being watched."));
  cx.output.FlushQuietly();
  const Watch& watch = *handle->object;
  io::Expected<std::string> name = watch.changes->Next(
      timeout_ms < 0 ? sched::kNever : sched::DeadlineAfter(sched::FromMilliseconds(timeout_ms)));
  if (name.status() == io::kClosed) return Give(Str(), ErrResult::EndOfInput(cx));
  return Give(Str::From(name.value()), Outcome(cx, name.status(), "No change in", watch.path));
}

void Stop(WatchHandle* handle) {
  if (handle != nullptr) handle->object->changes->Close();
}

}  // namespace

void DefineWatching(Module& m) {
  m.Def<Start>("_startWatching", {"path"});
  m.Def<NextChange>("_nextChange", {"watch", "timeoutMs"});
  m.Def<Stop>("_stopWatching", {"watch"});
}

}  // namespace fw::stdlib
