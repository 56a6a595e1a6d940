#include "sim/systems/prediction/seeds.h"

#include <gtest/gtest.h>

#include "sim/ecs/world_editor.h"
#include "sim/ecs/world_internals.h"
#include "sim/systems/builtins.h"
#include "sim/systems/prediction.h"
#include "sim/systems/prediction/client_content.h"
#include "sim/systems/prediction/sip_hash.h"

namespace tactus::internal {
namespace {

std::shared_ptr<const Content> SeededContent(uint64_t seed) {
  return *Content::Create(*BuildGame(), {.seed = seed});
}

// The reference implementation's vectors, whose key and messages are the bytes 0, 1, 2 and so on.
TEST(SipHashTest, ItGivesThePublishedResults) {
  constexpr uint64_t kLow = 0x0706'0504'0302'0100, kHigh = 0x0f0e'0d0c'0b0a'0908;
  EXPECT_EQ(SipHash({kLow, kHigh}, {}), 0x726f'db47'dd0e'0e31);
  EXPECT_EQ(SipHash({kLow, kHigh}, {kLow}), 0x93f5'f579'9a93'2462);
  EXPECT_EQ(SipHash({kLow, kHigh}, {kLow, kHigh}), 0x3f2a'cc7f'57c2'9bdb);
}

TEST(SeedsTest, AClientsSeedsAreTheServersAndDifferWithTheWorldsSeed) {
  for (const uint64_t seed : {uint64_t{0}, uint64_t{1}, UINT64_MAX}) {
    const auto server = SeededContent(seed);
    const auto client = *ClientContent(*server, 7);
    EXPECT_EQ(SharedSeed(*client), SharedSeed(*server));
    EXPECT_EQ(PlayerSeed(*client, 7), PlayerSeed(*server, 7));
    EXPECT_NE(PlayerSeed(*server, 7), PlayerSeed(*server, 8));
    EXPECT_NE(SharedSeed(*server), SharedSeed(*SeededContent(seed + 1)));
    EXPECT_TRUE((*PublicContent(*client))->data_prototypes().empty());
  }
}

TEST(SeedsTest, AStreamThatRules1SeededGoesOnUnderRules2) {
  constexpr uint64_t kSeed = 12'345;
  World world = *World::Create({SeededContent(kSeed)});
  const WorldEditor<> edit(world);
  const Ghost predicted{.mode = GhostMode::kPredicted};
  const Entity used = edit.Spawn(predicted, RandomStream()), unused = edit.Spawn(predicted, RandomStream());
  const auto seed_under_rules1 = [](Entity entity) { return Random(kSeed, entity.id()).NextU64() | 1; };

  WorldInternals::CoreOf(world).data().rules_version = 1;
  EXPECT_EQ(NextRandom(edit, used), Random(seed_under_rules1(used), 0));
  WorldInternals::CoreOf(world).data().rules_version = 2;
  EXPECT_EQ(NextRandom(edit, used), Random(seed_under_rules1(used), 1));
  EXPECT_NE(NextRandom(edit, unused), Random(seed_under_rules1(unused), 0));
}

}  // namespace
}  // namespace tactus::internal
