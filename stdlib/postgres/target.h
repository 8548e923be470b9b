// Where a URL says that the server is, and how to reach it without blocking.
//
// Invariant: libpq is given an address with each host's name, so it looks none up.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "stdlib/postgres/libpq.h"

namespace fw::stdlib::postgres {

class Target {
 public:
  // `url` is either of libpq's forms.
  Error Parse(const std::string& url);

  // Tries each address of each host in turn.
  Error Connect(Owned<PGconn>& connection) const;

  // For messages, as in "localhost:5432/shop".
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  struct Host {
    std::string name;
    std::string address;
    std::string port;
  };

  Error ParseHosts(std::map<std::string, std::string>& settings);
  Error ConnectToHost(const Host& host, Owned<PGconn>& connection) const;
  Error ConnectToAddress(const Host& host, Owned<PGconn>& connection) const;

  std::string name_ = "its URL";
  std::vector<Host> hosts_;
  std::map<std::string, std::string> options_;  // All but those that `hosts_` holds.
  int64_t timeout_ = 0;                         // For each address, in nanoseconds.
};

}  // namespace fw::stdlib::postgres
