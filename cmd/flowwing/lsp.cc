// `flowwing lsp`

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <map>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/lsp/features.h"
#include "cmd/flowwing/lsp/findings.h"
#include "cmd/flowwing/lsp/navigation.h"
#include "cmd/flowwing/messages.h"
#include "cmd/flowwing/session.h"
#include "runtime/frontend/rename.h"

namespace fw::cmd {
namespace {

namespace json = boost::json;
using lsp::Document;

// JSON-RPC's codes, and one of the protocol's own.
enum ErrorCode : int32_t {
  kParseError = -32700,
  kInvalidRequest = -32600,
  kMethodNotFound = -32601,
  kInvalidParams = -32602,
  kRequestFailed = -32803,
};

struct Refusal {
  ErrorCode code;
  std::string message;
};

constexpr std::string_view kIntroduction = R"({
  "serverInfo": {"name": "flowwing"},
  "capabilities": {
    "textDocumentSync": {"openClose": true, "change": 1, "save": true},
    "hoverProvider": true,
    "definitionProvider": true,
    "completionProvider": {"triggerCharacters": [".", ":"]},
    "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
    "referencesProvider": true,
    "renameProvider": {"prepareProvider": true},
    "documentSymbolProvider": true,
    "workspaceSymbolProvider": true,
    "codeActionProvider": {"codeActionKinds": ["quickfix"]},
    "documentFormattingProvider": true,
    "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}}
  }
})";

constexpr std::pair<std::string_view, json::value (*)(const lsp::Request&)> kFeatures[] = {
    {"textDocument/hover", lsp::Hover},
    {"textDocument/definition", lsp::Definition},
    {"textDocument/completion", lsp::Completion},
    {"textDocument/signatureHelp", lsp::SignatureHelp},
    {"textDocument/formatting", lsp::Formatting},
    {"textDocument/references", lsp::References},
    {"textDocument/prepareRename", lsp::PrepareRename},
    {"textDocument/rename", lsp::Rename},
    {"textDocument/documentSymbol", lsp::DocumentSymbols}};

bool IsInputWaiting() {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, 0) > 0;
}

// Null if `object` is none, or lacks it.
json::value Optional(const json::value& object, std::string_view key) {
  const json::value* found = object.is_object() ? object.get_object().if_contains(key) : nullptr;
  return found != nullptr ? *found : nullptr;
}

class Server {
 public:
  int Run() {
    while (!has_exited_) {
      // A burst of changes, as from typing or from a rename, is checked once.
      if (!IsInputWaiting()) Diagnose();
      const std::optional<std::string> body = lsp::Receive();
      if (!body) break;
      Handle(*body);
    }
    return has_shut_down_ ? 0 : 1;
  }

 private:
  // A bad message is refused, and the next is served.
  void Handle(std::string_view body) {
    json::error_code error;
    json::value message = ParseMessage(body, error);
    if (error) return Refuse(nullptr, {kParseError, error.message()});
    json::object* fields = message.if_object();
    if (fields == nullptr || !(*fields)["method"].is_string()) {
      return Refuse(nullptr, {kInvalidRequest, "a message needs a method"});
    }
    const json::value id = (*fields)["id"];
    const json::value& parameters = (*fields)["params"];
    const std::string_view method = fields->at("method").get_string();
    try {
      if (id.is_null()) return Notice(method, parameters);
      lsp::Send({{"id", id}, {"result", Answer(method, parameters)}});
    } catch (const Refusal& refusal) {
      Refuse(id, refusal);
    } catch (const frontend::RenameRefused& refused) {
      Refuse(id, {kRequestFailed, fmt::format("Cannot rename: {}.", refused.what())});
    } catch (const std::exception& wrong) {
      const std::string reason = fmt::format("bad parameters for {}: {}", method, wrong.what());
      id.is_null() ? Complain("flowwing: " + reason + "\n") : Refuse(id, {kInvalidParams, reason});
    }
  }

  static void Refuse(const json::value& id, const Refusal& refusal) {
    lsp::Send({{"id", id}, {"error", {{"code", int{refusal.code}}, {"message", refusal.message}}}});
  }

  static std::string UriIn(const json::value& parameters) {
    return std::string(parameters.at("textDocument").at("uri").as_string());
  }

