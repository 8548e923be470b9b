// TLS 1.2 and later, as a filter on a stream.
//
// Invariant: a client checks the certificate's chain and its name. OpenSSL is not touched until the
// first call here.

#pragma once

#include <memory>
#include <string_view>

#include "runtime/io/stream.h"

struct ssl_ctx_st;

namespace fw::io {

// Call it before any other use of OpenSSL. Calling it again does nothing.
void PrepareOpenSsl();

// Starts TLS as the client of `host`, and waits for the handshake. It trusts the certificates in
// the PEM file `authority`, or if that is empty the system's, and those in $SSL_CERT_FILE.
Status SecureAsClient(Stream& stream, std::string_view host, std::string_view authority = {});

// A server's certificate chain and private key.
class TlsIdentity {
 public:
  static Expected<TlsIdentity> Load(std::string_view certificate_file, std::string_view key_file);

  explicit operator bool() const { return context_ != nullptr; }
  // Does not wait: the handshake happens in the first read or write.
  void Secure(Stream& stream) const;

 private:
  std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace fw::io
