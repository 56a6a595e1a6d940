#include "sim/netplay/diagnosis/state_diff.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "sim/base/bytes.h"
#include "sim/base/hasher.h"
#include "sim/ecs/testing/busy_game.h"
#include "sim/ecs/testing/test_world.h"

namespace tactus::test {
namespace {

using Lines = std::vector<std::string>;

StateDump Dump(const World& world) {
  StateDump dump;
  dump.Capture(world.state());
  return dump;
}

Entity Id(uint32_t slot) { return {Domain::kGame, slot, 0}; }

// Two worlds with grunts 1 to 3 and bomb 4.
class StateDiffTest : public testing::Test {
 protected:
  StateDiffTest() {
    Both({SpawnCommand{.prototype = kGrunt, .count = 3}});
    Both({SpawnCommand{.prototype = kBomb}});
  }

  static void Do(World& world, const Command& command) {
    ASSERT_EQ(Apply(world, command).status.message(), "");
  }
  void Both(const Command& command) { Do(a_, command), Do(b_, command); }

  Lines Differences(size_t most = 100) {
    const StateDiff diff =
        *DiffStates(a_.state().content(), Dump(a_), *StateDump::Decode(Dump(b_).Encode()), most);
    Lines lines;
    lines.reserve(diff.differences.size());
    for (const StateDifference& difference : diff.differences)
      lines.push_back(ToString(difference, "a", "b"));
    total_ = diff.total;
    return lines;
  }

