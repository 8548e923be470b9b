// Symbolic links and their targets.

#include <unistd.h>

#include <filesystem>

#include "stdlib/file/file.h"

namespace fw::stdlib {
namespace {

namespace fs = std::filesystem;

bool IsLink(const std::string& path) {
  std::error_code ignored;
  return !io::HoldsZeroByte(path) && fs::is_symlink(WithoutFollowingLink(path), ignored);
}

Result<ErrResult*> MakeLink(Context& cx, const std::string& target, const std::string& path) {
  const io::Status status =
      InOrder({path}, io::FileClaim::Use::kRearrange, io::FileClaim::Length::kInstant, [&] {
        if (io::HoldsZeroByte(target)) return io::kHoldsZeroByte;
        return StatusOf(symlink(target.c_str(), path.c_str()));
      });
  return LookupOutcome(cx, status, "Failed to make link", path);
}

Fallible<Str> ReadLink(Context& cx, const std::string& path) {
  std::error_code error;
  const fs::path target =
      io::HoldsZeroByte(path) ? "" : fs::read_symlink(WithoutFollowingLink(path), error);
  const io::Status status =
      io::HoldsZeroByte(path)
          ? io::kHoldsZeroByte
          : io::Status(error.value(), error.value() == EINVAL ? "not a link" : nullptr);
  return WithResult(Str::From(target.native()),
                    LookupOutcome(cx, status, "Failed to read link", path));
}

Fallible<Str> RealPath(Context& cx, const std::string& path) {
  std::error_code error;
  const fs::path real = io::HoldsZeroByte(path) ? "" : fs::canonical(path, error);
  const io::Status status =
      io::HoldsZeroByte(path) ? io::kHoldsZeroByte : io::Status(error.value());
  return WithResult(Str::From(real.native()), LookupOutcome(cx, status, "Failed to resolve", path));
}

}  // namespace

void DefineLinks(Module& m) {
  m.Def<IsLink>("isLink", {"path"});
  m.Def<MakeLink>("makeLink", {"target", "path"});
  m.Def<ReadLink>("readLink", {"path"});
  m.Def<RealPath>("realPath", {"path"});
}

}  // namespace fw::stdlib
