#include "runtime/io/watch.h"

#include <deque>
#include <set>

#include "runtime/io/handle.h"

namespace fw::io {
namespace {

class LoopWatch final : public FileWatch {
 public:
  Status Open(const std::string& path) {
    handle_ = std::move(MakeHandle(this, uv_fs_event_init).value());
    return Status::FromUv(uv_fs_event_start(handle_.get(), OnChange, path.c_str(), 0));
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
    waiters_.WakeAll();
  }

 private:
  static void OnChange(uv_fs_event_t* handle, const char* name, int /*events*/, int /*status*/) {
    LoopWatch& watch = OwnerOf<LoopWatch>(handle);
    const auto [entry, is_new] = watch.names_.emplace(name != nullptr ? name : "");
    if (is_new) watch.order_.push_back(entry);
    watch.waiters_.WakeAll();
  }

  Handle<uv_fs_event_t> handle_;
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
