// The natives that only work on text.

#include <string>

#include "stdlib/vortex/headers.h"
#include "stdlib/vortex/natives.h"
#include "stdlib/vortex/url.h"

namespace fw::stdlib {
namespace {

// Safe between tags, and in an attribute with either kind of quote.
std::string EscapeHtml(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    switch (byte) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped += byte;
    }
  }
  return escaped;
}

bool MatchesRoute(std::string_view pattern, std::string_view path) {
  return http::MatchRoute(pattern, path).has_value();
}

std::string RouteParameter(std::string_view pattern, std::string_view path, std::string_view name) {
  return http::MatchRoute(pattern, path, name).value_or("");
}

}  // namespace

void DefineVortex(Module& module) {
  module.Def<EscapeHtml>("escapeHtml", {"text"});
  module.Def<http::EncodeComponent>("encodeUrl", {"text"});
  module.Def<http::DecodeQuery>("decodeUrl", {"text"});
  module.Def<http::ResolveUrl>("resolveUrl", {"base", "reference"});
  module.Def<http::FindHeader>("_findHeader", {"headers", "name"});
  module.Def<http::FindQueryParameter>("_findParameter", {"query", "name"});
  module.Def<MatchesRoute>("_matchesRoute", {"pattern", "path"});
  module.Def<RouteParameter>("_routeParameter", {"pattern", "path", "name"});
  http::DefineServer(module);
  http::DefineReplies(module);
  http::DefineForms(module);
  http::DefineClient(module);
  http::DefineStreaming(module);
}

}  // namespace fw::stdlib
