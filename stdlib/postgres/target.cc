#include "stdlib/postgres/target.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/io/address.h"
#include "runtime/object/number_text.h"
#include "stdlib/postgres/socket.h"
#include "stdlib/postgres/sql_text.h"

namespace fw::stdlib::postgres {
namespace {

constexpr int64_t kDefaultTimeoutSeconds = 10;

// libpq's own explanation would quote the URL.
Error Malformed() {
  return Misuse(
      "the URL is not like postgres://user:password@host:5432/database; "
      "write '@', '/' and '%' within a part as %40, %2F and %25");
}

// libpq would take the rest of such a password for a host or a database, which messages name.
bool HasStrayAtSign(std::string_view url) {
  if (!url.starts_with("postgres://") && !url.starts_with("postgresql://")) return false;
  url.remove_prefix(url.find("//") + 2);
  const size_t end_of_user = url.find_first_of("@/");
  if (end_of_user == std::string_view::npos) return false;
  url.remove_prefix(end_of_user + 1);
  return url.substr(0, url.find('?')).find('@') != std::string_view::npos;
}

void CopyOptions(const PQconninfoOption* option, std::map<std::string, std::string>& to) {
  for (; option != nullptr && option->keyword != nullptr; ++option) {
    if (option->val != nullptr && *option->val != '\0') to[option->keyword] = option->val;
  }
}

std::vector<std::string> SplitAtCommas(std::string_view list) {
  std::vector<std::string> items(1);
  for (const char c : list) c == ',' ? items.push_back("") : items.back().push_back(c);
  return items;
}

bool IsUnixSocket(const std::string& host) {
  return host.empty() || host.starts_with('/') || host.starts_with('@');
}

Error FinishConnecting(PGconn* connection, int64_t deadline) {
  PostgresPollingStatusType step =
      pq.status(connection) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
  for (; step != PGRES_POLLING_OK; step = pq.connectPoll(connection)) {
    if (step == PGRES_POLLING_FAILED) return Failure(OnOneLine(pq.errorMessage(connection)));
    const To direction = step == PGRES_POLLING_READING ? To::kRead : To::kWrite;
    Socket socket;  // libpq may change it at any step.
    io::Status status = socket.Watch(connection);
    while (status.ok() && !socket.IsReady(direction)) status = socket.Await(direction, deadline);
    if (status == io::kCancelled) return Cancellation();
    if (!status.ok()) return Failure(fmt::format("cannot connect: {}", status.reason()));
  }
  return {};
}

}  // namespace

Error Target::Parse(const std::string& url) {
  if (Error missing = LoadLibpq()) return missing;
  if (io::HoldsZeroByte(url) || HasStrayAtSign(url)) return Malformed();
  const Owned<PQconninfoOption> given(pq.conninfoParse(url.c_str(), nullptr));
  if (given == nullptr) return Malformed();
  options_ = {{"fallback_application_name", "flowwing"}, {"keepalives_idle", "60"}};
  CopyOptions(given.get(), options_);
  options_["client_encoding"] = "UTF8";
  if (options_.contains("service"))
    return Misuse("libpq would block to find a service's host; name the service in PGSERVICE");

  std::map<std::string, std::string> settings;
  CopyOptions(Owned<PQconninfoOption>(pq.conndefaults()).get(), settings);
  CopyOptions(given.get(), settings);
  settings.try_emplace("connect_timeout", std::to_string(kDefaultTimeoutSeconds));
  const std::optional<int64_t> seconds = ParseInteger(settings["connect_timeout"]);
  if (!seconds || *seconds > INT32_MAX) return Misuse("connect_timeout is not a number of seconds");
  timeout_ = *seconds > 0 ? sched::FromMilliseconds(*seconds * 1000) : sched::kNever;
  return ParseHosts(settings);
}

Error Target::ParseHosts(std::map<std::string, std::string>& settings) {
  std::vector<std::string> names = SplitAtCommas(settings["host"]);
  std::vector<std::string> addresses = SplitAtCommas(settings["hostaddr"]);
  std::vector<std::string> ports = SplitAtCommas(settings["port"]);
  if (settings["host"].empty()) names.resize(addresses.size());
  if (settings["hostaddr"].empty()) addresses.resize(names.size());
  if (ports.size() == 1) ports.resize(names.size(), std::string(ports[0]));
  if (addresses.size() != names.size() || ports.size() != names.size())
    return Misuse("the lists of hosts, addresses and ports differ in length");
  std::string places;
  for (size_t i = 0; i < names.size(); ++i) {
    const std::optional<int64_t> port = ParseInteger(ports[i].empty() ? "5432" : ports[i]);
    if (!port || *port < 1 || *port > UINT16_MAX) return Malformed();
    hosts_.push_back({names[i], addresses[i], std::to_string(*port)});
    const std::string& place = names[i].empty() ? addresses[i] : names[i];
    places += (i > 0 ? "," : "") + io::JoinHostAndPort(place, *port);
  }
  for (const char* keyword : {"host", "hostaddr", "port"}) options_.erase(keyword);
  name_ = places + "/" + settings["dbname"];
  return {};
}

Error Target::Connect(Owned<PGconn>& connection) const {
  std::string reasons;
  for (const Host& host : hosts_) {
    Error error = ConnectToHost(host, connection);
    if (!error || IsCancellation(error)) return error;
    reasons += (reasons.empty() ? "" : "; ") + error->reason;
  }
  return Failure(reasons);
}

Error Target::ConnectToHost(const Host& host, Owned<PGconn>& connection) const {
  if (!host.address.empty() || IsUnixSocket(host.name)) return ConnectToAddress(host, connection);
  auto found = io::Resolve(host.name, 0, sched::DeadlineAfter(timeout_));
  if (found.status() == io::kCancelled) return Cancellation();
  if (!found.ok())
    return Failure(fmt::format("cannot find {}: {}", host.name, found.status().reason()));
  Error first;
  for (const io::Address& address : found.value()) {
    Error error = ConnectToAddress({host.name, address.host(), host.port}, connection);
    if (!error || IsCancellation(error)) return error;
    if (!first) first = std::move(error);
  }
  return first;
}

Error Target::ConnectToAddress(const Host& host, Owned<PGconn>& connection) const {
  std::vector<const char*> keywords = {"host", "hostaddr", "port"};
  std::vector<const char*> values = {host.name.c_str(), host.address.c_str(), host.port.c_str()};
  for (const auto& [keyword, value] : options_) {
    keywords.push_back(keyword.c_str());
    values.push_back(value.c_str());
  }
  keywords.push_back(nullptr);
  values.push_back(nullptr);
  Owned<PGconn> started(pq.connectStartParams(keywords.data(), values.data(), 0));
  if (started == nullptr) throw std::bad_alloc();
  pq.setNoticeProcessor(started.get(), [](void*, const char*) {}, nullptr);
  Error error = FinishConnecting(started.get(), sched::DeadlineAfter(timeout_));
  if (!error) connection = std::move(started);
  return error;
}

}  // namespace fw::stdlib::postgres
