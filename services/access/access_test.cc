#include <openssl/hmac.h>
#include <sys/stat.h>

#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

#include "services/access/gate.h"
#include "services/access/key_set.h"
#include "services/access/secret_file.h"
#include "services/access/test_support.h"
#include "services/access/token.h"
#include "services/store/test_support.h"

namespace tactus::testing {
namespace {

using absl::StrCat;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr absl::Time kNow = absl::FromUnixSeconds(1000);
const Claims kPlayer = {.role = Role::kPlayer,
                        .world = "w",
                        .player = INT64_MAX,
                        .team = 2,
                        .whole_world = true,
                        .max_streams = 3,
                        .subject = "ann",
                        .expiry = kNow + absl::Seconds(1)};

// In the JSON, ' stands for ".
std::string Part(std::string_view json) {
  return absl::WebSafeBase64Escape(absl::StrReplaceAll(json, {{"'", "\""}}));
}

// HS256, whatever the header says.
std::string Signed(std::string_view secret, std::string_view header, std::string_view payload) {
  const std::string text = StrCat(Part(header), ".", Part(payload));
  std::string mac(32, '\0');
  HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
       reinterpret_cast<const unsigned char*>(text.data()), text.size(),
       reinterpret_cast<unsigned char*>(mac.data()), nullptr);
  return StrCat(text, ".", absl::WebSafeBase64Escape(mac));
}

absl::StatusOr<Caller> Verify(const std::vector<TokenKey>& keys, std::string_view token,
                              absl::Time now = kNow) {
  return TokenVerifier(keys, "tactus").Verify(token, now);
}

TEST(TokenTest, EachAlgorithmCarriesTheClaimsUntilTheyExpireAndNoticesEveryChangedByte) {
  for (const Algorithm algorithm :
       {Algorithm::kES256, Algorithm::kEdDSA, Algorithm::kRS256, Algorithm::kHS256}) {
    SCOPED_TRACE(NameOf(algorithm));
    std::vector keys = {GenerateKey(algorithm)};
    ASSERT_EQ(ParseKeySet(WriteKeySet(keys)).value(), keys);
    const std::string token = SignToken(keys[0], kPlayer, "tactus").value();
    if (algorithm != Algorithm::kHS256) keys[0].signing.clear();
    const TokenVerifier verifier(ParseKeySet(WriteKeySet(keys)).value(), "tactus");
    EXPECT_TRUE(Claims(verifier.Verify(token, kNow).value()) == kPlayer);
    EXPECT_THAT(verifier.Verify(token, kPlayer.expiry), FailsWith(Code::kUnauthenticated, "expired"));
    // The last character has bits to spare.
    for (size_t at = 0; at + 1 < token.size(); ++at) {
      std::string altered = token;
      altered[at] = altered[at] == 'A' ? 'B' : 'A';
      EXPECT_EQ(verifier.Verify(altered, kNow).status().code(), Code::kUnauthenticated) << at;
      EXPECT_EQ(verifier.Verify(token.substr(0, at), kNow).status().code(), Code::kUnauthenticated) << at;
    }
  }
}

TEST(TokenTest, TheKeyDecidesTheAlgorithm) {
  const TokenKey key = GenerateKey(Algorithm::kES256);
  const std::string_view admin = "{'aud': 'tactus', 'exp': 2000, 'role': 'admin'}";
  for (const std::string& kid : {std::string(), StrCat(", 'kid': '", key.id, "'")}) {
    for (const std::string& token : {StrCat(Part(StrCat("{'alg': 'none'", kid, "}")), ".", Part(admin), "."),
                                     Signed(key.verifying, StrCat("{'alg': 'HS256'", kid, "}"), admin),
                                     Signed(key.verifying, StrCat("{'alg': 'ES256'", kid, "}"), admin)})
      EXPECT_EQ(Verify({key}, token).status().code(), Code::kUnauthenticated) << token;
  }
}

TEST(TokenTest, ARefusalNamesTheClaimOrTheHeaderAtFault) {
  const TokenKey key = GenerateKey(Algorithm::kHS256);
  const auto verify = [&](std::string_view payload, std::string_view header = "{'alg': 'HS256'}") {
    return Verify({key}, Signed(key.signing, header, payload));
  };
  const std::string start = "{'aud': 'tactus', 'exp': 2000, ";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{'exp': 2000, 'role': 'admin'}", "aud must be"},
      {"{'aud': ['shop'], 'exp': 2000, 'role': 'admin'}", "aud must be"},
      {"{'aud': 'tactus', 'role': 'admin'}", "exp must be"},
      {"{'aud': 'tactus', 'exp': 1800000000000, 'role': 'admin'}", "exp must be"},
      {start + "'role': 'admin', 'nbf': 1061}", "nbf"},
      {start + "'role': 'root'}", "role must be"},
      {start + "'role': 'admin', 'world': ''}", "world must be"},
      {start + "'role': 'admin', 'world': null}", "world must be"},
      {start + "'role': 'admin', 'world': 'worlds/w'}", "bare name"},
      {start + "'role': 'spectator'}", "needs a world"},
      {start + "'role': 'spectator', 'world': 'w', 'player': 1}", "only the role player"},
      {start + "'role': 'spectator', 'world': 'w', 'whole_world': 'false'}", "true or false"},
      {start + "'role': 'spectator', 'world': 'w', 'max_streams': 0}", "max_streams"},
      {start + "'role': 'player', 'world': 'w'}", "needs a player"},
      {start + "'role': 'player', 'world': 'w', 'player': 1.5}", "whole number"},
      {start + "'role': 'player', 'world': 'w', 'player': -1}", "negative"},
      {start + "'role': 'admin', 'sub': 'two\\nlines'}", "control character"},
      {start + "'role': 'admin', 'deep': " + std::string(500, '[') + std::string(500, ']') + "}",
       "not a JSON Web Token"},
      {start + "'role': 'admin', 'long': '" + std::string(4096, 'x') + "'}", "over 4096 bytes"}};
  for (const auto& [payload, cause] : cases)
    EXPECT_THAT(verify(payload), FailsWith(Code::kUnauthenticated, cause)) << payload;

