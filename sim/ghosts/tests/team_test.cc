// The audiences that depend on a team. property_test.cc checks their values in random worlds.
#include <gtest/gtest.h>

#include <vector>

#include "sim/ghosts/tests/ghost_game.h"

namespace tactus::test {
namespace {

// Players 0 and 1 are of team 0, and players 2 and 3 of team 1. Each owns a quarter of the ghosts.
struct TwoTeams {
  explicit TwoTeams(int ghosts) {
    for (PlayerId player = 0; player < 4; ++player) {
      EXPECT_TRUE(Apply(server.world, {JoinCommand{player, player / 2}}).status.ok());
      clients.emplace_back(server, GhostStreamOptions{.player = player});
    }
    for (int64_t i = 0; i < ghosts; ++i) server.edit().Spawn(kDot, GhostOwner{i % 4}, Plan{i, i, i});
    server.Tick();
  }

  // The section that has the ghosts of others.
  const GhostSection* SharedSectionOf(size_t client) {
    return clients[client].Send().snapshot->sections[0].get();
  }

  Server server{GhostContent({}, TeamGame())};
  std::vector<Client> clients;
};

TEST(TeamAudienceTest, TeammatesShareOneSection) {
  TwoTeams teams(40);
  EXPECT_EQ(teams.SharedSectionOf(0), teams.SharedSectionOf(1));
  EXPECT_EQ(teams.SharedSectionOf(2), teams.SharedSectionOf(3));
  EXPECT_NE(teams.SharedSectionOf(0), teams.SharedSectionOf(2));
}

TEST(TeamAudienceTest, AnEnemysBytesAreTheSameWhateverTheSecretsAreAndWheneverTheyChange) {
  for (const int ghosts : {4, 400}) {
    TwoTeams quiet(ghosts), busy(ghosts);
    for (int64_t tick = 0; tick < 12; ++tick) {
      busy.server.edit().Each([&](Plan& plan, const GhostOwner& owner) {
        if (owner.player < 2 && tick % 3 == 0) plan.team = plan.team_if_owned = tick * 1000;
      });
      busy.server.Tick();
      quiet.server.Tick();
      EXPECT_EQ(busy.clients[2].Send().bytes, quiet.clients[2].Send().bytes) << tick;
    }
  }
}

TEST(TeamAudienceTest, TheSchemaHasOnlyTheAudiencesOfFormat1) {
  const TwoTeams teams(0);
  const auto schema = *GhostSchema::Decode(teams.server.replicator->schema()->Encode());
  EXPECT_EQ(schema->components()[schema->FindComponent("Password").value()].send.audience, Audience::kAll);
}

}  // namespace
}  // namespace tactus::test
