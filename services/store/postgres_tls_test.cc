#include "services/store/sql/postgres_tls.h"

#include <cstdlib>
#include <string>

#include "absl/strings/str_cat.h"
#include "services/access/test_support.h"
#include "services/store/postgres_store.h"
#include "services/store/test_postgres.h"
#include "services/store/test_support.h"

namespace tactus::testing {
namespace {

// Sets a variable for as long as it lasts.
class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) { setenv(name, value.c_str(), 1); }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { unsetenv(name_); }

 private:
  const char* name_;
};

// It connects to nothing.
bool IsVerified(const std::string& rest_of_url) {
  return sql::ChoosePostgresTls("postgres://" + rest_of_url).sslmode == "verify-full";
}

TEST(PostgresTlsTest, AnyHostOnAnotherMachineIsVerified) {
  for (const char* local : {"", "localhost/db", "127.0.0.1:5/db", "[::1]/db", "/db?host=/run/postgresql",
                            "%2Ftmp,localhost/db", "db.test/db?hostaddr=127.0.0.1"})
    EXPECT_FALSE(IsVerified(local)) << local;
  for (const char* remote : {"db.test/db", "[2001:db8::1]/db", "localhost.test", "localhost,db.test/db",
                             "localhost/db?host=db.test", "localhost/db?hostaddr=192.0.2.1",
                             "localhost,db.test/db?hostaddr=127.0.0.1,", "db.test?sslmode=verify-full"})
    EXPECT_TRUE(IsVerified(remote)) << remote;
  const Variable host("PGHOST", "db.test");
  EXPECT_TRUE(IsVerified("/db"));
  EXPECT_FALSE(IsVerified("localhost/db"));
}

TEST(PostgresTlsTest, TheOperatorsModeStandsWhereverItIsGiven) {
  const Variable services("PGSERVICEFILE",
                          WriteTestFile("[far]\nhost=db.test\n[chosen]\nhost=db.test\nsslmode=prefer\n"));
  EXPECT_TRUE(IsVerified("?service=far"));
  for (const char* chosen :
       {"?service=chosen", "db.test?sslmode=disable", "db.test?sslmode=prefer", "db.test?ssl=true"})
    EXPECT_FALSE(IsVerified(chosen)) << chosen;
  const Variable mode("PGSSLMODE", "prefer");
  EXPECT_FALSE(IsVerified("db.test"));
}

TEST(PostgresTlsTest, ADatabaseMustShowATrustedCertificateForItsName) {
  TestPostgres postgres;
  const TestAuthority authority;
  std::string url;
  // 127.1 is a spelling of 127.0.0.1 that counts as another machine.
  const auto serve = [&](const TestCertificate& own) {
    url = absl::StrCat(
        "postgres://tactus@127.1:", postgres.ListenOnLoopback(own.certificate, own.private_key), "/postgres");
  };
  const std::string trusting = "?sslrootcert=" + authority.file();

  serve({});
  EXPECT_THAT(OpenPostgresStore(url + trusting), FailsWith(Code::kUnavailable, "choose another sslmode"));
  EXPECT_THAT(OpenPostgresStore(url + "?sslmode=disable"), IsOk());
  EXPECT_THAT(OpenPostgresStore(url + "?host=127.0.0.1"), IsOk());

  serve(authority.Issue("DNS:other.test"));
  EXPECT_THAT(OpenPostgresStore(url + trusting), FailsWith(Code::kUnavailable, "does not match host name"));

  serve(authority.Issue());
  EXPECT_THAT(OpenPostgresStore(url), FailsWith(Code::kUnavailable, "certificate verify failed"));
  EXPECT_THAT(OpenPostgresStore(url + "?sslmode=require"), IsOk());
  EXPECT_THAT(OpenPostgresStore(url + trusting), IsOk());
  for (const char* name : {"PGSSLROOTCERT", "SSL_CERT_FILE"}) {
    const Variable authorities(name, authority.file());
    EXPECT_THAT(OpenPostgresStore(url), IsOk()) << name;
  }
}

}  // namespace
}  // namespace tactus::testing
