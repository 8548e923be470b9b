// What the editor has: its folders, and the documents that are open, saved or not.

#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cmd/flowwing/lsp/protocol.h"
#include "runtime/frontend/project.h"

namespace fw::cmd::lsp {

struct Document {
  std::string uri;
  Source source;
};

struct Workspace {
  std::map<std::string, Document> documents;  // By URI.
  std::set<std::filesystem::path> folders;
};

// The workspace and the disk as one answer sees them. Nothing outlasts it, so nothing is stale.
class Snapshot {
 public:
  explicit Snapshot(const Workspace& workspace);

  frontend::Overlay& files() { return files_; }
  // The open documents, and all the scripts in the folders. The folder of `document`, which may be
  // null, counts as one if none holds it.
  [[nodiscard]] std::vector<std::filesystem::path> Scripts(const Document* document) const;

  // Null if that file is not open.
  const Document* DocumentOf(const Source& source);
  // The editor's own spelling, if it has the file open.
  std::string UriOf(const Source& source);
  json::value LocationOf(const Source& source, Span span);

 private:
  const Workspace& workspace_;
  frontend::Overlay files_;
  std::map<std::string, const Document*> by_identity_;
  std::map<std::string, std::string> uris_;  // By the names of sources.
};

// A request about an open document.
struct Request {
  [[nodiscard]] uint32_t offset() const {
    return OffsetOf(document.source, parameters.at("position"));
  }

  Snapshot& snapshot;
  const Document& document;
  const json::value& parameters;
};

}  // namespace fw::cmd::lsp
