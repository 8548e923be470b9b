// The natives that only work on text.

#include <string>

#include "stdlib/vortex/headers.h"
#include "stdlib/vortex/natives.h"
#include "stdlib/vortex/url.h"

namespace fw::stdlib {
namespace {

bool MatchesRoute(std::string_view pattern, std::string_view path) {
  return http::MatchRoute(pattern, path).has_value();
}

std::string RouteParameter(std::string_view pattern, std::string_view path, std::string_view name) {
  return http::MatchRoute(pattern, path, name).value_or("");
}

}  // namespace

void DefineVortex(Module& module) {
  module.Def<http::EncodeComponent>("encodeUrl", {"text"});
  module.Def<http::DecodeQuery>("decodeUrl", {"text"});
  module.Def<http::ResolveUrl>("resolveUrl", {"base", "reference"});
  module.Def<http::FindHeader>("_findHeader", {"headers", "name"});
  module.Def<http::IsSameOrigin>("_isSameOrigin", {"headers"});
  module.Def<http::FindQueryParameter>("_findParameter", {"query", "name"});
  module.Def<MatchesRoute>("_matchesRoute", {"pattern", "path"});
  module.Def<RouteParameter>("_routeParameter", {"pattern", "path", "name"});
  http::DefineHtml(module);
  http::DefineServer(module);
  http::DefineReplies(module);
  http::DefineForms(module);
  http::DefineClient(module);
  http::DefineStreaming(module);
}

}  // namespace fw::stdlib
