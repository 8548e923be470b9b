// Random tokens, comparing secrets, and password hashes, by libsodium.
//
// Invariant: a password hash names its algorithm, version and cost, so those that are stored still
// check after the cost here has risen.

#include <sodium.h>

#include <cerrno>
#include <cstdio>
#include <new>
#include <stdexcept>

#include "runtime/io/pool.h"
#include "stdlib/crypto/crypto.h"

namespace fw::stdlib {
namespace {

// OWASP's recommendation for Argon2id.
constexpr unsigned kPasses = 2;
constexpr size_t kMemoryBytes = size_t{19} << 20;

// So that a damaged hash cannot hold a thread for hours, or take all of the memory.
constexpr unsigned long kMostPasses = 16;
constexpr unsigned long kMostKibibytes = 1 << 20;

void PrepareSodium() {
  static const bool is_ready = sodium_init() >= 0;
  if (!is_ready) throw std::invalid_argument("libsodium cannot be set up.");
}

Result<Str> RandomBytes(int32_t count) {
  if (count < 0) return Fail("Cannot make {} random bytes.", count);
  PrepareSodium();
  return Str::Build(count, [&](char* out) { randombytes_buf(out, count); });
}

Str Token() {
  constexpr int kVariant = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
  PrepareSodium();
  unsigned char bytes[32];
  randombytes_buf(bytes, sizeof bytes);
  char text[sodium_base64_ENCODED_LEN(sizeof bytes, kVariant)];
  return Str::From(sodium_bin2base64(text, sizeof text, bytes, sizeof bytes, kVariant));
}

bool Equal(std::string_view a, std::string_view b) {
  PrepareSodium();
  return a.size() == b.size() && sodium_memcmp(a.data(), b.data(), a.size()) == 0;
}

Result<std::string> HashPassword(Context& /*cx*/, std::string password) {
  PrepareSodium();
  auto hashed = io::RunBlocking([password = std::move(password)]() -> io::Expected<std::string> {
    char hash[crypto_pwhash_STRBYTES];
    if (crypto_pwhash_str_alg(hash, password.data(), password.size(), kPasses, kMemoryBytes,
                              crypto_pwhash_ALG_ARGON2ID13) != 0) {
      throw std::bad_alloc();
    }
    return std::string(hash);
  });
  if (!hashed.ok()) return Cancelled();
  return std::move(hashed.value());
}

bool IsAffordable(const std::string& hash) {
  unsigned long kibibytes = 0;
  unsigned long passes = 0;
  return !io::HoldsZeroByte(hash) &&
         std::sscanf(hash.c_str(), "$argon2id$v=19$m=%9lu,t=%9lu,", &kibibytes, &passes) == 2 &&
         kibibytes <= kMostKibibytes && passes <= kMostPasses;
}

Result<bool> CheckPassword(Context& /*cx*/, std::string password, std::string hash) {
  if (!IsAffordable(hash)) return false;
  PrepareSodium();
  auto matches = io::RunBlocking(
      [password = std::move(password), hash = std::move(hash)]() -> io::Expected<bool> {
        errno = 0;
        if (crypto_pwhash_str_verify(hash.c_str(), password.data(), password.size()) == 0)
          return true;
        if (errno == ENOMEM) throw std::bad_alloc();  // That is no wrong password.
        return false;
      });
  if (!matches.ok()) return Cancelled();
  return matches.value();
}

}  // namespace

void DefineSecrets(Module& m) {
  m.Def<RandomBytes>("randomBytes", {"count"});
  m.Def<Token>("token");
  m.Def<Equal>("equal", {"a", "b"});
  m.Def<HashPassword>("hashPassword", {"password"});
  m.Def<CheckPassword>("checkPassword", {"password", "hash"});
}

}  // namespace fw::stdlib
