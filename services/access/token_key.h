#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tactus {

enum class Algorithm : uint8_t { kES256, kEdDSA, kRS256, kHS256 };

inline constexpr std::array<std::string_view, 4> kAlgorithmNames = {"ES256", "EdDSA", "RS256", "HS256"};
inline std::string_view NameOf(Algorithm algorithm) {
  return kAlgorithmNames[static_cast<size_t>(algorithm)];
}
// It also knows "Ed25519", which is RFC 9864's name for EdDSA on that curve.
std::optional<Algorithm> AlgorithmNamed(std::string_view name);

// It serves one algorithm, which follows from its kind and never from a token.
struct TokenKey {
  static constexpr size_t kMinSecretBytes = 32;

  std::string id;
  Algorithm algorithm = Algorithm::kES256;
  // PEM text, or for HS256 the secret in both. `signing` is empty for a public key.
  std::string verifying;
  std::string signing;

  friend bool operator==(const TokenKey&, const TokenKey&) = default;
};

// These give it a random id.
TokenKey GenerateKey(Algorithm algorithm);
// A public or a private key: P-256, Ed25519, or RSA of 2,048 to 4,096 bits.
absl::StatusOr<TokenKey> KeyFromPem(std::string_view pem);

}  // namespace tactus
