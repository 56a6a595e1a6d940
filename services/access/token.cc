#include "services/access/token.h"

#include <openssl/crypto.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/openssl.h"
#include "jwt-cpp/traits/nlohmann-json/traits.h"
#include "nlohmann/json.hpp"
#include "services/base/status.h"

namespace tactus {
namespace {

using Json = nlohmann::json;

// How far ahead the issuer's clock can be.
constexpr absl::Duration kClockSkew = absl::Minutes(1);
// The year 5138. A time in milliseconds is past it, and would otherwise never come.
constexpr double kLastSecond = 1e11;

absl::Status MustBe(std::string_view name, std::string_view what) {
  return absl::InvalidArgumentError(absl::StrCat(name, " must be ", what));
}

// Null stands for a claim that is left out.
const Json& Find(const Json& payload, const char* name) {
  static const Json kAbsent;
  const auto found = payload.find(name);
  return found == payload.end() ? kAbsent : *found;
}

absl::StatusOr<std::string> ReadText(const Json& payload, const char* name) {
  const Json& value = Find(payload, name);
  if (!payload.contains(name)) return "";
  // A world that is empty or null would pass for every world.
  if (!value.is_string() || value.get<std::string>().empty()) return MustBe(name, "text that is not empty");
  return value.get<std::string>();
}

// Text too, since JavaScript's numbers end at 2^53.
absl::StatusOr<std::optional<int64_t>> ReadInteger(const Json& payload, const char* name) {
  const Json& value = Find(payload, name);
  if (value.is_null()) return std::nullopt;
  int64_t number = 0;
  if (absl::SimpleAtoi(value.is_string() ? value.get<std::string>() : value.dump(), &number)) return number;
  return MustBe(name, "a whole number");
}

Json WriteInteger(int64_t number) {
  return number < int64_t{1} << 53 ? Json(number) : Json(absl::StrCat(number));
}

absl::StatusOr<absl::Time> ReadTime(const Json& payload, const char* name) {
  const Json& value = Find(payload, name);
  const double seconds = value.is_number() ? value.get<double>() : -1;
  if (seconds < 0 || seconds > kLastSecond) return MustBe(name, "a number of seconds since 1970");
  return absl::UnixEpoch() + absl::Seconds(seconds);
}

absl::Status CheckAudienceAndStart(const Json& payload, std::string_view audience, absl::Time now) {
  const Json& given = Find(payload, "aud");
  const auto is_ours = [&](const Json& name) {
    return name.is_string() && name.get<std::string>() == audience;
  };
  if (given.is_array() ? std::none_of(given.begin(), given.end(), is_ours) : !is_ours(given))
    return MustBe("aud", absl::StrCat("\"", audience, "\""));
  if (Find(payload, "nbf").is_null()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const absl::Time start, ReadTime(payload, "nbf"));
  return now + kClockSkew >= start ? absl::OkStatus() : absl::InvalidArgumentError("its nbf has not come");
}

// Reads a token's payload, and checks all but whether it has expired. Claims that it does not know are left
// alone. An empty issuer is not checked.
absl::StatusOr<Claims> ReadClaims(std::string_view text, std::string_view audience, std::string_view issuer,
                                  absl::Time now) {
  const Json payload = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  RETURN_IF_ERROR(CheckAudienceAndStart(payload, audience, now));
  if (!issuer.empty() && ReadText(payload, "iss").value_or("") != issuer)
    return MustBe("iss", absl::StrCat("\"", issuer, "\""));
  const std::optional<Role> role = RoleNamed(ReadText(payload, "role").value_or(""));
  if (!role) return MustBe("role", "admin, player or spectator");
  const Json& whole_world = Find(payload, "whole_world");
  if (!whole_world.is_null() && !whole_world.is_boolean()) return MustBe("whole_world", "true or false");
  Claims claims{.role = *role, .whole_world = whole_world == true};
  ASSIGN_OR_RETURN(claims.expiry, ReadTime(payload, "exp"));
  ASSIGN_OR_RETURN(claims.world, ReadText(payload, "world"));
  ASSIGN_OR_RETURN(claims.subject, ReadText(payload, "sub"));
  ASSIGN_OR_RETURN(claims.player, ReadInteger(payload, "player"));
  ASSIGN_OR_RETURN(claims.team, ReadInteger(payload, "team"));
  ASSIGN_OR_RETURN(claims.max_streams, ReadInteger(payload, "max_streams"));
  RETURN_IF_ERROR(CheckClaims(claims));
  return claims;
}

// An empty issuer is not written.
Json WriteClaims(const Claims& claims, std::string_view audience, std::string_view issuer) {
  Json payload = {
      {"aud", audience}, {"exp", absl::ToUnixSeconds(claims.expiry)}, {"role", NameOf(claims.role)}};
  if (!issuer.empty()) payload["iss"] = issuer;
  if (!claims.world.empty()) payload["world"] = claims.world;
  if (!claims.subject.empty()) payload["sub"] = claims.subject;
  if (claims.player) payload["player"] = WriteInteger(*claims.player);
  if (claims.team) payload["team"] = WriteInteger(*claims.team);
  if (claims.max_streams) payload["max_streams"] = *claims.max_streams;
  if (claims.whole_world) payload["whole_world"] = true;
  return payload;
}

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
  const Json payload = WriteClaims(claims, audience, issuer);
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
