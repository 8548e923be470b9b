// Hashes and HMAC by OpenSSL, and CRC-32 by libdeflate.
//
// Looking up an algorithm costs more than hashing a short text, so each is looked up once.

#include <libdeflate.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#include <memory>
#include <stdexcept>

#include "runtime/io/tls.h"
#include "runtime/object/heap.h"
#include "stdlib/Err/result.h"
#include "stdlib/crypto/crypto.h"

namespace fw::stdlib {
namespace {

using std::string_view;

// It fails only if its configuration forbids an algorithm, as FIPS does MD5.
void Require(bool has_succeeded) {
  if (has_succeeded) return;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  throw std::invalid_argument(
      fmt::format("OpenSSL cannot make this hash: {}.", reason != nullptr ? reason : "it failed"));
}

struct Algorithm {
  const EVP_MD* Fetched() {
    if (fetched == nullptr) {
      io::PrepareOpenSsl();
      fetched = EVP_MD_fetch(nullptr, name, nullptr);
      Require(fetched != nullptr);
    }
    return fetched;
  }

  const char* name;
  EVP_MD* fetched = nullptr;
};

enum AlgorithmIndex : uint8_t { kSha256, kSha512, kSha1, kMd5 };
constinit Algorithm algorithms[] = {{"sha256"}, {"sha512"}, {"sha1"}, {"md5"}};

class Digest {
 public:
  Digest() {
    io::PrepareOpenSsl();
    context_.reset(EVP_MD_CTX_new());
  }

  void Begin(Algorithm& algorithm) {
    Require(EVP_DigestInit_ex2(context_.get(), algorithm.Fetched(), nullptr) == 1);
  }
  void CopyFrom(const Digest& other) {
    Require(EVP_MD_CTX_copy_ex(context_.get(), other.context_.get()) == 1);
  }
  void Update(string_view bytes) {
    Require(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
  }
  Str Finish() {
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    Require(EVP_DigestFinal_ex(context_.get(), digest, &size) == 1);
    return Str::From({reinterpret_cast<const char*>(digest), size});
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{nullptr, EVP_MD_CTX_free};
};

Digest& ScratchDigest() {
  [[clang::no_destroy]] static Digest scratch;
  return scratch;
}

template <AlgorithmIndex kIndex>
Str Hash(string_view bytes) {
  Digest& digest = ScratchDigest();
  digest.Begin(algorithms[kIndex]);
  digest.Update(bytes);
  return digest.Finish();
}

EVP_MAC_CTX* NewHmacSha256() {
  io::PrepareOpenSsl();
  EVP_MAC* hmac = EVP_MAC_fetch(nullptr, OSSL_MAC_NAME_HMAC, nullptr);
  Require(hmac != nullptr);
  EVP_MAC_CTX* context = EVP_MAC_CTX_new(hmac);
  EVP_MAC_free(hmac);  // The context has its own reference.
  char digest[] = "SHA256";
  const OSSL_PARAM parameters[] = {
      OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest, 0),
      OSSL_PARAM_construct_end()};
  Require(context != nullptr && EVP_MAC_CTX_set_params(context, parameters) == 1);
  return context;
}

// A null key would mean the last call's, but even an empty string's bytes have an address.
Str HmacSha256(string_view key, string_view bytes) {
  static EVP_MAC_CTX* const context = NewHmacSha256();
  unsigned char code[EVP_MAX_MD_SIZE];
  size_t size = 0;
  Require(EVP_MAC_init(context, UnsignedBytes(key), key.size(), nullptr) == 1 &&
          EVP_MAC_update(context, UnsignedBytes(bytes), bytes.size()) == 1 &&
          EVP_MAC_final(context, code, &size, sizeof code) == 1);
  return Str::From({reinterpret_cast<const char*>(code), size});
}

Result<int64_t> Crc32(string_view bytes, int64_t previous) {
  if (previous < 0 || previous > UINT32_MAX) return Fail("{} is not a CRC-32.", previous);
  return int64_t{libdeflate_crc32(previous, bytes.data(), bytes.size())};
}

using Hasher = Handle<Digest, "crypto::Hasher", "new crypto::Hasher()">;

Result<> InitHasher(Blank<Hasher> self, string_view name) {
  constexpr size_t kBytesInOpenSsl = 512;
  for (Algorithm& algorithm : algorithms) {
    if (name != algorithm.name) continue;
    heap::AddPressure(kBytesInOpenSsl);
    auto digest = std::make_unique<Digest>();
    digest->Begin(algorithm);
    self.instance.Own(std::move(digest));
    return {};
  }
  return Fail("There is no hash {}.\nUse \"sha256\", \"sha512\", \"sha1\" or \"md5\".",
              Excerpt(name));
}

void Update(Hasher& self, string_view bytes) { self->Update(bytes); }

Str DigestSoFar(Hasher& self) {
  ScratchDigest().CopyFrom(*self);
  return ScratchDigest().Finish();
}

}  // namespace

void DefineDigests(Module& m) {
  m.Def<Hash<kSha256>>("sha256", {"bytes"});
  m.Def<Hash<kSha512>>("sha512", {"bytes"});
  m.Def<Hash<kSha1>>("sha1", {"bytes"});
  m.Def<Hash<kMd5>>("md5", {"bytes"});
  m.Def<HmacSha256>("hmacSha256", {"key", "bytes"});
  m.Def<Crc32>("crc32", {"bytes", "previous = 0"});
  m.Class<Hasher>();
  m.Method<InitHasher>("init", {R"(algorithm = "sha256")"});
  m.Method<Update>("update", {"bytes"});
  m.Method<DigestSoFar>("digest");
}

}  // namespace fw::stdlib
