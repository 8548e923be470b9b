#include "cmd/flowwing/lsp/navigation.h"

#include <algorithm>
#include <cctype>
#include <system_error>

#include "cmd/flowwing/libraries/content.h"
#include "runtime/frontend/insight.h"
#include "runtime/frontend/outline.h"
#include "runtime/frontend/rename.h"
#include "stdlib/modules.h"

namespace fw::cmd::lsp {
namespace {

using frontend::OutlineItem;

struct SearchAt : frontend::Search {
  explicit SearchAt(const Request& request)
      : Search(request.snapshot.files(), stdlib::Modules(), request.document.source.name(),
               request.offset()),
        request(request) {}

  void Widen() {
    Search::Widen([this] { return request.snapshot.Scripts(&request.document); });
  }

  // `flowwing install` would refuse a library that has been changed.
  void RequireNotInstalled() const {
    for (const auto& [source, span] : declarations()) {
      if (libraries::IsInLibrary(source->name()))
        throw frontend::RenameRefused(fmt::format("'{}' belongs to an installed library", name()));
    }
  }

  const Request& request;
};

// The protocol's SymbolKind.
int SymbolKind(const OutlineItem& item) {
  using enum frontend::Candidate::Kind;
  switch (item.kind) {
    case kModule: return 2;
    case kMethod: return item.name == "init" ? 9 : 6;
    case kField: return 8;
    case kFunction: return 12;
    case kVariable: return 13;
    case kConstant: return 14;
    case kCase: return 22;
    case kType: break;
  }
  if (item.heading.starts_with("class")) return 5;
  return !item.members.empty() && item.members[0].kind == kCase ? 10 : 23;
}

json::array Nested(const std::vector<OutlineItem>& items) {
  json::array symbols;
  for (const OutlineItem& item : items) {
    symbols.push_back(
        {{"name", item.name},
         {"detail", item.kind == frontend::Candidate::Kind::kType ? "" : item.heading},
         {"kind", SymbolKind(item)},
         {"range", RangeOf(*item.source, item.whole)},
         {"selectionRange", RangeOf(*item.source, item.span)},
         {"children", Nested(item.members)}});
  }
  return symbols;
}

bool HasLetters(std::string_view name, std::string_view letters) {
  for (const unsigned char c : name) {
    if (!letters.empty() && std::tolower(c) == std::tolower(static_cast<unsigned char>(letters[0])))
      letters.remove_prefix(1);
  }
  return letters.empty();
}

void AddMatches(const std::vector<OutlineItem>& items, std::string_view container,
                std::string_view query, Snapshot& snapshot, json::array& out) {
  for (const OutlineItem& item : items) {
    if (HasLetters(item.name, query)) {
      out.push_back({{"name", item.name},
                     {"kind", SymbolKind(item)},
                     {"containerName", container},
                     {"location", snapshot.LocationOf(*item.source, item.span)}});
    }
    AddMatches(item.members, item.name, query, snapshot, out);
  }
}

}  // namespace

json::value References(const Request& request) {
  const json::value* context = request.parameters.as_object().if_contains("context");
  const bool wants_declarations = context == nullptr || context->at("includeDeclaration").as_bool();
  SearchAt search(request);
  search.Widen();
  json::array locations;
  for (const frontend::Place& place : search.places()) {
    const auto [source, span] = place;
    // A module's declaration is its file as a whole.
    if (source->is_standard() || span.begin == span.end) continue;
    if (wants_declarations || !search.declarations().contains(place))
      locations.push_back(request.snapshot.LocationOf(*source, span));
  }
  return locations;
}

json::value PrepareRename(const Request& request) {
  SearchAt search(request);
  if (search.declarations().empty()) search.Widen();
  search.RequireNotInstalled();
  frontend::RequireRenamable(search);
  return RangeOf(request.document.source, search.start().span);
}

json::value Rename(const Request& request) {
  const std::string_view name = request.parameters.at("newName").as_string();
  SearchAt search(request);
  search.Widen();
  search.RequireNotInstalled();
  frontend::TryRename(search, name, request.snapshot.files());
  json::object changes;
  for (const auto [source, span] : search.places()) {
    json::value& edits = changes[request.snapshot.UriOf(*source)];
    if (edits.is_null()) edits.emplace_array();
    edits.get_array().push_back({{"range", RangeOf(*source, span)}, {"newText", name}});
  }
  json::object edit;
  edit["changes"] = std::move(changes);
  return edit;
}

json::value DocumentSymbols(const Request& request) {
  return Nested(frontend::Outline(request.document.source).items);
}

json::value WorkspaceSymbols(const Workspace& workspace, std::string_view query) {
  Snapshot snapshot(workspace);
  const Document* any = workspace.folders.empty() && !workspace.documents.empty()
                            ? &workspace.documents.begin()->second
                            : nullptr;
  json::array symbols;
  std::set<std::string> seen;
  for (const std::filesystem::path& script : snapshot.Scripts(any)) {
    if (!seen.insert(snapshot.files().Identify(script)).second) continue;
    try {
      const frontend::Outline outline(snapshot.files().Read(script));
      AddMatches(outline.items, outline.module_name, query, snapshot, symbols);
    } catch (const std::system_error&) {
      continue;  // It has gone since it was listed, or is too large.
    }
  }
  return symbols;
}

}  // namespace fw::cmd::lsp