  const std::string good =
      "{'aud': ['shop', 'tactus'], 'exp': 2000, 'nbf': 1059, 'role': 'player', 'world': 'w', "
      "'player': '9007199254740993', 'level': 12}";
  EXPECT_EQ(verify(good).value().player, 9007199254740993);
  EXPECT_THAT(verify(good, "{'alg': 'HS256', 'crit': ['b64']}"), FailsWith(Code::kUnauthenticated, "crit"));
  EXPECT_THAT(verify(good, "{'alg': 'HS256', 'kid': 7}"), FailsWith(Code::kUnauthenticated, "not a JSON"));
  EXPECT_THAT(Verify({key, GenerateKey(Algorithm::kHS256)}, Signed(key.signing, "{'alg': 'HS256'}", good)),
              FailsWith(Code::kUnauthenticated, "needs a \"kid\""));
}

TEST(KeySetTest, ABadKeyIsNamedByItsPlaceAndNotByItsText) {
  const std::string secret = absl::WebSafeBase64Escape(std::string(32, 's'));
  const std::string good = StrCat("{'kty': 'oct', 'kid': 'a', 'k': '", secret, "'}");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {good + ",", "must be JSON"},
      {StrCat(good, ",", good), "two keys have the id a"},
      {StrCat(good, ", {'kty': 'oct', 'kid': 'b', 'k': 'c2hvcnQ'}"),
       "key 2: a secret needs at least 32 bytes"},
      {StrCat("{'kty': 'oct', 'k': '", secret, "'}"), "needs a \"kid\""},
      {StrCat("{'kty': 'oct', 'kid': 'a', 'alg': 'RS256', 'k': '", secret, "'}"), "must be HS256"},
      {StrCat("{'kty': 'EC', 'crv': 'P-256', 'kid': 'a', 'x': '", secret, "', 'y': '", secret, "'}"),
       "do not make a key"},
      {StrCat("{'kty': 'RSA', 'kid': 'a', 'e': 'AQAB', 'n': '", secret, "'}"), "2048"},
      {"7", "\"kty\" must be"}};
  for (const auto& [keys, cause] : cases) {
    const absl::Status status =
        ParseKeySet(absl::StrReplaceAll(StrCat("{'keys': [", keys, "]}"), {{"'", "\""}})).status();
    EXPECT_THAT(status, FailsWith(Code::kInvalidArgument, cause)) << keys;
    EXPECT_THAT(status.message(), Not(HasSubstr(secret)));
  }
}

