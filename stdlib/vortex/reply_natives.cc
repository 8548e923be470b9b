// Cookies and redirects, and what middleware needs to know about a reply.

#include <ctime>

#include "runtime/base/percent.h"
#include "stdlib/net/stream.h"
#include "stdlib/vortex/compression.h"
#include "stdlib/vortex/cookies.h"
#include "stdlib/vortex/headers.h"
#include "stdlib/vortex/natives.h"
#include "stdlib/vortex/script_types.h"
#include "stdlib/vortex/url.h"

namespace fw::stdlib::http {
namespace {

using Stage = Response::Stage;

std::string RequestCookie(Request& request, std::string_view name) {
  return FindCookie(request.headers->view(), name);
}

// A client that lies about its scheme only keeps its own cookie from coming back.
bool CameByHttps(const Connection& connection) {
  const Message* request = connection.request();
  return connection.is_tls() ||
         (request != nullptr &&
          HasToken(FindHeader(request->headers, "X-Forwarded-Proto"), "https"));
}

void SetCookie(Response& self, std::string_view name, std::string_view value, int64_t max_age,
               std::string_view path, std::string_view domain, std::string_view same_site,
               bool is_secure, bool scripts_may_read) {
  if (self.stage != Stage::kFresh) return;
  Connection& connection = self.connection();
  io::Expected<std::string> header =
      FormatCookie({.name = name,
                    .value = value,
                    .max_age = max_age,
                    .path = path,
                    .domain = domain,
                    .same_site = same_site,
                    .is_secure = is_secure || CameByHttps(connection),
                    .scripts_may_read = scripts_may_read});
  header.ok() ? connection.AddHeader("Set-Cookie", header.value())
              : connection.Invalidate(header.status());
}

Result<ErrResult*> Redirect(Context& cx, Response& self, std::string_view location,
                            int32_t status) {
  if (!self.Begin(Stage::kSent)) return ErrResult::Failed(cx, kAlreadySent);
  Connection& connection = self.connection();
  connection.SetStatus(status);
  if (!IsRedirect(status))
    connection.Invalidate(io::Status(EINVAL, "a redirect's status is 301, 302, 303, 307 or 308"));
  connection.AddHeader("Location", percent::Encode(location, kInUrl));
  return ResultOf(cx, connection.Send(""), "Cannot send", "the response");
}

int32_t SentStatus(Response& self) {
  return self.is_over ? self.sent_status : self.connection().sent_status();
}

int64_t SentBytes(Response& self) {
  return self.is_over ? self.sent_bytes : self.connection().sent_bytes();
}

void AllowCompression(Response& self, Request& request) {
  if (self.stage != Stage::kFresh) return;
  self.connection().AllowCompression(
      AcceptsGzip(FindHeader(request.headers->view(), "Accept-Encoding")));
}

// The start of a line in the Common Log Format. Nothing that a client sends can end its quotes.
std::string DescribeForLog(Request& request) {
  const Connection* connection = request.connection != nullptr ? &**request.connection : nullptr;
  const bool is_old = connection != nullptr && connection->request() != nullptr &&
                      connection->request()->is_http_1_0;
  const std::string host =
      connection != nullptr
          ? io::Address::PeerOf((*request.connection)->stream().descriptor()).host()
          : "";
  const std::time_t now = std::time(nullptr);
  std::tm fields{};
  char date[64];
  std::strftime(date, sizeof date, "%d/%b/%Y:%H:%M:%S +0000", gmtime_r(&now, &fields));
  return fmt::format(R"({} - - [{}] "{} {}{}{} HTTP/1.{}")", host.empty() ? "-" : host, date,
                     percent::Encode(request.method->view(), kInUrl),
                     percent::Encode(request.path->view(), kInUrl),
                     request.query->empty() ? "" : "?",
                     percent::Encode(request.query->view(), kInUrl), is_old ? 0 : 1);
}

bool HasAction(Response& self) { return self.after_reply->closure != nullptr; }

}  // namespace

void DefineReplies(Module& module) {
  module.Def<sched::Now>("_nanos");
  module.Method<RequestCookie>("cookie", {"name"});
  module.Method<DescribeForLog>("_describeForLog");
  module.Method<SetCookie>("_setCookie", {"name", "value", "maxAge", "path", "domain", "sameSite",
                                          "secure", "scriptsMayRead"});
  module.Method<Redirect>("redirect", {"location", "code = 303"});
  module.Method<SentStatus>("sentStatus");
  module.Method<SentBytes>("sentBytes");
  module.Method<AllowCompression>("_allowCompression", {"request"});
  module.Method<HasAction>("_hasAction");
}

}  // namespace fw::stdlib::http
