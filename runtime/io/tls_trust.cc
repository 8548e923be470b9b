#include "runtime/io/tls_trust.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <sys/stat.h>

#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <set>
#include <utility>

namespace fw::io {
namespace {

constexpr const char* kBundles[] = {
    "/etc/ssl/certs/ca-certificates.crt",                 // Debian, Arch, Gentoo and NixOS.
    "/etc/pki/tls/certs/ca-bundle.crt",                   // Fedora and RHEL.
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Later releases of those.
    "/etc/ssl/ca-bundle.pem",                             // openSUSE.
    "/etc/ssl/cert.pem",                                  // Alpine.
};

const char* VariableOr(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

// Timestamps are coarse, so a file that changed a moment ago could change again and look the same.
// Until it has settled, every version of it is a new one.
std::string VersionOfFile(const char* path) {
  constexpr int64_t kSettlingTime = 20'000'000;
  struct stat info;
  if (stat(path, &info) != 0 || S_ISFIFO(info.st_mode)) return ";";
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  const auto nanoseconds = [](timespec time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; };
  const int64_t changed = nanoseconds(info.st_ctim);
  const bool is_settled = std::abs(nanoseconds(now) - changed) > kSettlingTime;
  return std::to_string(info.st_ino) + ":" +
         std::to_string(is_settled ? changed : nanoseconds(now)) + ";";
}

bool KnowsAnIssuer(X509_STORE_CTX* check) {
  const STACK_OF(X509)* chain = X509_STORE_CTX_get0_untrusted(check);
  for (int i = 0; i < sk_X509_num(chain); ++i) {
    X509* issuer = nullptr;
    if (X509_STORE_CTX_get1_issuer(&issuer, check, sk_X509_value(chain, i)) != 1) continue;
    X509_free(issuer);
    return true;
  }
  return false;
}

void LoadBundles(X509_STORE* store) {
  std::set<std::pair<dev_t, ino_t>> loaded;  // Distributions link these names to one another.
  for (const char* path : kBundles) {
    struct stat info;
    if (stat(path, &info) == 0 && loaded.emplace(info.st_dev, info.st_ino).second)
      X509_STORE_load_file(store, path);
  }
  ERR_clear_error();
}

int Verify(X509_STORE_CTX* check, void* /*unused*/) {
  if (X509_verify_cert(check) > 0) return 1;
  if (X509_STORE_CTX_get_error(check) == X509_V_ERR_HOSTNAME_MISMATCH &&
      X509_get_ext_by_NID(X509_STORE_CTX_get0_cert(check), NID_subject_alt_name, -1) < 0) {
    X509_STORE_CTX_set_error(check, X509_V_ERR_EMPTY_SUBJECT_ALT_NAME);
  }
  return 0;
}

int VerifyWithBundles(X509_STORE_CTX* check, void* context) {
  if (!KnowsAnIssuer(check)) {
    LoadBundles(X509_STORE_CTX_get0_store(check));
    SSL_CTX_set_cert_verify_callback(static_cast<SSL_CTX*>(context), Verify, nullptr);
  }
  return Verify(check, nullptr);
}

}  // namespace

bool Trust(SSL_CTX* context, const std::string& authority) {
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  const bool uses_bundles = authority.empty() && std::getenv("SSL_CERT_DIR") == nullptr;
  SSL_CTX_set_cert_verify_callback(context, uses_bundles ? VerifyWithBundles : Verify, context);
  if (!authority.empty()) return SSL_CTX_load_verify_file(context, authority.c_str()) == 1;
  SSL_CTX_set_default_verify_dir(context);
  if (std::getenv("SSL_CERT_FILE") != nullptr) SSL_CTX_set_default_verify_file(context);
  return true;
}

std::string VersionOfAuthorities(const std::string& authority) {
  if (!authority.empty()) return VersionOfFile(authority.c_str());
  std::string version = VersionOfFile(VariableOr("SSL_CERT_FILE", "")) +
                        VersionOfFile(VariableOr("SSL_CERT_DIR", X509_get_default_cert_dir()));
  for (const char* path : kBundles) version += VersionOfFile(path);
  return version;
}

const char* ExplainVerdict(long verdict) {
  if (verdict != X509_V_ERR_EMPTY_SUBJECT_ALT_NAME) return X509_verify_cert_error_string(verdict);
  return "hostname mismatch: the certificate has only a common name; issue it with a "
         "subjectAltName";
}

}  // namespace fw::io