  json::value Answer(std::string_view method, const json::value& parameters) {
    if (has_shut_down_) throw Refusal{kInvalidRequest, "the server has shut down"};
    if (method == "initialize") return Initialize(parameters);
    if (method == "shutdown") {
      Diagnose();
      has_shut_down_ = true;
      return nullptr;
    }
    if (method == "workspace/symbol")
      return lsp::WorkspaceSymbols(workspace_, parameters.at("query").as_string());
    if (method == "textDocument/codeAction") {
      Diagnose();
      return lsp::FixesIn(findings_[DocumentIn(parameters).uri], parameters.at("range"));
    }
    for (const auto& [name, answer] : kFeatures) {
      if (name != method) continue;
      lsp::Snapshot snapshot(workspace_);
      return answer({snapshot, DocumentIn(parameters), parameters});
    }
    throw Refusal{kMethodNotFound, fmt::format("there is no method {}", method)};
  }

  [[nodiscard]] const Document& DocumentIn(const json::value& parameters) const {
    const auto document = documents_.find(UriIn(parameters));
    if (document == documents_.end()) throw Refusal{kInvalidParams, "the document is not open"};
    return document->second;
  }

  json::value Initialize(const json::value& parameters) {
    if (const json::value root = Optional(parameters, "rootUri"); root.is_string())
      workspace_.folders.insert(lsp::PathOf(root.get_string()));
    for (const std::string& folder : FoldersIn(Optional(parameters, "workspaceFolders")))
      workspace_.folders.insert(folder);
    return json::parse(kIntroduction);
  }

  static std::vector<std::string> FoldersIn(const json::value& list) {
    std::vector<std::string> folders;
    for (const json::value& folder : list.is_array() ? list.get_array() : json::array())
      folders.push_back(lsp::PathOf(folder.at("uri").as_string()));
    return folders;
  }

  void Notice(std::string_view method, const json::value& parameters) {
    if (method == "exit") {
      has_exited_ = true;
    } else if (method == "textDocument/didOpen") {
      Update(UriIn(parameters), TextIn(parameters.at("textDocument")));
    } else if (method == "textDocument/didChange") {
      Change(UriIn(parameters), parameters);
    } else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
      is_stale_ = true;
    } else if (method == "textDocument/didClose") {
      documents_.erase(UriIn(parameters));
      is_stale_ = true;
      Publish(UriIn(parameters), json::array());
    } else if (method == "workspace/didChangeWorkspaceFolders") {
      const json::value& event = parameters.at("event");
      for (const std::string& gone : FoldersIn(event.at("removed"))) workspace_.folders.erase(gone);
      for (const std::string& added : FoldersIn(event.at("added")))
        workspace_.folders.insert(added);
    }
  }

  static std::string TextIn(const json::value& content) {
    return std::string(content.at("text").as_string());
  }

  // If a change is malformed the document stays closed, so that no answer rests on its old text.
  void Change(const std::string& uri, const json::value& parameters) {
    const auto old = documents_.extract(uri);
    std::optional<std::string> text;
    if (old) text = old.mapped().source.text();
    for (const json::value& change : parameters.at("contentChanges").as_array()) {
      const json::value* range = change.as_object().if_contains("range");
      if (range == nullptr || range->is_null()) {
        text = TextIn(change);
      } else if (text) {
        const Source before("", *text);
        const uint32_t start = lsp::OffsetOf(before, range->at("start"));
        const uint32_t end = std::max(start, lsp::OffsetOf(before, range->at("end")));
        text->replace(start, end - start, TextIn(change));
      }
    }
    if (text) Update(uri, *std::move(text));
  }

  void Update(const std::string& uri, std::string text) {
    Source source(lsp::PathOf(uri), std::move(text));
    documents_.insert_or_assign(uri, Document{uri, std::move(source)});
    findings_.erase(uri);
    is_stale_ = true;
  }

  // Publishes for the documents that have changed, and for those whose diagnostics have.
  void Diagnose() {
    if (!std::exchange(is_stale_, false)) return;
    const auto old = std::exchange(findings_, lsp::Diagnose(workspace_));
    for (const auto& [uri, found] : findings_) {
      if (!old.contains(uri) || old.at(uri).diagnostics != found.diagnostics)
        Publish(uri, found.diagnostics);
    }
  }

  static void Publish(const std::string& uri, json::value diagnostics) {
    lsp::Send({{"method", "textDocument/publishDiagnostics"},
               {"params", {{"uri", uri}, {"diagnostics", std::move(diagnostics)}}}});
  }

  lsp::Workspace workspace_;
  std::map<std::string, Document>& documents_ = workspace_.documents;
  std::map<std::string, lsp::Findings> findings_;  // As last published, by URI.
  bool is_stale_ = false;
  bool has_shut_down_ = false;
  bool has_exited_ = false;
};

}  // namespace

int ServeLanguage() { return Server().Run(); }

}  // namespace fw::cmd