TEST(SecretFileTest, OnlyItsOwnerCanReadOneAndASecretGivenAsAPathIsNotRepeated) {
  struct stat facts{};
  ASSERT_EQ(stat(WriteTestFile("secret").c_str(), &facts), 0);
  EXPECT_EQ(facts.st_mode & 0777, 0600);
  const std::string token = TestKeys().Token({.role = Role::kAdmin});
  EXPECT_THAT(ReadSecretFile(token).status().message(), AllOf(HasSubstr("a secret"), Not(HasSubstr(token))));
}

TEST(GateTest, AnAddressBeyondLoopbackNeedsAccessControlOrInsecure) {
  const TestAuthority authority;
  const TestCertificate own = authority.Issue();
  const std::string keys = TestKeys().file();
  const auto expose = [](const AccessOptions& options, std::string_view address = "0.0.0.0:1") {
    return Gate::Open(options).value()->CheckExposure("--listen", address);
  };
  for (const char* address : {"127.0.0.1:1", "127.9.9.9:1", "[::1]:1", "localhost:1"})
    EXPECT_THAT(expose({}, address), IsOk());
  for (const char* address :
       {"0.0.0.0:1", "[::]:1", "192.0.2.1:1", "127.game.test:1", "localhost.test:1", ":1"})
    EXPECT_THAT(expose({}, address), FailsWith(Code::kFailedPrecondition, "--insecure")) << address;
  EXPECT_THAT(expose({own.certificate_file, own.key_file}),
              FailsWith(Code::kFailedPrecondition, "is an admin"));
  EXPECT_THAT(expose({.behind_tls_proxy = true}), FailsWith(Code::kFailedPrecondition, "is an admin"));
  EXPECT_THAT(expose({.token_keys_file = keys}), FailsWith(Code::kFailedPrecondition, "plain text"));
  EXPECT_THAT(expose({own.certificate_file, own.key_file, "", keys}), IsOk());
  EXPECT_THAT(expose({own.certificate_file, own.key_file, authority.file()}), IsOk());
  EXPECT_THAT(expose({.token_keys_file = keys, .behind_tls_proxy = true}), IsOk());
  EXPECT_THAT(expose({.insecure = true}), IsOk());
}

TEST(GateTest, AFileThatCannotBeUsedStopsTheStartAndIsNamedByItsFlag) {
  const TestAuthority authority;
  const TestCertificate own = authority.Issue();
  const std::string junk = WriteTestFile("junk");
  const std::vector<std::pair<AccessOptions, std::string>> cases = {
      {{own.certificate_file}, "go together"},
      {{.tls_client_ca_file = junk}, "--tls-client-ca needs"},
      {{junk, own.key_file}, "has no PEM certificate"},
      {{own.certificate_file, junk}, "has no PEM private key"},
      {{own.certificate_file, authority.Issue().key_file}, "is not the key of"},
      {{own.certificate_file, own.key_file, junk}, "--tls-client-ca " + junk},
      {{.token_keys_file = junk}, "--token-keys " + junk},
      {{.token_keys_file = WriteTestFile("")}, "is empty"}};
  for (const auto& [options, cause] : cases)
    EXPECT_THAT(Gate::Open(options).status(), FailsWith(Code::kInvalidArgument, cause));
}

TEST(GateTest, ADamagedKeyFileLeavesTheOldKeysAndAnEmptySetLetsNobodyIn) {
  const TestKeys keys;
  const auto gate =
      Gate::Open({.token_keys_file = keys.file(), .recheck_interval = absl::Milliseconds(1)}).value();
  const std::string token = keys.Token({.role = Role::kAdmin});
  ASSERT_THAT(WriteSecretFile(keys.file(), "{\"keys\": ["), IsOk());
  absl::SleepFor(absl::Milliseconds(100));
  EXPECT_THAT(gate->Authenticate(token), IsOk());
  ASSERT_THAT(WriteSecretFile(keys.file(), WriteKeySet({})), IsOk());
  while (gate->Authenticate(token).ok()) absl::SleepFor(absl::Milliseconds(1));
  EXPECT_EQ(gate->Authenticate("").status().code(), Code::kUnauthenticated);
}

}  // namespace
}  // namespace tactus::testing
