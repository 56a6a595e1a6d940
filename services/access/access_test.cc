#include <openssl/hmac.h>
#include <sys/stat.h>

#include <atomic>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

#include "common/openssl.h"
#include "services/access/gate.h"
#include "services/access/key_set.h"
#include "services/access/secret_file.h"
#include "services/access/test_support.h"
#include "services/access/token.h"
#include "services/store/test_support.h"

namespace tactus::testing {
namespace {

using absl::StrCat;
using ::testing::ElementsAre;
using ::testing::Field;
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
    ASSERT_EQ(ParseKeySet(WriteKeySet(keys)).value().keys, keys);
    const std::string token = SignToken(keys[0], kPlayer, "tactus").value();
    if (algorithm != Algorithm::kHS256) keys[0].signing.clear();
    const TokenVerifier verifier(ParseKeySet(WriteKeySet(keys)).value().keys, "tactus");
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

TEST(TokenTest, OnlyTheIssuerThatIsAskedForIsTaken) {
  const std::vector keys = {GenerateKey(Algorithm::kES256)};
  const TokenVerifier verifier(keys, "tactus", "https://id.test");
  const auto from = [&](std::string_view issuer) {
    return SignToken(keys[0], kPlayer, "tactus", issuer).value();
  };
  EXPECT_THAT(verifier.Verify(from("https://id.test"), kNow), IsOk());
  for (const char* other : {"", "https://id.test/", "https://other.test"}) {
    EXPECT_THAT(verifier.Verify(from(other), kNow), FailsWith(Code::kUnauthenticated, "iss must be"));
    EXPECT_THAT(Verify(keys, from(other)), IsOk());
  }
}

TEST(TokenTest, Ed25519IsANameForEdDsaInKeysAndInTokens) {
  const TokenKey key = GenerateKey(Algorithm::kEdDSA);
  const KeySet set = ParseKeySet(absl::StrReplaceAll(WriteKeySet({&key, 1}), {{"EdDSA", "Ed25519"}})).value();
  const std::string text =
      StrCat(Part("{'alg': 'Ed25519'}"), ".", Part("{'aud': 'tactus', 'exp': 2000, 'role': 'admin'}"));
  const openssl::Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
  EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, openssl::ReadPrivateKey(key.signing).get());
  std::string signature(64, '\0');
  size_t size = signature.size();
  EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                 reinterpret_cast<const unsigned char*>(text.data()), text.size());
  EXPECT_THAT(Verify(set.keys, StrCat(text, ".", absl::WebSafeBase64Escape(signature))), IsOk());
}

TEST(TokenTest, AKeyNeedsNoIdAndKeysOfTwoKindsCanShareOne) {
  std::vector keys = {GenerateKey(Algorithm::kES256), GenerateKey(Algorithm::kEdDSA),
                      GenerateKey(Algorithm::kES256)};
  keys[1].id = keys[0].id;
  std::vector published = keys;
  published[2].id.clear();
  const KeySet set = ParseKeySet(WriteKeySet(published)).value();
  for (const TokenKey& key : keys)
    EXPECT_THAT(Verify(set.keys, SignToken(key, kPlayer, "tactus").value()), IsOk());
}

// In the JSON, ' stands for ".
std::string SetOf(std::string_view keys) {
  return absl::StrReplaceAll(StrCat("{'issuer': 'id', 'keys': [", keys, "]}"), {{"'", "\""}});
}

TEST(KeySetTest, AKeyThatCannotBeUsedIsSkippedAndNamedByItsPlaceAndNotByItsText) {
  const std::string secret = absl::WebSafeBase64Escape(std::string(32, 's'));
  const std::string good = StrCat("{'kty': 'oct', 'kid': 'a', 'x5c': ['AA=='], 'k': '", secret, "'}");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {good, "the same \"kid\""},
      {"{'kty': 'oct', 'kid': 'b', 'k': 'c2hvcnQ'}", "a secret needs at least 32 bytes"},
      {StrCat("{'kty': 'oct', 'alg': 'HS512', 'k': '", secret, "'}"), "must be HS256"},
      {StrCat("{'kty': 'oct', 'use': 'enc', 'k': '", secret, "'}"), "not for signatures"},
      {StrCat("{'kty': 'oct', 'key_ops': ['wrapKey'], 'k': '", secret, "'}"), "not for signatures"},
      {StrCat("{'kty': 'EC', 'crv': 'P-256', 'x': '", secret, "', 'y': '", secret, "'}"),
       "do not make a key"},
      {"{'kty': 'EC', 'crv': 'P-384', 'x': 'AA', 'y': 'AA'}", "\"kty\" must be"},
      {"{'kty': 'OKP', 'crv': 'X25519', 'x': 'AA'}", "\"kty\" must be"},
      {"{'kty': 'AKP', 'alg': 'ML-DSA-44', 'pub': 'AA'}", "\"kty\" must be"},
      {"{'kty': 'RSA', 'x5c': ['AA==']}", "\"n\" is missing"},
      {StrCat("{'kty': 'RSA', 'e': 'AQAB', 'n': '", secret, "'}"), "2048"},
      {"7", "\"kty\" must be"}};
  for (const auto& [other, cause] : cases) {
    const KeySet set = ParseKeySet(SetOf(StrCat(good, ",", other))).value();
    EXPECT_THAT(set.keys, ElementsAre(Field(&TokenKey::id, "a"))) << other;
    EXPECT_THAT(set.skipped,
                ElementsAre(AllOf(HasSubstr("key 2: "), HasSubstr(cause), Not(HasSubstr(secret)))));
  }
  EXPECT_THAT(ParseKeySet(SetOf(good + ",")), FailsWith(Code::kInvalidArgument, "must be JSON"));
}

