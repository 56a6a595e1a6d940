#include "services/access/token_key.h"

#include <openssl/rand.h>

#include <algorithm>

#include "absl/log/check.h"
#include "absl/strings/escaping.h"
#include "common/openssl.h"

namespace tactus {
namespace {

constexpr size_t kIdBytes = 6;
constexpr int kMinRsaBits = 2048;
constexpr int kMaxRsaBits = 4096;

std::string RandomBytes(size_t count) {
  std::string bytes(count, '\0');
  CHECK_EQ(RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(count)), 1);
  return bytes;
}

std::string RandomId() { return absl::BytesToHexString(RandomBytes(kIdBytes)); }

std::optional<Algorithm> AlgorithmOf(const EVP_PKEY* key) {
  if (EVP_PKEY_is_a(key, "ED25519") == 1) return Algorithm::kEdDSA;
  const int bits = EVP_PKEY_get_bits(key);
  if (EVP_PKEY_is_a(key, "RSA") == 1 && bits >= kMinRsaBits && bits <= kMaxRsaBits) return Algorithm::kRS256;
  std::array<char, 64> curve{};
  if (EVP_PKEY_is_a(key, "EC") == 1 &&
      EVP_PKEY_get_group_name(key, curve.data(), curve.size(), nullptr) == 1 &&
      std::string_view(curve.data()) == SN_X9_62_prime256v1)
    return Algorithm::kES256;
  return std::nullopt;
}

EVP_PKEY* GeneratePair(Algorithm algorithm) {
  if (algorithm == Algorithm::kES256) return EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256");
  if (algorithm == Algorithm::kEdDSA) return EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519");
  return EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", size_t{kMinRsaBits});
}

}  // namespace

std::optional<Algorithm> AlgorithmNamed(std::string_view name) {
  if (name == "Ed25519") return Algorithm::kEdDSA;
  const auto found = std::ranges::find(kAlgorithmNames, name);
  if (found == kAlgorithmNames.end()) return std::nullopt;
  return static_cast<Algorithm>(found - kAlgorithmNames.begin());
}

TokenKey GenerateKey(Algorithm algorithm) {
  if (algorithm == Algorithm::kHS256) {
    const std::string secret = RandomBytes(TokenKey::kMinSecretBytes);
    return {RandomId(), algorithm, secret, secret};
  }
  const openssl::Key key(GeneratePair(algorithm));
  CHECK(key != nullptr);
  return {RandomId(), algorithm, openssl::PublicPem(key), openssl::PrivatePem(key)};
}

absl::StatusOr<TokenKey> KeyFromPem(std::string_view pem) {
  const openssl::ErrorScope errors;
  openssl::Key key = openssl::ReadPrivateKey(pem);
  const bool is_private = key != nullptr;
  if (!is_private) key = openssl::ReadPublicKey(pem);
  if (key == nullptr) return absl::InvalidArgumentError("it has no PEM key, or an encrypted one");
  const std::optional<Algorithm> algorithm = AlgorithmOf(key.get());
  if (!algorithm)
    return absl::InvalidArgumentError("a key must be P-256, Ed25519, or RSA of 2048 to 4096 bits");
  const openssl::Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(EVP_PKEY_CTX_new(key.get(), nullptr));
  if (EVP_PKEY_public_check(context.get()) != 1 ||
      (is_private && EVP_PKEY_pairwise_check(context.get()) != 1))
    return absl::InvalidArgumentError("its numbers do not make a key");
  return TokenKey{RandomId(), *algorithm, openssl::PublicPem(key),
                  is_private ? openssl::PrivatePem(key) : ""};
}

}  // namespace tactus
