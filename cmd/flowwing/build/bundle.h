// A script, every file that it brings, and where each `bring` led.
//
// Invariant: a file has one name, whatever paths led to it, so a Bundle needs no file system to
// tell two files apart.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/frontend/locate.h"

namespace fw::cmd {

class Bundle final : public frontend::Files {
 public:
  // Throws UsageError.
  static Bundle Decode(std::string_view bytes);
  [[nodiscard]] std::string Encode() const;

  frontend::Location Locate(std::string_view target, bool is_path,
                            const std::filesystem::path& directory,
                            std::span<const StandardModule> modules) override;
  std::string Identify(const std::filesystem::path& file) override { return file; }
  Source Read(const std::filesystem::path& file) override { return {file, texts[file]}; }

  std::string script;
  std::vector<std::string> libraries;
  std::map<std::string, std::string> texts;  // By the files' names.
  std::map<std::string, std::string> brings;
};

// The file system, with all that is asked of it written into a Bundle.
class Recorder final : public frontend::Files {
 public:
  explicit Recorder(Bundle& bundle) : bundle_(bundle) {}

  frontend::Location Locate(std::string_view target, bool is_path,
                            const std::filesystem::path& directory,
                            std::span<const StandardModule> modules) override;
  Source Read(const std::filesystem::path& file) override;

  [[nodiscard]] bool HasRead(const std::filesystem::path& file) {
    return names_.contains(Identify(file));
  }

 private:
  const std::string& NameOf(const std::filesystem::path& file);

  Bundle& bundle_;
  std::map<std::string, std::string> names_;  // By the files' identities.
};

}  // namespace fw::cmd
