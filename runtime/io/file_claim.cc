#include "runtime/io/file_claim.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "runtime/io/loop.h"

namespace fw::io {
namespace {

// Each key ends in a slash, so two keys overlap exactly if one starts with the other.
std::string KeyOf(FileId file) { return fmt::format("{}:{}/", file.device, file.inode); }

std::string KeyOf(const std::filesystem::path& path) { return path / ""; }

template <class T>
void SortAndDropRepeats(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

// A node in the graph of who waits for whom. It is retired when it has no holders and no blockers.
struct FileClaim::Ticket {
  using Pointer = std::shared_ptr<Ticket>;
  using Index = std::map<std::string, Pointer, std::less<>>;

  // For each key, the latest ticket. Earlier ones block it, so newcomers need only wait for this.
  static Index& Latest() {
    [[clang::no_destroy]] static Index latest;
    return latest;
  }

  static std::ranges::subrange<Index::iterator> Below(const std::string& key) {
    const auto first = Latest().upper_bound(key);
    auto last = first;
    while (last != Latest().end() && last->first.starts_with(key)) ++last;
    return {first, last};
  }

  static std::vector<Pointer> Overlapping(const std::vector<std::string>& keys) {
    std::vector<Pointer> found;
    for (const std::string& key : keys) {
      for (size_t end = key.find('/'); end != std::string::npos; end = key.find('/', end + 1)) {
        const auto above = Latest().find(std::string_view(key).substr(0, end + 1));
        if (above != Latest().end()) found.push_back(above->second);
      }
      for (const auto& [name, ticket] : Below(key)) found.push_back(ticket);
    }
    SortAndDropRepeats(found);
    return found;
  }

  // It never replaces an entry before it has its blockers, so running out of memory keeps order.
  static void Enqueue(const Pointer& ticket, const std::vector<Pointer>& earlier) {
    for (const Pointer& blocker : earlier) {
      blocker->blocked.push_back(ticket);
      ++ticket->blockers;
    }
    for (const std::string& key : ticket->keys) {
      Latest()[key] = ticket;
      const auto superseded = Below(key);
      Latest().erase(superseded.begin(), superseded.end());
    }
  }

  // A chain of cancelled claims may be long, so this does not recurse. It allocates nothing.
  static void Retire(Pointer ticket) {
    for (; ticket != nullptr; ticket = std::exchange(ticket->next_to_retire, nullptr)) {
      --ticket_count_;
      for (const std::string& key : ticket->keys) {
        const auto entry = Latest().find(key);
        if (entry != Latest().end() && entry->second == ticket) Latest().erase(entry);
      }
      for (const Pointer& later : std::exchange(ticket->blocked, {})) {
        if (--later->blockers > 0) continue;
        later->waiters.WakeAll();
        if (later->holders == 0)
          later->next_to_retire = std::exchange(ticket->next_to_retire, later);
      }
    }
  }

  std::vector<std::string> keys;
  bool only_reads = false;
  size_t holders = 0;  // Those that still wait, too.
  size_t blockers = 0;
  std::vector<Pointer> blocked;
  Pointer next_to_retire;
  Waiters waiters;
};

FileClaim::~FileClaim() {
  if (ticket_ != nullptr && --ticket_->holders == 0 && ticket_->blockers == 0)
    Ticket::Retire(std::move(ticket_));
}

Expected<FileClaim> FileClaim::OnKeys(std::vector<std::string> keys, Use use, Length length) {
  SortAndDropRepeats(keys);
  const std::vector<Ticket::Pointer> earlier = Ticket::Overlapping(keys);
  if (earlier.empty() && length == Length::kInstant) return FileClaim();
  FileClaim claim;
  if (use == Use::kRead && earlier.size() == 1 && earlier[0]->only_reads &&
      earlier[0]->keys == keys) {
    claim.ticket_ = earlier[0];
    ++claim.ticket_->holders;
  } else {
    claim.ticket_ = std::make_shared<Ticket>(std::move(keys), use == Use::kRead, 1);
    ++ticket_count_;
    Ticket::Enqueue(claim.ticket_, earlier);
  }
  Ticket& ticket = *claim.ticket_;
  if (!ticket.waiters.ParkUntil([&] { return ticket.blockers == 0; }).ok()) return kCancelled;
  return claim;
}

Expected<FileClaim> FileClaim::OnFile(FileId file, Use use, Length length) {
  if (MayBlock() || (length == Length::kInstant && !AnyExist())) return FileClaim();
  return OnKeys({KeyOf(file)}, use, length);
}

Expected<FileClaim> FileClaim::OnPaths(std::initializer_list<std::string_view> paths, Use use,
                                       Length length) {
  const bool has_no_rival = length == Length::kInstant && !AnyExist();
  if (MayBlock() || (has_no_rival && use != Use::kWrite)) return FileClaim();
  std::vector<std::string> keys;
  for (const std::string_view path : paths) {
    if (path.empty() || HoldsZeroByte(path)) return FileClaim();  // The call will fail.
    struct stat info{};
    const bool exists = stat(std::string(path).c_str(), &info) == 0;
    if (exists && !S_ISREG(info.st_mode) && use != Use::kRearrange) {
      return use == Use::kRead ? FileClaim() : OnFile(FileId::Of(info), use, Length::kLasting);
    }
    if (has_no_rival) return FileClaim();
    if (exists && S_ISREG(info.st_mode)) keys.push_back(KeyOf(FileId::Of(info)));
    const std::filesystem::path entry = EntryPath(path);
    keys.push_back(KeyOf(entry));
    keys.push_back(KeyOf(FollowLinks(entry)));
  }
  return OnKeys(std::move(keys), use, length);
}

}  // namespace fw::io
