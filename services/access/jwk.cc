#include "services/access/jwk.h"

#include <openssl/bn.h>
#include <openssl/core_names.h>
#include <openssl/param_build.h>

#include <algorithm>
#include <array>
#include <deque>
#include <span>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "common/openssl.h"
#include "services/base/status.h"

namespace tactus {
namespace {

using Number = openssl::Owned<BIGNUM, BN_clear_free>;

// Of each member of a P-256 or an Ed25519 key.
constexpr int kCurveBytes = 32;

// A member, and OpenSSL's name for it.
struct Part {
  const char* member;
  const char* parameter;
  bool is_private = false;
};

constexpr std::array<Part, 8> kRsaParts = {{{"n", OSSL_PKEY_PARAM_RSA_N},
                                            {"e", OSSL_PKEY_PARAM_RSA_E},
                                            {"d", OSSL_PKEY_PARAM_RSA_D, true},
                                            {"p", OSSL_PKEY_PARAM_RSA_FACTOR1, true},
                                            {"q", OSSL_PKEY_PARAM_RSA_FACTOR2, true},
                                            {"dp", OSSL_PKEY_PARAM_RSA_EXPONENT1, true},
                                            {"dq", OSSL_PKEY_PARAM_RSA_EXPONENT2, true},
                                            {"qi", OSSL_PKEY_PARAM_RSA_COEFFICIENT1, true}}};
constexpr std::array<Part, 3> kEcParts = {{{"x", OSSL_PKEY_PARAM_EC_PUB_X},
                                           {"y", OSSL_PKEY_PARAM_EC_PUB_Y},
                                           {"d", OSSL_PKEY_PARAM_PRIV_KEY, true}}};
constexpr std::array<Part, 2> kEdParts = {
    {{"x", OSSL_PKEY_PARAM_PUB_KEY}, {"d", OSSL_PKEY_PARAM_PRIV_KEY, true}}};

struct Kind {
  std::string_view type;
  std::string_view curve;
  const char* openssl_name;
  std::span<const Part> parts;
};

// By Algorithm.
constexpr std::array<Kind, 4> kKinds = {{{"EC", "P-256", "EC", kEcParts},
                                         {"OKP", "Ed25519", "ED25519", kEdParts},
                                         {"RSA", "", "RSA", kRsaParts},
                                         {"oct", "", nullptr, {}}}};

const Kind& KindOf(Algorithm algorithm) { return kKinds[static_cast<size_t>(algorithm)]; }

std::string_view TextOf(const Jwk& jwk, std::string_view member) {
  const auto found = jwk.find(member);
  return found == jwk.end() ? std::string_view() : found->second;
}

absl::StatusOr<std::string> BytesOf(const Jwk& jwk, std::string_view member) {
  std::string bytes;
  if (absl::WebSafeBase64Unescape(TextOf(jwk, member), &bytes) && !bytes.empty()) return bytes;
  return absl::InvalidArgumentError(absl::StrCat("\"", member, "\" is missing, or is not base64url"));
}

// OpenSSL's builder only points at its values, so this keeps them.
class KeyBuilder {
 public:
  void AddText(const char* name, const char* text) {
    OSSL_PARAM_BLD_push_utf8_string(builder_.get(), name, text, 0);
  }
  void AddBytes(const char* name, std::string bytes) {
    const std::string& kept = bytes_.emplace_back(std::move(bytes));
    OSSL_PARAM_BLD_push_octet_string(builder_.get(), name, kept.data(), kept.size());
  }
  void AddNumber(const char* name, std::string_view bytes) {
    numbers_.emplace_back(BN_bin2bn(reinterpret_cast<const unsigned char*>(bytes.data()),
                                    static_cast<int>(bytes.size()), nullptr));
    OSSL_PARAM_BLD_push_BN(builder_.get(), name, numbers_.back().get());
  }

  // Null if the parts make no key.
  openssl::Key Build(const char* type) {
    const openssl::Owned<OSSL_PARAM, OSSL_PARAM_free> parameters(OSSL_PARAM_BLD_to_param(builder_.get()));
    const openssl::Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(
        EVP_PKEY_CTX_new_from_name(nullptr, type, nullptr));
    EVP_PKEY* key = nullptr;
    if (EVP_PKEY_fromdata_init(context.get()) == 1)
      EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_KEYPAIR, parameters.get());
    return openssl::Key(key);
  }

