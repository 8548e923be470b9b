// The natives behind `file::Watcher`.

#include "runtime/io/watch.h"
#include "stdlib/file/file.h"
#include "stdlib/file/reading.h"

namespace fw::stdlib {
namespace {

struct Watch {
  std::string path;
  std::unique_ptr<io::FileWatch> changes;  // Null if the watch could not start.
};

using Watcher = Handle<Watch, "file::Watcher", "file::watch">;

Fallible<Watcher*> Start(Context& cx, const std::string& path) {
  CountDescriptor();
  auto started = io::FileWatch::Start(path);
  return WithResult(
      NewHandle<Watcher>(cx, std::make_unique<Watch>(path, std::move(started.value()))),
      LookupOutcome(cx, started.status(), "Failed to watch", path));
}

Fallible<Str> NextChange(Context& cx, Watcher& self, int64_t timeout_ms) {
  if (self->changes == nullptr)
    return WithResult(Str(), ErrResult::Failed(cx, "Nothing is being watched."));
  cx.output.FlushQuietly();
  io::Expected<std::string> name = self->changes->Next(
      timeout_ms < 0 ? sched::kNever : sched::DeadlineAfter(sched::FromMilliseconds(timeout_ms)));
  if (name.status() == io::kClosed) return WithResult(Str(), ErrResult::EndOfInput(cx));
  return WithResult(Str::From(name.value()),
                    Outcome(cx, name.status(), "No change in", self->path));
}

void Stop(Watcher& self) {
  if (self->changes != nullptr) self->changes->Close();
}

}  // namespace

void DefineWatching(Module& m) {
  m.Def<Start>("watch", {"path"});
  m.Class<Watcher>();
  m.Method<NextChange>("next", {"timeoutMs = -1"});
  m.Method<Stop>("close");
}

}  // namespace fw::stdlib
