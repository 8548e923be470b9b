// Invariant: a channel holds up to `capacity` accepted values, and behind them the offers of the
// senders that wait, so order of arrival is order of receipt.

#include <algorithm>
#include <optional>
#include <vector>

#include "runtime/object/heap.h"
#include "stdlib/task/task.h"

namespace fw::stdlib {
namespace {

// Removing from these queues moves nothing, until half of the entries are dead.
constexpr bool IsWorthCompacting(size_t dead, size_t length) {
  return dead == length || (dead >= 32 && 2 * dead >= length);
}

// The senders that wait, oldest first. Tickets rise, so one number tells which were accepted.
class Offers {
 public:
  bool empty() const { return dead_ == offers_.size(); }
  bool WasAccepted(uint64_t ticket) const { return ticket <= last_accepted_; }

  // The collector does not look here, so the sender must keep `value` alive.
  uint64_t Add(Dyn value) {
    offers_.push_back({++last_ticket_, sched::Current(), value});
    return last_ticket_;
  }

  Dyn AcceptFirst() {
    while (offers_[first_].sender == nullptr) ++first_;
    const Offer offer = offers_[first_];
    last_accepted_ = offer.ticket;
    sched::Unpark(offer.sender);
    Remove(offers_[first_]);
    return offer.value;
  }

  void Withdraw(uint64_t ticket) {
    Remove(*std::ranges::lower_bound(offers_, ticket, {}, &Offer::ticket));
  }

  void RefuseAll() {
    for (const Offer& offer : std::exchange(offers_, {})) {
      if (offer.sender != nullptr) sched::Unpark(offer.sender);
    }
    first_ = dead_ = 0;
  }

 private:
  struct Offer {
    uint64_t ticket;
    sched::Task* sender;  // Null once it is accepted or withdrawn.
    Dyn value;
  };

  void Remove(Offer& offer) {
    offer.sender = nullptr;
    if (!IsWorthCompacting(++dead_, offers_.size())) return;
    std::erase_if(offers_, [](const Offer& kept) { return kept.sender == nullptr; });
    first_ = dead_ = 0;
  }

  std::vector<Offer> offers_;
  size_t first_ = 0;
  size_t dead_ = 0;
  uint64_t last_ticket_ = 0;
  uint64_t last_accepted_ = 0;
};

struct ChannelState {
  int64_t capacity = 0;
  int64_t first = 0;  // The values before it have been received.
  bool is_closed = false;
  Offers offers;
  sched::WaitList receivers;
};

// It holds dyns. `Channel<T>` extends it, and gives them their type.
struct Channel : Handle<ChannelState, "task::AnyChannel", "new task::Channel()"> {
  ChannelState& state() const { return **this; }
  int64_t accepted() const { return values->length - state().first; }
  bool has_value() const { return accepted() > 0 || !state().offers.empty(); }

  Dyn Take() {
    ChannelState& channel = state();
    if (accepted() == 0) return channel.offers.AcceptFirst();
    const Dyn value = values->items()[channel.first];
    values->Set(channel.first++, {});
    if (channel.first == values->length) {
      values->length = channel.first = 0;
    } else if (IsWorthCompacting(channel.first, values->length)) {
      values->Erase(0, std::exchange(channel.first, 0));
    }
    if (!channel.offers.empty()) values->Push(channel.offers.AcceptFirst());
    return value;
  }

  Traced<List<Dyn>*> values;
};

Result<> Init(Blank<Channel> self, int32_t capacity) {
  if (capacity < 0) return Fail("A channel's capacity cannot be negative, but it is {}.", capacity);
  sched::ReleaseTasks();
  heap::AddPressure(sizeof(ChannelState));
  self.instance.Own(std::make_unique<ChannelState>(capacity));
  return {};
}

Result<bool> AwaitAcceptance(ChannelState& state, Dyn value) {
  [[maybe_unused]] const volatile uint64_t kept_alive = value.bits;
  const uint64_t ticket = state.offers.Add(value);
  sched::Wake wake = sched::Wake::kReady;
  while (!state.offers.WasAccepted(ticket) && !state.is_closed && wake == sched::Wake::kReady) {
    wake = sched::Park({});
  }
  if (state.offers.WasAccepted(ticket)) return true;
  if (!state.is_closed) state.offers.Withdraw(ticket);
  if (wake == sched::Wake::kCancelled) return Cancelled();
  return false;
}

Result<bool> Send(Context& /*cx*/, Channel& channel, Dyn value) {
  ChannelState& state = channel.state();
  if (state.is_closed) return false;
  state.receivers.WakeOne();
  if (channel.accepted() == state.capacity) return AwaitAcceptance(state, value);
  channel.values->Push(value);
  return true;
}

Result<std::tuple<Dyn, bool>> Receive(Context& /*cx*/, Channel& channel) {
  while (!channel.has_value()) {
    if (channel.state().is_closed) return std::tuple(Dyn::Null(), false);
    if (sched::Park(channel.state().receivers) == sched::Wake::kCancelled) return Cancelled();
  }
  return std::tuple(channel.Take(), true);
}

void Close(Channel& channel) {
  ChannelState& state = channel.state();
  state.is_closed = true;
  state.offers.RefuseAll();
  state.receivers.WakeAll();
}

// The selecting task may have used up a wake that was meant for another channel's value.
std::optional<std::tuple<int32_t, Dyn>> TakeFirstReady(std::span<Channel* const> channels) {
  std::optional<std::tuple<int32_t, Dyn>> taken;
  for (size_t i = 0; i < channels.size(); ++i) {
    if (!taken && channels[i]->has_value()) taken = {i, channels[i]->Take()};
    if (channels[i]->has_value()) channels[i]->state().receivers.WakeOne();
  }
  return taken;
}

Result<std::tuple<int32_t, Dyn>> Select(Context& /*cx*/, AnyList* list, int64_t timeout_ms) {
  sched::ReleaseTasks();
  const int64_t deadline =
      timeout_ms < 0 ? sched::kNever : sched::DeadlineAfter(sched::FromMilliseconds(timeout_ms));
  // A copy, since other tasks may change the list while this one waits.
  auto* channels = static_cast<List<Channel*>*>(list->Slice(0, list->length));
  if (std::ranges::count(channels->items(), nullptr) > 0)
    return Fail("task::select was given a null channel.");
  for (Channel* channel : channels->items()) Checked(channel);
  for (sched::Wake wake = sched::Wake::kReady; wake != sched::Wake::kCancelled;) {
    if (const auto taken = TakeFirstReady(channels->items())) return *taken;
    std::vector<sched::WaitList*> open;
    for (Channel* channel : channels->items()) {
      if (!channel->state().is_closed) open.push_back(&channel->state().receivers);
    }
    if (open.empty() || wake == sched::Wake::kTimedOut) return std::tuple(-1, Dyn::Null());
    wake = sched::Park(open, deadline);
  }
  return Cancelled();
}

}  // namespace

void DefineChannels(Module& module) {
  module.Class<Channel>({{"_values", &Channel::values}});
  module.Method<Init>("init", {"capacity = 0"});
  module.Method<Send>("_send", {"value"});
  module.Method<Receive>("_receive");
  module.Method<Close>("close");
  module.Def<Select>("_select<T>", {"channels", "timeoutMs"});
}

}  // namespace fw::stdlib