TEST(KeySetTest, EditsKeepWhatTheyDoNotUnderstandAndThePublicPartHasNothingPrivate) {
  const TokenKey key = GenerateKey(Algorithm::kES256);
  const std::string foreign = SetOf(
      "{'kty': 'EC', 'crv': 'P-384', 'kid': 'p384', 'x': 'shown', 'd': 'hidden', 'x5c': ['chain']},"
      "{'kty': 'AKP', 'kid': 'new', 'priv': 'hidden'}");
  const std::string added = WithKey(foreign, key).value();
  EXPECT_THAT(ParseKeySet(added).value().keys, ElementsAre(key));
  const std::string restored = WithoutKey(added, key.id).value();
  for (const char* part : {"issuer", "P-384", "chain", "\"d\": \"hidden\"", "\"priv\": \"hidden\""})
    EXPECT_THAT(restored, HasSubstr(part));
  EXPECT_THAT(WithoutKey(added, "p384").value(), Not(HasSubstr("P-384")));
  const std::string published = PublicPartOf(added).value();
  EXPECT_THAT(published, AllOf(HasSubstr("shown"), HasSubstr("chain"), Not(HasSubstr("hidden"))));
  EXPECT_THAT(ParseKeySet(published).value().keys, ElementsAre(Field(&TokenKey::signing, "")));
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
  EXPECT_THAT(expose({.behind_tls_proxy = true}, "127.0.0.1:1"),
              FailsWith(Code::kFailedPrecondition, "is an admin"));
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
      {{.token_issuer = "id"}, "--token-issuer needs"},
      {{.token_keys_file = WriteTestFile(SetOf("{'kty': 'AKP'}"))}, "no key that can be used: key 1"},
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
  EXPECT_THAT(gate->Authenticate({token}), IsOk());
  ASSERT_THAT(WriteSecretFile(keys.file(), WriteKeySet({})), IsOk());
  while (gate->Authenticate({token}).ok()) absl::SleepFor(absl::Milliseconds(1));
  EXPECT_EQ(gate->Authenticate({}).status().code(), Code::kUnauthenticated);
}

TEST(GateTest, AKeyFileThatStaysDamagedEndsTheOldKeysUntilItIsMended) {
  const TestKeys keys;
  std::atomic<int> seconds = 0;
  const auto gate = Gate::Open({.token_keys_file = keys.file(),
                                .recheck_interval = absl::Milliseconds(1),
                                .clock = [&] { return kNow + absl::Seconds(seconds.load()); }})
                        .value();
  const std::string token = keys.Token({.role = Role::kAdmin});
  ASSERT_THAT(WriteSecretFile(keys.file(), ""), IsOk());
  for (; gate->Authenticate({token}).ok(); ++seconds) absl::SleepFor(absl::Milliseconds(1));
  EXPECT_GE(seconds, 60);
  ASSERT_THAT(WriteSecretFile(keys.file(), WriteKeySet({&keys.key(), 1})), IsOk());
  while (!gate->Authenticate({token}).ok()) absl::SleepFor(absl::Milliseconds(1));
}

TEST(GateTest, ANewSetEndsTheOldKeysWhateverElseIsInIt) {
  const TestKeys next;
  const std::string foreign = "{'kty': 'EC', 'crv': 'P-521', 'kid': 'a', 'x': 'AA', 'y': 'AA'}";
  const std::string with_next = WithKey(SetOf(foreign), next.key()).value();
  for (const std::string& text : {with_next, SetOf(foreign), std::string("{\"keys\": null}")}) {
    const TestKeys old;
    const auto gate =
        Gate::Open({.token_keys_file = old.file(), .recheck_interval = absl::Milliseconds(1)}).value();
    const Caller caller = gate->Authenticate({old.Token({.role = Role::kAdmin})}).value();
    ASSERT_THAT(WriteSecretFile(old.file(), text), IsOk());
    while (gate->Recheck(caller).ok()) absl::SleepFor(absl::Milliseconds(1));
    EXPECT_EQ(gate->Authenticate({next.Token({.role = Role::kAdmin})}).ok(), text == with_next);
  }
}

TEST(GateTest, AForwardedRequestNeedsATokenUnlessTheServerIsInsecure) {
  const TestKeys keys;
  const TestAuthority authority;
  const TestCertificate own = authority.Issue();
  const auto admit = [&](const AccessOptions& options, std::string_view header) {
    AccessHeaders headers;
    headers.Add("authorization", "bearer " + keys.Token({.role = Role::kAdmin}));
    headers.Add(header, "");
    return Gate::Open(options).value()->Authenticate(headers);
  };
  for (const char* header : {"forwarded", "via", "x-forwarded-for", "x-forwarded-proto", "x-real-ip",
                             "cf-connecting-ip", "x-envoy-external-address"}) {
    SCOPED_TRACE(header);
    EXPECT_THAT(admit({}, header), FailsWith(Code::kPermissionDenied, "--token-keys"));
    EXPECT_THAT(admit({own.certificate_file, own.key_file, authority.file()}, header),
                FailsWith(Code::kPermissionDenied, "forwarded by a proxy"));
    EXPECT_THAT(admit({.token_keys_file = keys.file()}, header), IsOk());
    EXPECT_THAT(admit({.insecure = true}, header), IsOk());
  }
  for (const char* header : {"user-agent", "x-user-agent", "traceparent", "viability"})
    EXPECT_THAT(admit({}, header), IsOk()) << header;
}

}  // namespace
}  // namespace tactus::testing
