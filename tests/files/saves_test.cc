// Saves and replays as files, through the real command.

#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "services/journal/history.h"
#include "sim/ecs/testing/busy_game.h"
#include "sim/ecs/testing/test_world.h"
#include "tests/e2e/harness.h"

namespace tactus::e2e {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class FilesTest : public HiveTest {
 protected:
  std::string HashOf(const std::string& world) const { return CallJson("world get " + world)["hash"].text(); }
};

TEST_F(CommandTest, ASaveOfEveryTickOfABusyRunGoesOnAlikeInANewProcess) {
  constexpr int kSaves = 60;
  UseProgram("tests/files/run_busy_save");
  World saved = test::MakeBusyWorld();
  World ahead = test::MakeBusyWorld();
  test::RunTicks(ahead, 500);
  for (int tick = 0; tick < kSaves; ++tick, test::RunTicks(saved, 1), test::RunTicks(ahead, 1)) {
    WriteFile("save", ArchiveWorld(saved.state()).value());
    ASSERT_THAT(Tactus("<save"), Prints(absl::StrCat(ahead.state().Hash()))) << tick;
  }
}

TEST_F(FilesTest, AnExportedSaveNeedsNoSceneOnAnotherServer) {
  const std::string hash = CallJson("world step hive 100")["hash"].text();
  CallJson("save create hive first");
  EXPECT_EQ(CallJson("save export hive first a.save")["size_bytes"].integer(),
            std::ssize(ReadFile("a.save")));
  const std::string later = CallJson("world step hive 200")["hash"].text();
  Shell("rm hive.yaml");
  RestartServer("--data other");
  EXPECT_EQ(CallJson("save import copy a.save")["hash"].text(), hash);
  RestartServer("--data other");
  EXPECT_EQ(CallJson("world step copy 200")["hash"].text(), later);
  EXPECT_THAT(Call("save import copy a.save"), FailsWith("ALREADY_EXISTS", "--replace"));
  EXPECT_EQ(HashOf("copy"), later);
  EXPECT_EQ(CallJson("save import copy a.save --replace")["hash"].text(), hash);
}

TEST_F(FilesTest, AFileOfManyPartsComesBackWhole) {
  WriteFile("many.yaml",
            "prototypes: [{type: entity, id: Dot}]\nspawn: [{prototype: Dot, count: 150000, "
            "area: {min: [0, 0, 0], max: [9999, 9999, 9999]}}]\n");
  const std::string hash = CallJson("world create many many.yaml --paused")["hash"].text();
  CallJson("save create many s");
  EXPECT_GT(CallJson("save export many s a.save")["size_bytes"].integer(), 1 << 20);
  EXPECT_EQ(CallJson("save import copy a.save")["hash"].text(), hash);
  CallJson("world replay copy a.replay");
  EXPECT_EQ(TactusJson("replay a.replay")["hash"].text(), hash);
}

TEST_F(FilesTest, AFailedExportLeavesTheFileThatWasThere) {
  WriteFile("out/a", "precious");
  EXPECT_THAT(Call("save export hive none out/a"), FailsWith("NOT_FOUND", "no save 'none'"));
  EXPECT_THAT(Call("world replay none out/a"), FailsWith("NOT_FOUND", "none"));
  EXPECT_THAT(Call("world replay hive out/a --from-tick 1"), FailsWith("OUT_OF_RANGE", "the newest is 0"));
  EXPECT_THAT(Call("world replay hive /dev/full"), FailsWith("RESOURCE_EXHAUSTED", "/dev/full"));
  EXPECT_THAT(Shell("ls out; cat out/*"), Prints("a\nprecious"));
}

TEST_F(FilesTest, AReplayShowsEachTickAsTheServerHadIt) {
  CallJson("world step hive 40");
  CallJson("entity spawn hive Bee --at 3,4");
  const std::string at_40 = HashOf("hive");
  CallJson("save create hive s");
  CallJson("save export hive s server.save");
  const std::string at_100 = CallJson("world step hive 60")["hash"].text();
  CallJson("world replay hive a.replay");
  StopServer();

  const JsonValue whole = TactusJson("replay a.replay --threads 2");
  EXPECT_EQ(whole["tick"].integer(), 100);
  EXPECT_EQ(whole["hash"].text(), at_100);
  EXPECT_GE(whole["hashes_checked"].integer(), 3);
  const JsonValue sought = TactusJson("replay a.replay --tick 40 --entities --save replayed.save");
  EXPECT_EQ(sought["hash"].text(), at_40);
  EXPECT_EQ(std::ssize(sought["entity_list"]), sought["entities"].integer());
  EXPECT_THAT(Tactus("diff server.save replayed.save"), Prints(""));
  const Outcome text = Tactus("replay a.replay --tick 40 --entities");
  EXPECT_THAT(text, Prints(AllOf(HasSubstr(at_40), HasSubstr("[3, 4, 0]"))));
  EXPECT_EQ(text.err, "") << "no progress bar without a terminal";
  EXPECT_THAT(Shell("TERM=xterm script -qec 'bazel-bin/tactus replay a.replay' /dev/null </dev/null"),
              Prints(AllOf(HasSubstr(" of 100 ticks\r\x1b[K"), HasSubstr(at_100))));

  WriteFile("cut", ReadFile("a.replay").substr(0, 200));
  EXPECT_THAT(Tactus("replay cut"), FailsWith("DATA_LOSS", "cut: the replay is damaged"));
  EXPECT_THAT(Tactus("replay a.replay --tick 101"), FailsWith("OUT_OF_RANGE", "its last is 100"));
  EXPECT_THAT(Tactus("replay server.save"), FailsWith("INVALID_ARGUMENT", "it is a save"));
  EXPECT_THAT(Tactus("replay missing"), FailsWith("NOT_FOUND", "missing"));
  EXPECT_THAT(Tactus("replay examples"), FailsWith("FAILED_PRECONDITION", "cannot read it"));
  EXPECT_THAT(Tactus("replay a.replay --save ./a.replay"), IsUsageError("would overwrite the replay"));
}

TEST_F(FilesTest, AReplayOfARunningWorldEndsWithItsHash) {
  CallJson("world step hive 10");
  CallJson("world resume hive");
  CallJson("world replay hive a.replay");
  const JsonValue played = TactusJson("replay a.replay");
  EXPECT_GE(played["tick"].integer(), 10);
  EXPECT_GE(played["hashes_checked"].integer(), 2);
}

class ChangingGameTest : public ServerTest {
 protected:
  void SetUp() override {
    UseProgram("tests/files/changing");
    setenv("BUILD", "first", 1);
    StartServer();
    WriteFile("mine.yaml",
              "prototypes: [{type: entity, id: Ruby, components: [{type: Gem, shine: 1, weight: 20}]}]\n"
              "spawn: [{prototype: Ruby}]\n");
    CallJson("world create mine mine.yaml --paused");
    CallJson("entity update mine 1 Gem.shine=3");
    hash_ = CallJson("world step mine 5")["hash"].text();
    CallJson("save create mine s");
    CallJson("save export mine s a.save");
  }
  void RestartAs(const char* build) {
    setenv("BUILD", build, 1);
    RestartServer();
  }
  int64_t Gem(const std::string& entity, const std::string& field) const {
    return CallJson("entity get " + entity)["components"]["Gem"][field].integer();
  }

