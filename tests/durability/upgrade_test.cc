// What a server of rules 1 left in each store opens whole, and goes on under the newest rules.
#include "tests/durability/real_server.h"

// These declare tactus::testing, which would hide ::testing from the harness.
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "services/store/test_postgres.h"
#include "sim/ecs/rules_version.h"
#include "tests/durability/eventually.h"
#include "tests/fixtures/recorded_hashes.h"

namespace tactus::testing {
namespace {

using e2e::JsonValue;
using e2e::Prints;
using ::testing::_;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct Left {
  std::string store;
  // "crashed" or "stopped".
  std::string how;
  // The one that it left its worlds in.
  int64_t epoch;
};

void PrintTo(const Left& left, std::ostream* out) { *out << left.store << "_" << left.how; }

class UpgradeTest : public RealServerTest, public ::testing::WithParamInterface<Left> {
 protected:
  void SetUp() override {
    std::filesystem::create_directory_symlink(std::filesystem::absolute(fixtures::kRules1),
                                              folder_ / "rules1");
    ASSERT_EQ(hashes_.size(), 4);
    if (GetParam().store == "sqlite") {
      ASSERT_THAT(Shell("tar -xzf rules1/" + GetParam().how + ".tar.gz"), Prints(_));
      store_ = "--data " + GetParam().how;
    } else {
      TestPostgres& postgres = TestPostgres::Shared();
      const std::string url = postgres.FreshDatabase();
      ASSERT_THAT(Shell(absl::StrCat("gzip -dc rules1/crashed.sql.gz | ", postgres.Program("psql"),
                                     " --dbname='", url, "' --no-psqlrc --set=ON_ERROR_STOP=1")),
                  Prints(_));
      store_ = "--store '" + url + "'";
    }
    KillAndStart();
  }

  void KillAndStart() {
    server_ = {};
    // Leases end at once, whatever this machine takes the date to be.
    if (GetParam().store == "postgres")
      TestPostgres::Shared().RunSql("UPDATE tactus.servers SET expire_micros = 1");
    server_ = Start(store_);
    for (const auto& entry : hashes_) ASSERT_TRUE(Eventually([&] { return server_.Get(entry.first).ok(); }));
  }

  template <class... Words>
  JsonValue Call(const Words&... words) const {
    return TactusJson(absl::StrCat(words..., " --server ", server_.address));
  }

  // Exports the world's whole past as NAME.replay, and checks it against what the old server had.
  void ExpectItsPastReplays(const std::string& world) const {
    Call("world replay ", world, " ", world, ".replay");
    const JsonValue now = Call("world get ", world);
    for (const auto& [tick, hash] : hashes_.at(world)) {
      // A paused world was upgraded in the last frame of its present tick.
      EXPECT_EQ(TactusJson(absl::StrCat("replay ", world, ".replay --tick ", tick))["hash"].text(),
                tick == now["tick"].integer() ? now["hash"].text() : hash)
          << world << " at tick " << tick;
    }
  }

  // Compares a save with a tick of a replay. It goes field by field, since a record that has gained a field
  // has another hash under the newest rules.
  void ExpectSameWorld(const std::string& world, const std::string& save, const std::string& replay,
                       int64_t tick) const {
    Call("save export ", world, " ", save, " kept.save");
    TactusJson(absl::StrCat("replay ", replay, ".replay --save past.save --tick ", tick));
    EXPECT_THAT(Tactus("diff kept.save past.save"), Prints("")) << replay << " at tick " << tick;
  }

  const fixtures::RecordedHashes hashes_ = fixtures::ReadRecordedHashes(fixtures::kRules1, GetParam().store);
  std::string store_;
  RealServer server_;
};

TEST_P(UpgradeTest, EveryWorldGoesOnUnderTheNewestRulesInANewEpoch) {
  for (const auto& [world, hashes] : hashes_) {
    const JsonValue got = Call("world get ", world);
    EXPECT_EQ(got["state"].text(), world == "meadow" && GetParam().how == "crashed" ? "running" : "paused");
    EXPECT_EQ(got["rules_version"].integer(), kRulesVersion);
    EXPECT_EQ(got["epoch"].integer(), GetParam().epoch + 1);
    EXPECT_EQ(got["oldest_tick"].integer(), 0);
    EXPECT_GE(got["tick"].integer(), hashes.rbegin()->first);
    EXPECT_TRUE(Eventually([&] {
      return Tactus("world log " + world + " --server " + server_.address)
                 .out.find("upgraded to built-in rules") != std::string::npos;
    }));
  }
  // The arena's records have gained no field.
  EXPECT_EQ(Call("world get arena")["hash"].text(), hashes_.at("arena").rbegin()->second);
  EXPECT_THAT(Call("world get meadow")["players"].Integers("player"), ElementsAre(0, 1));
  EXPECT_THAT(Tactus("world log pinches --server " + server_.address), Prints(HasSubstr("set PathPoints")));
}

TEST_P(UpgradeTest, ThePastAndTheSavesAreWhole) {
  Call("world pause meadow");
  for (const auto& entry : hashes_) {
    const std::string& world = entry.first;
    ExpectItsPastReplays(world);
    // In the meadow a marker is still appearing at that tick, which pausing the fork must not cut short.
    const std::string fork = world + "-fork";
    EXPECT_EQ(Call("world fork ", world, " ", fork, " --tick 333")["rules_version"].integer(), kRulesVersion);
    Call("save create ", fork, " now");
    ExpectSameWorld(fork, "now", world, 333);

    EXPECT_THAT(Call("save list ", world).Texts("id"), ElementsAre("early"));
    ExpectSameWorld(world, "early", world, 250);
    const JsonValue restored = Call("save restore ", world, " early");
    EXPECT_EQ(restored["tick"].integer(), 250);
    EXPECT_EQ(restored["rules_version"].integer(), kRulesVersion);
  }
}

TEST_P(UpgradeTest, AHistoryThatSpansBothRulesSurvivesACrashAndReplays) {
  Call("world pause meadow");
  std::map<std::string, std::string> stepped;
  for (const auto& entry : hashes_)
    stepped[entry.first] = Call("world step ", entry.first, " 200")["hash"].text();
  KillAndStart();
  for (const auto& [world, hash] : stepped) {
    EXPECT_EQ(Call("world get ", world)["hash"].text(), hash);
    Call("world replay ", world, " both.replay");
    EXPECT_EQ(TactusJson("replay both.replay")["hash"].text(), hash);
    EXPECT_EQ(TactusJson("replay both.replay --tick 600")["hash"].text(), hashes_.at(world).at(600));
  }
}

INSTANTIATE_TEST_SUITE_P(Rules1, UpgradeTest,
                         ::testing::Values(Left{"sqlite", "crashed", 1}, Left{"sqlite", "stopped", 2},
                                           Left{"postgres", "crashed", 1}),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace tactus::testing