  World a_ = MakeWorld();
  World b_ = MakeWorld({.chunk_shift = 1});
  size_t total_ = 0;
};

TEST_F(StateDiffTest, ChunkSizeFrameNumberAndClientComponentsAreNoDifference) {
  World client = MakeWorld({.role = WorldOptions::Role::kClient});
  Do(client, {SpawnCommand{.prototype = kGrunt, .count = 3}});
  Do(client, {SpawnCommand{.prototype = kBomb}});
  Do(client, {SpawnCommand{.prototype = kLamp}});
  Both({SpawnCommand{.prototype = kLamp}});
  Do(b_, {PauseCommand()});
  EXPECT_EQ(Differences(), Lines());
  EXPECT_EQ(Dump(a_).Fingerprint(), Dump(b_).Fingerprint());
  EXPECT_EQ(Dump(a_).Fingerprint(), Dump(client).Fingerprint());
}

TEST_F(StateDiffTest, AFieldIsNamedByItsFullPathWithExactValues) {
  Everything all = FullEverything();
  all.entity = *all.target = Id(1);
  Do(a_, {UpdateCommand{.entity = Id(2), .set = {ToPatch(all)}}});
  all.vec3.y += Fixed::Epsilon();
  all.weapon.reset();
  all.loot[1]->count = 8;
  all.team = Team::kBlue;
  all.text = "a\"\x1b";
  Do(b_, {UpdateCommand{.entity = Id(2), .set = {ToPatch(all)}}});
  const std::string at = "Foot soldier (Grunt, 2) Everything.";
  EXPECT_EQ(Differences(), (Lines{at + "vec3.y: 4 (a) vs 4.00002 (b)", at + "weapon: Sword (a) vs none (b)",
                                  at + "loot[1].count: 9 (a) vs 8 (b)", at + "team: green (a) vs blue (b)",
                                  at + R"(text: "héllo wrld" (a) vs "a\"\x1b" (b))"}));
}

TEST_F(StateDiffTest, BuffersEnableBitsAndMissingComponentsAreNamed) {
  Do(b_, {UpdateCommand{.entity = Id(4), .set = {{&TypeOf<Waypoint>(), {1, 5, 6}}}}});
  Do(b_, {UpdateCommand{.entity = Id(3), .set = {{&TypeOf<Shield>(), {5}, 0, true}}}});
  Do(b_, {UpdateCommand{.entity = Id(1), .remove = {&TypeOf<Health>()}}});
  EXPECT_EQ(Differences(),
            (Lines{"Foot soldier (Grunt, 1) Health: {current: 100, max: 100} (a) vs absent (b)",
                   "Foot soldier (Grunt, 3) Shield (enabled): false (a) vs true (b)",
                   "Bomb (Bomb, 4) Path.size: 2 (a) vs 3 (b)", "Bomb (Bomb, 4) Path[1].x: 2 (a) vs 5 (b)",
                   "Bomb (Bomb, 4) Path[2]: absent (a) vs {x: 6} (b)"}));
}

TEST_F(StateDiffTest, TheTickComesFirstThenMissingEntities) {
  Do(a_, {DespawnCommand{{Id(1)}}});
  RunTicks(b_, 1);
  EXPECT_EQ(Differences(),
            (Lines{"tick: 0 (a) vs 1 (b)", "Foot soldier (Grunt, 1): absent (a) vs present (b)",
                   "free game ids[0]: 4294967297 (a) vs absent (b)"}));
}

TEST_F(StateDiffTest, IterationOrderAloneIsADifference) {
  Do(b_, {UpdateCommand{.entity = Id(1), .set = {ToPatch(Hostile())}}});
  Do(b_, {UpdateCommand{.entity = Id(1), .remove = {&TypeOf<Hostile>()}}});
  const Lines lines = Differences();
  ASSERT_EQ(lines.size(), 1u);
  EXPECT_TRUE(lines[0].starts_with("game iteration order[") && lines[0].ends_with("1 (a) vs 3 (b)"))
      << lines[0];
}

TEST_F(StateDiffTest, ManyValuesDoNotCrowdOutTheRandomState) {
  Do(a_, {SpawnCommand{.prototype = kGrunt, .count = 50}});
  Do(b_, {SpawnCommand{.prototype = kGrunt, .count = 50, .area = Box{{1, 1, 1}, {9, 9, 9}}}});
  const Lines lines = Differences(3);
  ASSERT_EQ(lines.size(), 3u);
  EXPECT_TRUE(lines[0].starts_with("Foot soldier (Grunt, 5) Position.value.x: 0 (a) vs ")) << lines[0];
  EXPECT_TRUE(lines[2].starts_with("random state: ")) << lines[2];
  EXPECT_EQ(total_, 151u);
}

TEST(StateDumpTest, ABusyWorldSurvivesEncodingOnEveryTick) {
  World world = MakeBusyWorld();
  StateDump dump;
  for (int tick = 1; tick <= 100; ++tick) {
    RunTicks(world, 1);
    dump.Capture(world.state());
    const std::string bytes = dump.Encode();
    const StateDump decoded = *StateDump::Decode(bytes);
    ASSERT_EQ(decoded.tick(), tick);
    ASSERT_EQ(decoded.frame(), world.state().frame());
    ASSERT_EQ(decoded.Fingerprint(), Dump(Reloaded(world, {.chunk_shift = 2})).Fingerprint());
    ASSERT_LT(bytes.size(), dump.byte_size() / 2);
  }
  EXPECT_EQ(StateDump::Decode(dump.Encode(), 64).status().code(), ErrorCode::kResourceExhausted);
}

TEST(StateDumpTest, ADeltaTurnsAnyDumpIntoAnother) {
  World world = MakeBusyWorld();
  std::vector<StateDump> dumps(1);
  for (int i = 0; i < 12; ++i) {
    dumps.push_back(Dump(world));
    RunTicks(world, i);
  }
  dumps.push_back(*StateDump::Decode(dumps.back().Encode()));
  dumps.push_back(Dump(Reloaded(world)));
  for (const StateDump& from : dumps) {
    for (const StateDump& to : dumps) {
      const StateDump rebuilt = from.ApplyDelta(from.DeltaTo(to));
      ASSERT_EQ(rebuilt.frame(), to.frame());
      ASSERT_EQ(rebuilt.Fingerprint(), to.Fingerprint());
    }
  }
}

TEST(StateDumpTest, ADamagedDumpIsRefusedOrHasADifference) {
  World world = MakeBusyWorld();
  RunTicks(world, 40);
  const StateDump dump = Dump(world);
  const std::string good = dump.Encode();
  Random random(1);
  int compared = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string bytes = good.substr(0, good.size() - 8);
    bytes[static_cast<size_t>(random.NextU64() % bytes.size())] ^=
        static_cast<char>(1 << random.NextU64() % 8);
    ASSERT_EQ(StateDump::Decode(bytes + good.substr(bytes.size())).status().code(), ErrorCode::kDataLoss);
    ByteWriter(bytes).Word(HashBytes(bytes));
    const Result<StateDump> decoded = StateDump::Decode(bytes);
    if (!decoded.ok()) continue;
    const Result<StateDiff> diff = DiffStates(world.state().content(), dump, *decoded, 1000);
    if (!diff.ok()) continue;
    ++compared;
    ASSERT_EQ(diff->total == 0, decoded->Fingerprint() == dump.Fingerprint());
    for (const StateDifference& difference : diff->differences) ASSERT_NE(difference.left, difference.right);
  }
  EXPECT_GT(compared, 500);
}

}  // namespace
}  // namespace tactus::test
