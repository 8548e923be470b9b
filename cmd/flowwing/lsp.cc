// `flowwing lsp`

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <map>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/lsp/features.h"
#include "cmd/flowwing/messages.h"
#include "cmd/flowwing/session.h"

namespace fw::cmd {
namespace {

namespace json = boost::json;
using lsp::Document;

// JSON-RPC's codes.
enum ErrorCode : int16_t {
  kParseError = -32700,
  kInvalidRequest = -32600,
  kMethodNotFound = -32601,
  kInvalidParams = -32602,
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
    "documentFormattingProvider": true
  }
})";

constexpr std::pair<std::string_view, json::value (*)(const Document&, const json::value&)>
    kFeatures[] = {{"textDocument/hover", lsp::Hover},
                   {"textDocument/definition", lsp::Definition},
                   {"textDocument/completion", lsp::Completion},
                   {"textDocument/formatting", lsp::Formatting}};

class Server {
 public:
  int Run() {
    while (!has_exited_) {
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
    if (method == "initialize") return json::parse(kIntroduction);
    if (method == "shutdown") {
      has_shut_down_ = true;
      return nullptr;
    }
    for (const auto& [name, answer] : kFeatures) {
      if (name != method) continue;
      const auto document = documents_.find(UriIn(parameters));
      if (document == documents_.end()) throw Refusal{kInvalidParams, "the document is not open"};
      return answer(document->second, parameters);
    }
    throw Refusal{kMethodNotFound, fmt::format("there is no method {}", method)};
  }

  void Notice(std::string_view method, const json::value& parameters) {
    if (method == "exit") {
      has_exited_ = true;
    } else if (method == "textDocument/didOpen") {
      Update(UriIn(parameters), TextIn(parameters.at("textDocument")));
    } else if (method == "textDocument/didChange") {
      Change(UriIn(parameters), parameters);
    } else if (method == "textDocument/didSave") {
      // Files are brought from the disk, so any of them may see a change now.
      for (const auto& [uri, document] : documents_) Publish(uri, lsp::Diagnose(document));
    } else if (method == "textDocument/didClose") {
      documents_.erase(UriIn(parameters));
      Publish(UriIn(parameters), json::array());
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
    const auto stored = documents_.insert_or_assign(uri, Document{uri, std::move(source)}).first;
    Publish(uri, lsp::Diagnose(stored->second));
  }

  static void Publish(const std::string& uri, json::value diagnostics) {
    lsp::Send({{"method", "textDocument/publishDiagnostics"},
               {"params", {{"uri", uri}, {"diagnostics", std::move(diagnostics)}}}});
  }

  std::map<std::string, Document> documents_;
  bool has_shut_down_ = false;
  bool has_exited_ = false;
};

}  // namespace

int ServeLanguage() { return Server().Run(); }

}  // namespace fw::cmd