  std::string hash_;
};

TEST_F(ChangingGameTest, ADroppedFieldWithNoInstructionIsRefusedAndNothingIsTouched) {
  constexpr char kAdvice[] = R"(DropField("Gem", "weight"))";
  for (int restart = 0; restart < 2; ++restart) {
    RestartAs("careless");
    EXPECT_THAT(Call("world get mine"), Prints(AllOf(HasSubstr("failed"), HasSubstr(kAdvice))));
    EXPECT_THAT(Call("save restore mine s"), FailsWith("FAILED_PRECONDITION", kAdvice));
    EXPECT_THAT(Call("save import mine a.save --replace"), FailsWith("FAILED_PRECONDITION", kAdvice));
  }
  CallJson("world replay mine a.replay");
  EXPECT_THAT(Tactus("replay a.replay"), FailsWith("FAILED_PRECONDITION", "made by 'mine' version 1"));
  RestartAs("first");
  EXPECT_EQ(CallJson("world get mine")["hash"].text(), hash_);
  EXPECT_EQ(TactusJson("replay a.replay")["hash"].text(), hash_);
}

TEST_F(ChangingGameTest, AMigrationAppliesOnceToWorldsSavesFilesAndPrototypes) {
  for (int restart = 0; restart < 2; ++restart) {
    RestartAs("careful");
    EXPECT_EQ(Gem("mine 1", "shine"), 23);
    EXPECT_EQ(Gem("mine 1", "facets"), 8);
  }
  const std::string migrated = CallJson("world get mine")["hash"].text();
  EXPECT_EQ(CallJson("save import copy a.save")["hash"].text(), migrated);
  EXPECT_EQ(CallJson("save restore mine s")["hash"].text(), migrated);
  CallJson("entity spawn mine Ruby");
  EXPECT_EQ(Gem("mine 2", "shine"), 21);
}

}  // namespace
}  // namespace tactus::e2e