 private:
  openssl::Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free> builder_{OSSL_PARAM_BLD_new()};
  std::deque<std::string> bytes_;
  std::vector<Number> numbers_;
};

absl::StatusOr<TokenKey> ReadPair(const Jwk& jwk, Algorithm algorithm) {
  const openssl::ErrorScope errors;
  const bool is_private = jwk.contains("d");
  KeyBuilder builder;
  std::string point = "\x04";  // Uncompressed.
  for (const Part& part : KindOf(algorithm).parts) {
    if (part.is_private && !is_private) continue;
    ASSIGN_OR_RETURN(std::string bytes, BytesOf(jwk, part.member));
    if (algorithm == Algorithm::kEdDSA) {
      builder.AddBytes(part.parameter, std::move(bytes));
    } else if (algorithm == Algorithm::kES256 && !part.is_private) {
      point += bytes;
    } else {
      builder.AddNumber(part.parameter, bytes);
    }
  }
  if (algorithm == Algorithm::kES256) {
    builder.AddText(OSSL_PKEY_PARAM_GROUP_NAME, "P-256");
    builder.AddBytes(OSSL_PKEY_PARAM_PUB_KEY, point);
  }
  const openssl::Key key = builder.Build(KindOf(algorithm).openssl_name);
  if (key == nullptr) return absl::InvalidArgumentError("its numbers do not make a key");
  return KeyFromPem(is_private ? openssl::PrivatePem(key) : openssl::PublicPem(key));
}

absl::StatusOr<TokenKey> ReadSecret(const Jwk& jwk) {
  ASSIGN_OR_RETURN(const std::string secret, BytesOf(jwk, "k"));
  if (secret.size() < TokenKey::kMinSecretBytes)
    return absl::InvalidArgumentError(
        absl::StrCat("a secret needs at least ", TokenKey::kMinSecretBytes, " bytes"));
  return TokenKey{.algorithm = Algorithm::kHS256, .verifying = secret, .signing = secret};
}

std::string BytesOf(const openssl::Key& key, Algorithm algorithm, const Part& part) {
  std::string bytes(kCurveBytes, '\0');
  const auto data = [&] { return reinterpret_cast<unsigned char*>(bytes.data()); };
  if (algorithm == Algorithm::kEdDSA) {
    EVP_PKEY_get_octet_string_param(key.get(), part.parameter, data(), bytes.size(), nullptr);
    return bytes;
  }
  BIGNUM* found = nullptr;
  EVP_PKEY_get_bn_param(key.get(), part.parameter, &found);
  const Number number(found);
  if (algorithm == Algorithm::kRS256) bytes.resize(BN_num_bytes(found));
  BN_bn2binpad(found, data(), static_cast<int>(bytes.size()));
  return bytes;
}

}  // namespace

absl::StatusOr<TokenKey> ReadJwk(const Jwk& jwk) {
  const auto kind = std::ranges::find(kKinds, TextOf(jwk, "kty"), &Kind::type);
  if (kind == kKinds.end() || kind->curve != TextOf(jwk, "crv"))
    return absl::InvalidArgumentError(
        "\"kty\" must be EC with the curve P-256, OKP with Ed25519, RSA or oct");
  const auto algorithm = static_cast<Algorithm>(kind - kKinds.begin());
  if (jwk.contains("alg") && AlgorithmNamed(TextOf(jwk, "alg")) != algorithm)
    return absl::InvalidArgumentError(absl::StrCat("\"alg\" must be ", NameOf(algorithm), " for such a key"));
  ASSIGN_OR_RETURN(TokenKey key, algorithm == Algorithm::kHS256 ? ReadSecret(jwk) : ReadPair(jwk, algorithm));
  key.id = TextOf(jwk, "kid");
  return key;
}

Jwk WriteJwk(const TokenKey& key) {
  const Kind& kind = KindOf(key.algorithm);
  Jwk jwk = {{"kty", std::string(kind.type)}, {"kid", key.id}, {"alg", std::string(NameOf(key.algorithm))}};
  if (!kind.curve.empty()) jwk["crv"] = kind.curve;
  if (key.algorithm == Algorithm::kHS256) {
    jwk["k"] = absl::WebSafeBase64Escape(key.signing);
    return jwk;
  }
  const bool is_private = !key.signing.empty();
  const openssl::Key pair =
      is_private ? openssl::ReadPrivateKey(key.signing) : openssl::ReadPublicKey(key.verifying);
  for (const Part& part : kind.parts) {
    if (is_private || !part.is_private)
      jwk[part.member] = absl::WebSafeBase64Escape(BytesOf(pair, key.algorithm, part));
  }
  return jwk;
}

}  // namespace tactus
