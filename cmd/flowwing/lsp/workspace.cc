#include "cmd/flowwing/lsp/workspace.h"

#include <algorithm>

#include "cmd/flowwing/files.h"

namespace fw::cmd::lsp {

namespace fs = std::filesystem;

Snapshot::Snapshot(const Workspace& workspace) : workspace_(workspace) {
  for (const auto& [uri, document] : workspace.documents) {
    files_.Put(document.source.name(), std::string(document.source.text()));
    by_identity_[files_.Identify(document.source.name())] = &document;
  }
}

std::vector<fs::path> Snapshot::Scripts(const Document* document) const {
  std::set<fs::path> folders = workspace_.folders;
  const fs::path file = document != nullptr ? document->source.name() : "";
  const auto holds_it = [&](const fs::path& folder) {
    return file.native().starts_with((folder / "").native());
  };
  if (file.is_absolute() && std::ranges::none_of(folders, holds_it))
    folders.insert(file.parent_path());
  std::vector<fs::path> scripts;
  for (const auto& [uri, open] : workspace_.documents) scripts.emplace_back(open.source.name());
  for (const fs::path& folder : folders)
    std::ranges::move(ReadableScriptsBelow(folder), std::back_inserter(scripts));
  return scripts;
}

const Document* Snapshot::DocumentOf(const Source& source) {
  const auto found = by_identity_.find(files_.Identify(source.name()));
  return found != by_identity_.end() ? found->second : nullptr;
}

std::string Snapshot::UriOf(const Source& source) {
  std::string& uri = uris_[source.name()];
  if (uri.empty()) {
    const Document* document = DocumentOf(source);
    uri = document != nullptr ? document->uri : lsp::UriOf(source.name());
  }
  return uri;
}

json::value Snapshot::LocationOf(const Source& source, Span span) {
  return {{"uri", UriOf(source)}, {"range", RangeOf(source, span)}};
}

}  // namespace fw::cmd::lsp
