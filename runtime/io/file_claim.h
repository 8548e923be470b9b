// Keeps work on one file in the order of the calls, whichever tasks make them.
//
// Invariant: a claim is granted once every earlier claim that overlaps it has ended, even if tasks
// in between were cancelled. Claims overlap if they name one file, or if a path of one is a path of
// the other or lies below it. Reads that follow one another share a claim.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/io/file_identity.h"
#include "runtime/io/status.h"

namespace fw::io {

class FileClaim {
 public:
  enum class Use : uint8_t {
    kRead,
    kWrite,
    kRearrange,  // Making, copying, moving, replacing or removing.
  };
  // Whether other tasks may run while the claim is held. If not, it only waits for earlier claims.
  enum class Length : bool { kInstant, kLasting };

  // These wait, and fail only with kCancelled. Claims on pipes and devices order only their
  // writers, since a writer may wait for a reader for ever.
  static Expected<FileClaim> OnPaths(std::initializer_list<std::string_view> paths, Use use,
                                     Length length);
  static Expected<FileClaim> OnFile(FileId file, Use use, Length length);

  // If not, an instant claim would be granted at once.
  static bool AnyExist() { return ticket_count_ > 0; }

  FileClaim() = default;
  FileClaim(FileClaim&&) = default;
  FileClaim& operator=(FileClaim other) noexcept {
    ticket_.swap(other.ticket_);
    return *this;
  }
  ~FileClaim();

  // False if it was granted with no need to keep others out.
  bool is_held() const { return ticket_ != nullptr; }

 private:
  struct Ticket;

  static Expected<FileClaim> OnKeys(std::vector<std::string> keys, Use use, Length length);

  static constinit inline size_t ticket_count_ = 0;

  std::shared_ptr<Ticket> ticket_;
};

}  // namespace fw::io
