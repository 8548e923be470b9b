#include "runtime/io/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <cstdlib>
#include <map>
#include <new>
#include <string>

#include "runtime/io/sudden_end.h"
#include "runtime/io/tls_trust.h"

namespace fw::io {
namespace {

using Context = std::shared_ptr<SSL_CTX>;

constexpr size_t kRecordSize = 16 << 10;

// Empties OpenSSL's error queue, whose oldest entry is the cause.
Status TakeError() {
  const unsigned long error = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(error)) return Status(ERR_GET_REASON(error));
  const char* reason = ERR_reason_error_string(error);
  return Status(EPROTO, reason != nullptr ? reason : "the TLS connection failed");
}

Context NewContext(const SSL_METHOD* method) {
  PrepareOpenSsl();
  OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, nullptr);
  Context context(SSL_CTX_new(method), SSL_CTX_free);
  if (context == nullptr) throw std::bad_alloc();
  // OpenSSL's configuration may already ask for more.
  if (SSL_CTX_get_min_proto_version(context.get()) < TLS1_2_VERSION)
    SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(context.get(), SSL_MODE_RELEASE_BUFFERS);
  return context;
}

Expected<Context> ClientContext(const std::string& authority) {
  struct Entry {
    std::string version;
    Context context;
  };
  [[clang::no_destroy]] static std::map<std::string, Entry> cache;
  std::string version = VersionOfAuthorities(authority);
  const auto known = cache.find(authority);
  if (known != cache.end() && known->second.version == version) return known->second.context;
  Context context = NewContext(TLS_client_method());
  if (!Trust(context.get(), authority)) {
    if (const Status cause = TakeError(); cause.code() == EMFILE) return cause;
    return Status(EINVAL, "the authority file has no certificate that can be read");
  }
  cache[authority] = {std::move(version), context};
  return context;
}

class Session final : public Filter {
 public:
  explicit Session(const Context& context) : ssl_(SSL_new(context.get()), SSL_free) {
    if (ssl_ == nullptr) throw std::bad_alloc();
    SSL_set_bio(ssl(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  }

  SSL* ssl() const { return ssl_.get(); }

  bool is_established() const override { return is_established_; }

  Status Decode(std::string_view received, Buffer& plain, Buffer& wire) override {
    static char record[kRecordSize];
    BIO_write(SSL_get_rbio(ssl()), received.data(), received.size());
    int count = 0;
    while ((count = SSL_read(ssl(), record, sizeof record)) > 0)
      plain.Append({record, static_cast<size_t>(count)});
    is_established_ |= SSL_is_init_finished(ssl());
    const Status status = Explain(count);
    TakeOutput(wire);
    return status;
  }

  Status Encode(std::string_view plain, Buffer& wire) override {
    while (!plain.empty()) {
      const int count = SSL_write(ssl(), plain.data(), std::min(plain.size(), kRecordSize));
      if (count <= 0) return TakeError();
      plain.remove_prefix(count);
      TakeOutput(wire);
    }
    return kOk;
  }

  void End(Buffer& wire) override {
    if (is_established_) SSL_shutdown(ssl());
    ERR_clear_error();
    TakeOutput(wire);
  }

 private:
  Status Explain(int result) const {
    const int kind = SSL_get_error(ssl(), result);
    if (kind == SSL_ERROR_WANT_READ) return kOk;
    if (kind == SSL_ERROR_ZERO_RETURN) return kEndOfInput;
    const Status status = TakeError();
    const long verdict = SSL_get_verify_result(ssl());
    return verdict == X509_V_OK ? status : Status(EPROTO, ExplainVerdict(verdict));
  }

  void TakeOutput(Buffer& wire) const {
    BIO* output = SSL_get_wbio(ssl());
    const size_t size = BIO_ctrl_pending(output);
    if (size > 0) wire.Commit(BIO_read(output, wire.Reserve(size), size));
  }

  std::unique_ptr<SSL, void (*)(SSL*)> ssl_;
  bool is_established_ = false;  // OpenSSL's own flag drops again while it reads a later ticket.
};

// An address is matched against the certificate's addresses, and is never sent as a server name.
bool ExpectPeer(SSL* ssl, const std::string& host) {
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host.c_str()) == 1) return true;
  SSL_set_hostflags(ssl,
                    X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS | X509_CHECK_FLAG_NEVER_CHECK_SUBJECT);
  return SSL_set1_host(ssl, host.c_str()) == 1 && SSL_set_tlsext_host_name(ssl, host.c_str()) == 1;
}

}  // namespace

void PrepareOpenSsl() {
  // It has no effect once OpenSSL has allocated.
  CRYPTO_set_mem_functions(
      [](size_t size, const char*, int) { return AllocateOrEnd(size); },
      [](void* old, size_t size, const char*, int) { return ReallocateOrEnd(old, size); },
      [](void* old, const char*, int) { std::free(old); });
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
}

Status SecureAsClient(Stream& stream, std::string_view host, std::string_view authority) {
  if (HoldsZeroByte(host) || HoldsZeroByte(authority)) return kHoldsZeroByte;
  auto context = ClientContext(std::string(authority));
  if (!context.ok()) return context.status();
  auto session = std::make_unique<Session>(context.value());
  if (!ExpectPeer(session->ssl(), std::string(host))) return TakeError();
  SSL_set_connect_state(session->ssl());
  stream.SetFilter(std::move(session));
  const Status status = stream.AwaitEstablished();
  return status == kEndOfInput ? Status(EPROTO, "the peer hung up during the TLS handshake")
                               : status;
}

Expected<TlsIdentity> TlsIdentity::Load(std::string_view certificate_file,
                                        std::string_view key_file) {
  if (HoldsZeroByte(certificate_file) || HoldsZeroByte(key_file)) return kHoldsZeroByte;
  TlsIdentity identity;
  identity.context_ = NewContext(TLS_server_method());
  SSL_CTX* context = identity.context_.get();
  // An encrypted key then fails, instead of prompting on the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
  if (SSL_CTX_use_certificate_chain_file(context, std::string(certificate_file).c_str()) != 1 ||
      SSL_CTX_use_PrivateKey_file(context, std::string(key_file).c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return TakeError();
  }
  return identity;
}

void TlsIdentity::Secure(Stream& stream) const {
  auto session = std::make_unique<Session>(context_);
  SSL_set_accept_state(session->ssl());
  stream.SetFilter(std::move(session));
}

}  // namespace fw::io
