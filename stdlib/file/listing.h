// Gathering paths from directories, on the pool.

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "stdlib/file/file.h"

namespace fw::stdlib {

// How work on a tree ended, and where it had got to.
struct Listing {
  std::vector<std::string> paths;
  io::Status status;
  std::string place;
};

// Calls `visit` with each entry of `directory`, and notes any failure in `listing`.
void ForEachEntry(const std::string& directory, Listing& listing, auto visit) {
  namespace fs = std::filesystem;
  listing.place = directory;
  if (io::HoldsZeroByte(directory)) {
    listing.status = io::kHoldsZeroByte;
    return;
  }
  std::error_code error;
  for (fs::directory_iterator entry(directory, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    visit(*entry);
  }
  listing.status = io::Status(error.value());
}

Listing NamesIn(const std::string& directory);

// What `list` finds for `path`, as a script gets it.
Fallible<List<Str>*> SortedListing(Context& cx, const std::string& path,
                                   Listing (*list)(const std::string&));

}  // namespace fw::stdlib
