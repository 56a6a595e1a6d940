#include "services/access/token.h"

#include <openssl/crypto.h>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "jwt-cpp/traits/nlohmann-json/traits.h"
#include "services/access/claims_json.h"
#include "services/access/openssl.h"
#include "services/base/status.h"

namespace tactus {
namespace {

using Traits = jwt::traits::nlohmann_json;
using Token = jwt::decoded_jwt<Traits>;
using Accepts = std::function<bool(const std::string&, const std::string&)>;

// Copying JSON recurses, so its depth is bounded before it is parsed.
constexpr int kMaxBrackets = 64;
constexpr size_t kEs256SignatureBytes = 64;

template <class Scheme>
Accepts Verifying(const Scheme& scheme, std::optional<size_t> signature_bytes = std::nullopt) {
  return [=](const std::string& data, const std::string& signature) {
    if (signature.size() != signature_bytes.value_or(signature.size())) return false;
    const openssl::ErrorScope errors;
    std::error_code error;
    scheme.verify(data, signature, error);
    return !error;
  };
}

// The library's own comparison is one that a compiler may cut short.
Accepts VerifyingInConstantTime(const jwt::algorithm::hs256& scheme) {
  return [=](const std::string& data, const std::string& signature) {
    std::error_code error;
    const std::string right = scheme.sign(data, error);
    return !error && signature.size() == right.size() &&
           CRYPTO_memcmp(signature.data(), right.data(), right.size()) == 0;
  };
}

Accepts AcceptsOf(const TokenKey& key) {
  switch (key.algorithm) {
    case Algorithm::kES256:
      return Verifying(jwt::algorithm::es256(key.verifying), kEs256SignatureBytes);
    case Algorithm::kEdDSA:
      return Verifying(jwt::algorithm::ed25519(key.verifying));
    case Algorithm::kRS256:
      return Verifying(jwt::algorithm::rs256(key.verifying));
    case Algorithm::kHS256:
      break;
  }
  return VerifyingInConstantTime(jwt::algorithm::hs256(key.verifying));
}

std::string DecodePart(const std::string& part) {
  std::string bytes;
  if (!absl::WebSafeBase64Unescape(part, &bytes) ||
      std::ranges::count_if(bytes, [](char c) { return c == '[' || c == '{'; }) > kMaxBrackets)
    throw std::invalid_argument("not a part of a token");
  return bytes;
}

// What is read before the signature is checked.
struct Unverified {
  std::string key_id;
  std::string algorithm;
  bool has_extensions = false;
  std::string signed_text;
  std::string signature;
  std::string payload;
};

std::optional<Unverified> Decode(std::string_view text) try {
  const Token token(std::string(text), DecodePart);
  return Unverified{token.has_key_id() ? token.get_key_id() : "",
                    token.get_algorithm(),
                    token.has_header_claim("crit"),
                    absl::StrCat(token.get_header_base64(), ".", token.get_payload_base64()),
                    token.get_signature(),
                    token.get_payload()};
} catch (const std::exception&) {
  return std::nullopt;
}

absl::Status Refusal(std::string_view fault) {
  return absl::UnauthenticatedError(absl::StrCat("the token ", fault));
}

// Only the signed text tells two nameless spectators apart, since a signature can be written in several ways.
std::string IdentityOf(const Claims& claims, std::string_view signed_text) {
  const std::string start = absl::StrCat(NameOf(claims.role), ":", claims.world);
  if (claims.player) return absl::StrCat(start, ":", *claims.player);
  if (claims.role == Role::kAdmin || !claims.subject.empty()) return absl::StrCat(start, ":", claims.subject);
  return absl::StrCat(start, "#", absl::HashOf(signed_text));
}

}  // namespace

absl::StatusOr<std::string> SignToken(const TokenKey& key, const Claims& claims, std::string_view audience,
                                      std::string_view issuer) try {
  RETURN_IF_ERROR(CheckClaims(claims));
  if (key.signing.empty())
    return absl::FailedPreconditionError(absl::StrCat("key ", key.id, " is a public key"));
  auto token = jwt::create<Traits>().set_type("JWT");
  if (!key.id.empty()) token.set_key_id(key.id);
  const nlohmann::json payload = WriteClaims(claims, audience, issuer);
  for (const auto& [name, value] : payload.items()) token.set_payload_claim(name, value);
  switch (key.algorithm) {
    case Algorithm::kES256:
      return token.sign(jwt::algorithm::es256("", key.signing));
    case Algorithm::kEdDSA:
      return token.sign(jwt::algorithm::ed25519("", key.signing));
    case Algorithm::kRS256:
      return token.sign(jwt::algorithm::rs256("", key.signing));
    case Algorithm::kHS256:
      break;
  }
  return token.sign(jwt::algorithm::hs256(key.signing));
} catch (const std::exception& error) {
  return absl::InvalidArgumentError(absl::StrCat("cannot make the token: ", error.what()));
}

TokenVerifier::TokenVerifier(std::span<const TokenKey> keys, std::string audience, std::string issuer)
    : audience_(std::move(audience)), issuer_(std::move(issuer)) {
  for (const TokenKey& key : keys)
    keys_.push_back({key.id, key.algorithm, absl::HashOf(key.id, key.verifying), AcceptsOf(key)});
}

absl::StatusOr<const TokenVerifier::Entry*> TokenVerifier::FindKey(std::string_view id,
                                                                   std::string_view algorithm) const {
  // A "kid" that no key has can still mean a key that has none.
  const bool is_known = !id.empty() && std::ranges::count(keys_, id, &Entry::id) != 0;
  const auto fits = [&, wanted = AlgorithmNamed(algorithm)](const Entry& key) {
    return key.algorithm == wanted && (id.empty() || key.id == (is_known ? id : ""));
  };
  const auto key = std::ranges::find_if(keys_, fits);
  if (key == keys_.end()) {
    return Refusal(is_known ? "does not have the algorithm of its key"
                            : "is not signed with a key that the server has");
  }
  if (std::ranges::count_if(keys_, fits) > 1)
    return Refusal("needs a \"kid\" that names its key, since the server has several keys");
  return &*key;
}

absl::StatusOr<Caller> TokenVerifier::Verify(std::string_view text, absl::Time now) const {
  if (text.size() > kMaxAccessTokenBytes)
    return Refusal(absl::StrCat("is over ", kMaxAccessTokenBytes, " bytes"));
  const std::optional<Unverified> token = Decode(text);
  if (!token) return Refusal("is not a JSON Web Token");
  if (token->has_extensions) return Refusal("has a \"crit\" header, and the server knows no extensions");
  ASSIGN_OR_RETURN(const Entry* const key, FindKey(token->key_id, token->algorithm));
  if (!key->accepts(token->signed_text, token->signature)) return Refusal("has a wrong signature");
  const absl::StatusOr<Claims> claims = ReadClaims(token->payload, audience_, issuer_, now);
  if (!claims.ok()) return Refusal(absl::StrCat("is not valid: ", claims.status().message()));
  Caller caller{*claims, IdentityOf(*claims, token->signed_text), key->fingerprint};
  RETURN_IF_ERROR(Recheck(caller, now));
  return caller;
}

absl::Status TokenVerifier::Recheck(const Caller& caller, absl::Time now) const {
  if (now >= caller.expiry)
    return Refusal(absl::FormatTime("expired at %Y-%m-%dT%H:%M:%SZ", caller.expiry, absl::UTCTimeZone()));
  if (std::ranges::count(keys_, caller.key, &Entry::fingerprint) == 0)
    return Refusal("is signed with a key that has been withdrawn");
  return absl::OkStatus();
}

}  // namespace tactus
