// The real command, with TLS and tokens.
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tests/e2e/harness.h"
// After the harness, whose `testing` is GoogleTest's.
#include "services/access/test_support.h"

namespace tactus::e2e {
namespace {

using ::testing::_;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class AccessCommandTest : public ServerTest {
 protected:
  AccessCommandTest() {
    const tactus::testing::TestCertificate own = authority_.Issue();
    WriteFile("cert.pem", own.certificate);
    WriteFile("key.pem", own.private_key);
    WriteFile("ca.pem", authority_.certificate());
  }

  // The code blocks of docs/security.md in this language.
  std::vector<std::string> Blocks(const std::string& language) const {
    const std::vector<std::string> parts =
        absl::StrSplit(ReadFile(std::filesystem::absolute("docs/security.md")), "```");
    std::vector<std::string> blocks;
    for (size_t i = 1; i < parts.size(); i += 2) {
      if (parts[i].starts_with(language + "\n")) blocks.push_back(parts[i].substr(language.size()));
    }
    return blocks;
  }
  Outcome Script(const std::string& script) const { return Shell("PATH=$PWD/bazel-bin:$PATH\n" + script); }

  const tactus::testing::TestAuthority authority_;
};

TEST_F(AccessCommandTest, TheManualsSetUpAndItsBackEndWork) {
  const std::vector<std::string> steps = Blocks("sh");
  ASSERT_EQ(steps.size(), 3);
  ASSERT_THAT(Script(steps[0]), Prints(HasSubstr("Added the ES256 key")));
  EXPECT_THAT(ReadFile("public.json"), Not(HasSubstr("\"d\"")));
  ASSERT_NO_FATAL_FAILURE(StartServer("--log-level debug " + steps[1].substr(steps[1].find("--tls-cert"))));
  ASSERT_THAT(steps[2], HasSubstr("TACTUS_SERVER=game.example.com:7420"));
  ASSERT_THAT(
      Script(absl::StrReplaceAll(steps[2], {{"game.example.com:7420", address_ + " TACTUS_TLS_CA=ca.pem"}})),
      Prints(HasSubstr("hive")));

  WriteFile("token.mjs", Blocks("js").at(0));
  ASSERT_THAT(
      Shell(std::filesystem::absolute(std::getenv("NODE")).string() + " token.mjs ann hive 7 > ann.jwt"),
      Prints(""));
  EXPECT_THAT(Tactus("token check --token-keys public.json --token-file ann.jwt"),
              Prints(AllOf(HasSubstr("player: 7\n"), HasSubstr("subject: ann\n"))));
  const std::string as_ann = " --tls-ca ca.pem --token-file ann.jwt";
  EXPECT_THAT(Call("bots hive --mode ghost --seconds 0.2" + as_ann), Prints(_));
  EXPECT_THAT(Call("bots hive --count 2" + as_ann), FailsWith("PERMISSION_DENIED", "one bot"));
  EXPECT_THAT(Call("world delete hive" + as_ann), FailsWith("PERMISSION_DENIED", "a player may not"));
  EXPECT_THAT(Call("world get hive --tls-ca ca.pem"), FailsWith("UNAUTHENTICATED", "TACTUS_TOKEN"));
  EXPECT_THAT(Call("world get hive --token-file ann.jwt"), FailsWith("UNAVAILABLE", "does it need --tls?"));
  WriteFile("other.pem", tactus::testing::TestAuthority().certificate());
  EXPECT_THAT(Call("world get hive --tls-ca other.pem"), FailsWith("UNAVAILABLE", "--tls flags"));

  const Outcome server = StopServer();
  EXPECT_THAT(server, Prints(_));
  EXPECT_THAT(server.out + server.err,
              AllOf(HasSubstr("player 7"), Not(HasSubstr("eyJ")), Not(HasSubstr("PRIVATE KEY"))));
}

TEST_F(AccessCommandTest, AClientCertificateIsEnoughWithoutTokens) {
  ASSERT_NO_FATAL_FAILURE(StartServer("--tls-cert cert.pem --tls-key key.pem --tls-client-ca ca.pem"));
  EXPECT_THAT(Call("world list --tls-ca ca.pem --tls-client-cert cert.pem --tls-client-key key.pem"),
              Prints(_));
  EXPECT_THAT(Call("world list --tls-ca ca.pem"), FailsWith("UNAVAILABLE", ""));
}

// No machine has this address, so a server that did go on could not listen there.
TEST_F(AccessCommandTest, ServeRefusesAnotherAddressBeforeItListens) {
  EXPECT_THAT(Tactus("serve --metrics off --listen 192.0.2.1:0"),
              FailsWith("FAILED_PRECONDITION", "--insecure"));
  EXPECT_THAT(Tactus("serve --metrics off --listen 127.0.0.1:0 --web 192.0.2.1:0"),
              FailsWith("FAILED_PRECONDITION", "--web"));
}

TEST_F(AccessCommandTest, TheNewestKeySignsAndAWithdrawnOneNoLongerVerifies) {
  const std::string create = "token create --token-keys keys --role admin";
  ASSERT_THAT(Tactus("token keygen keys --key-id old --algorithm HS256"), Prints(_));
  ASSERT_THAT(Tactus("token keygen keys --key-id new --from-pem key.pem"), Prints(HasSubstr("ES256")));
  EXPECT_THAT(Tactus("token keygen keys --key-id new"), FailsWith("INVALID_ARGUMENT", "two keys"));
  EXPECT_THAT(Tactus("token public keys"), FailsWith("FAILED_PRECONDITION", "shared secret"));
  EXPECT_EQ(TactusJson(create)["key_id"].text(), "new");
  ASSERT_THAT(Tactus(create + " --key-id old > old.jwt"), Prints(_));
  const std::string check = "token check --token-keys keys --token-file old.jwt";
  EXPECT_THAT(Tactus(check), Prints(HasSubstr("role: admin")));
  ASSERT_THAT(Tactus("token withdraw keys old"), Prints(_));
  EXPECT_THAT(Tactus(check), FailsWith("UNAUTHENTICATED", "not signed with a key"));

  EXPECT_THAT(Tactus(create + " --player 1"), IsUsageError("only the role player"));
  EXPECT_THAT(Tactus(create + " --expires-in 0s"), IsUsageError("--expires-in"));
  EXPECT_THAT(Tactus("token keygen cert.pem"), FailsWith("INVALID_ARGUMENT", "must be JSON"));
  EXPECT_THAT(ReadFile("cert.pem"), HasSubstr("CERTIFICATE"));
}

TEST_F(AccessCommandTest, KeysOfOtherKindsAreKeptAndAnIssuerCanBeRequired) {
  WriteFile("keys", R"({"keys": [{"kty": "EC", "crv": "P-384", "kid": "foreign", "x": "AA", "y": "AA"}]})");
  ASSERT_THAT(Tactus("token keygen keys --algorithm Ed25519"), Prints(HasSubstr("EdDSA")));
  ASSERT_THAT(Tactus("token public keys > public.json"), Prints(_));
  EXPECT_THAT(ReadFile("public.json"), HasSubstr("foreign"));
  ASSERT_NO_FATAL_FAILURE(StartServer("--token-keys public.json --token-issuer https://id.test"));
  ASSERT_THAT(Tactus("token withdraw keys foreign"), Prints(_));
  const std::string create = "token create --token-keys keys --role admin";
  ASSERT_THAT(Tactus(create + " --token-issuer https://id.test > ours.jwt"), Prints(_));
  ASSERT_THAT(Tactus(create + " --token-issuer https://other.test > other.jwt"), Prints(_));
  EXPECT_THAT(Call("world list --token-file ours.jwt"), Prints(_));
  EXPECT_THAT(Call("world list --token-file other.jwt"), FailsWith("UNAUTHENTICATED", "iss must be"));
  EXPECT_THAT(StopServer().err, HasSubstr("skipping key 1"));
}

}  // namespace
}  // namespace tactus::e2e
