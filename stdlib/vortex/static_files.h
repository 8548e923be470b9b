// Answering a request with a file.
//
// Invariant: a file is sent block by block, at the client's pace, and a static folder gives only
// what lies inside it once every link has been followed.

#pragma once

#include <string>
#include <string_view>

#include "stdlib/vortex/connection.h"

namespace fw::stdlib::http {

// Sends a 404 if `path` is not a regular file that may be read. An empty `type` goes by the
// extension. Returns kOk, kCancelled, why the reply was invalid, or why the file could not be read.
io::Status SendFile(Connection& connection, const std::string& path, std::string_view type);

// As SendFile, for `relative` inside `folder`. A folder stands for its index.html, and names that
// start with a dot are hidden, except ".well-known".
io::Status SendFromFolder(Connection& connection, std::string_view folder,
                          std::string_view relative);

}  // namespace fw::stdlib::http
