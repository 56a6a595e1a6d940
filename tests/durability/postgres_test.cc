// What an operator does with one server's database.
#include "tests/durability/real_server.h"

// These declare tactus::testing, which would hide ::testing from the harness.
#include <filesystem>

#include "absl/strings/str_replace.h"
#include "services/store/test_postgres.h"
#include "services/store/test_support.h"
#include "tests/durability/eventually.h"

namespace tactus::testing {
namespace {

using ::testing::_;
using ::testing::HasSubstr;
using ::testing::Not;

class PostgresTest : public RealServerTest {
 protected:
  // `arguments` is shell text.
  std::string Tool(const std::string& name, const std::string& arguments) const {
    return postgres_.Program(name) + " --dbname='" + url_ + "' " + arguments;
  }
  e2e::Outcome Load(const std::string& dump) const {
    return Shell("gzip -dc " + dump + " | " + Tool("psql", "--no-psqlrc --set=ON_ERROR_STOP=1"));
  }
  // A dump holds its server's lease, which must run out first.
  RealServer StartAndWaitFor(const std::string& world) const {
    RealServer server = Start(store_);
    EXPECT_TRUE(Eventually([&] {
      const auto list = cli::Client(server.address).Call<v1::ListWorldsResponse>(v1::ListWorldsRequest());
      return list.ok() && list->servers().empty() && server.Get(world).ok();
    }));
    return server;
  }

  TestPostgres& postgres_ = TestPostgres::Shared();
  const std::string url_ = postgres_.FreshDatabase();
  const std::string store_ = "--store '" + url_ + "'";
};

TEST_F(PostgresTest, ADatabaseOfFormat1RecoversFromItsCrash) {
  std::filesystem::create_directory_symlink(std::filesystem::absolute("tests/fixtures/format1"),
                                            folder_ / "format1");
  const std::string hashes = ReadFile("format1/hashes.txt");
  ASSERT_THAT(Load("format1/crashed.sql.gz"), e2e::Prints(_));
  // Its lease has ended, whatever this machine takes the date to be.
  postgres_.RunSql("UPDATE tactus.servers SET expire_micros = 1");
  const RealServer server = StartAndWaitFor("pond");
  EXPECT_THAT(hashes, HasSubstr("crashed " + server.Get("pond").value().hash() + "\n"));
  const e2e::JsonValue restored = TactusJson("save restore pond kept --server " + server.address);
  EXPECT_THAT(hashes, HasSubstr("save+100 " + restored["hash"].text() + "\n"));
}

TEST_F(PostgresTest, ADumpOfARunningServerHasEveryAnsweredCall) {
  std::string hash;
  {
    const RealServer server = Start(store_);
    ASSERT_THAT(server.Create("w", /*paused=*/true), IsOk());
    ASSERT_THAT(server.Spawn("w", "once"), IsOk());
    hash = server.Get("w").value().hash();
    ASSERT_THAT(Shell(Tool("pg_dump", "--schema=tactus --compress=gzip --file=dump.gz")), e2e::Prints(_));
    ASSERT_THAT(server.Spawn("w"), IsOk());
  }
  postgres_.FreshDatabase();
  ASSERT_THAT(Load("dump.gz"), e2e::Prints(_));
  const RealServer server = StartAndWaitFor("w");
  EXPECT_THAT(server.Spawn("w", "once"), IsOk());
  EXPECT_EQ(server.Get("w").value().hash(), hash);
}

TEST_F(PostgresTest, ThePasswordIsTheFirstLineOfItsFile) {
  postgres_.RunSql("CREATE ROLE keeper LOGIN SUPERUSER PASSWORD 'se&cret =%41/@?'");
  const std::string flags =
      absl::StrReplaceAll(store_, {{"tactus@", "keeper:stale@"}}) + " --store-password-file password";
  const std::string serve = "serve --listen 127.0.0.1:0 --metrics off " + flags;
  EXPECT_THAT(Tactus(serve), e2e::IsUsageError("cannot read a password"));

  WriteFile("password", "mistaken\n");
  const e2e::Outcome refused = Tactus(serve);
  EXPECT_THAT(refused, e2e::FailsWith("UNAVAILABLE", "password authentication failed"));
  EXPECT_THAT(refused.err, Not(HasSubstr("mistaken")));

  WriteFile("password", "se&cret =%41/@?\r\nnot this\n");
  EXPECT_THAT(Start(flags).Create("w", /*paused=*/true), IsOk());
}

TEST_F(PostgresTest, NoOutputHasThePassword) {
  const e2e::Outcome outcome = Tactus(
      "serve --listen 127.0.0.1:0 --metrics off --store 'postgres://me:secret@/db?host=" + folder_.string() +
      "'");
  EXPECT_THAT(outcome, e2e::FailsWith("UNAVAILABLE", "PostgreSQL"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("secret")));
}

}  // namespace
}  // namespace tactus::testing
