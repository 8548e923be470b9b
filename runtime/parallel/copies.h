// Tells whether a parallel function has changed the copies that it was given, by a fingerprint of
// each cell. The caller would never see such a change, unless the copy is returned to it.

#pragma once

#include <string_view>
#include <vector>

#include "runtime/object/fault.h"
#include "runtime/parallel/image.h"

namespace fw::parallel {

class Copies {
 public:
  explicit Copies(const ImageReader& reader) : reader_(reader) {}

  // For the cells that the reader has made since the last call. `name` says what they came from.
  void Note(std::string name, bool may_be_returned);

  // `results` holds all that goes back to the caller.
  Result<> Check(const ImageWriter& results) const;

 private:
  struct Origin {
    size_t end;  // Among the cells made.
    std::string name;
    bool may_be_returned;
  };

  const ImageReader& reader_;
  std::vector<uint64_t> fingerprints_;
  std::vector<Origin> origins_;
};

FaultPtr ChangeIsLost(std::string_view name);

}  // namespace fw::parallel
