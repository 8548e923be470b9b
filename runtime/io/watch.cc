#include "runtime/io/watch.h"

#include <array>
#include <deque>
#include <set>

#include "runtime/io/file_identity.h"
#include "runtime/io/handle.h"

namespace fw::io {
namespace {

// inotify watches an inode, and a save by rename puts another at the path. So the directory that
// holds the path is watched too, and the watch moves to whatever is at the path.
class LoopWatch final : public FileWatch {
 public:
  Status Open(const std::string& path) {
    path_ = EntryPath(path);
    name_ = path_.filename();
    handle_ = NewHandle();
    spare_ = NewHandle();
    const Status status =
        Status::FromUv(uv_fs_event_start(handle_.get(), OnChange, path.c_str(), 0));
    if (!status.ok()) return status;
    NoteKind();
    const std::filesystem::path target = FollowLinks(path_);
    const Status linked = target == path_ ? kOk : WatchEntry(entries_[1], target);
    return linked.ok() ? WatchEntry(entries_[0], path_) : linked;
  }

  Expected<std::string> Next(int64_t deadline) override {
    const Status status =
        waiters_.ParkUntil([this] { return !handle_ || !order_.empty(); }, deadline);
    if (!status.ok()) return status;
    if (!handle_) return kClosed;
    std::string name = std::move(names_.extract(order_.front()).value());
    order_.pop_front();
    return name;
  }

  void Close() override {
    handle_.reset();
    spare_.reset();
    entries_ = {};
    waiters_.WakeAll();
  }

 private:
  // One name in a directory.
  struct Entry {
    Handle<uv_fs_event_t> directory;
    std::string name;
  };

  Handle<uv_fs_event_t> NewHandle() {
    return std::move(MakeHandle(this, uv_fs_event_init).value());
  }

  // A directory that may not be read cannot be watched. The file's own events then have to do.
  Status WatchEntry(Entry& entry, const std::filesystem::path& path) {
    entry = {NewHandle(), path.filename()};
    const int result =
        uv_fs_event_start(entry.directory.get(), OnEntryChange, path.parent_path().c_str(), 0);
    return result == UV_EACCES ? kOk : Status::FromUv(result);
  }

  void NoteKind() {
    std::error_code gone;
    is_directory_ = std::filesystem::is_directory(path_, gone);
  }

  // The new watch starts first, so that an inode that is still at the path loses no event.
  void FollowPath() {
    uv_fs_event_start(spare_.get(), OnChange, path_.c_str(),
                      0);  // It fails while nothing is there.
    uv_fs_event_stop(handle_.get());
    handle_.swap(spare_);
    NoteKind();
  }

  void Note(std::string_view name) {
    const auto [entry, is_new] = names_.emplace(name);
    if (is_new) order_.push_back(entry);
    waiters_.WakeAll();
  }

  static void OnChange(uv_fs_event_t* handle, const char* name, int /*events*/, int /*status*/) {
    LoopWatch& watch = OwnerOf<LoopWatch>(handle);
    if (watch.is_directory_ && name != nullptr) return watch.Note(name);
    watch.Note(watch.name_);
    watch.FollowPath();
  }

  static void OnEntryChange(uv_fs_event_t* handle, const char* name, int events, int /*status*/) {
    LoopWatch& watch = OwnerOf<LoopWatch>(handle);
    const Entry& entry = watch.entries_[handle == watch.entries_[0].directory.get() ? 0 : 1];
    if ((events & UV_RENAME) == 0 || name == nullptr || entry.name != name) return;
    watch.Note(watch.name_);
    watch.FollowPath();
  }

  std::filesystem::path path_;
  std::string name_;
  bool is_directory_ = false;
  Handle<uv_fs_event_t> handle_;
  Handle<uv_fs_event_t> spare_;
  std::array<Entry, 2> entries_;  // The path's own, and its target's if it is a link.
  std::set<std::string> names_;
  std::deque<std::set<std::string>::iterator> order_;
  Waiters waiters_;
};

}  // namespace

Expected<std::unique_ptr<FileWatch>> FileWatch::Start(std::string_view path) {
  if (HoldsZeroByte(path)) return kHoldsZeroByte;
  auto watch = std::make_unique<LoopWatch>();
  if (const Status status = watch->Open(std::string(path)); !status.ok()) return status;
  return std::unique_ptr<FileWatch>(std::move(watch));
}

}  // namespace fw::io
