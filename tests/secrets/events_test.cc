#include "tests/secrets/espionage.h"

namespace tactus::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Editor = WorldEditor<>;
using EventsTest = SecretsTest;

Report WitnessedBy(int64_t number, Entity witness) {
  Report report{number};
  EXPECT_TRUE(report.witnesses.Append({}));
  EXPECT_TRUE(report.witnesses.Append({witness}));
  return report;
}

TEST_F(EventsTest, OneThatNamesAHiddenEntityAtAnyDepthGoesOnlyToThoseWhoMaySeeIt) {
  Start();
  const Entity spy = Spawn("Spy"), scout = Spawn("Scout"), unit = Spawn("Unit"), prop = Spawn("Prop");
  Edit([=](Editor world) {
    world.Notify(Report{1, spy});
    world.Notify(Report{2, scout});
    world.Notify(WitnessedBy(3, spy));
    world.Notify(Report{4, world.ChildrenOf(spy)[0].entity});
    world.Notify(Report{5, unit});
    world.Notify(Report{6, prop});
    world.Notify(Report{7});
  });
  EXPECT_THAT(Heard(owner_), ElementsAre(1, 2, 3, 4, 5, 6, 7));
  EXPECT_THAT(Heard(ally_), ElementsAre(2, 5, 6, 7));
  EXPECT_THAT(Heard(enemy_), ElementsAre(5, 6, 7));
  EXPECT_THAT(Heard(spectator_), ElementsAre(5, 6, 7));
  EXPECT_EQ((*enemy_)->stats().missed_events, 0);
}

TEST_F(EventsTest, ADespawnedEntityIsAsHiddenAsItWas) {
  Start();
  const Entity spy = Spawn("Spy"), scout = Spawn("Scout"), unit = Spawn("Unit");
  Entity child;
  Edit([&](Editor world) {
    child = world.ChildrenOf(spy)[0].entity;
    world.Notify(Report{1, spy});
    for (const Entity entity : {spy, scout, unit}) world.Despawn(entity);
    world.Notify(Report{2, scout});
    world.Notify(Report{3, child});
    world.Notify(Report{4, unit});
    const Entity brief = world.Spawn(EntityProtoId("Scout"));
    world.Despawn(brief);
    world.Notify(Report{5, brief});
  });
  Spawn("Unit");  // It takes one of their slots.
  Edit([&](Editor world) {
    world.Notify(Report{6, child});
    world.Notify(Report{7, scout});
    world.Notify(Report{8, unit});
  });
  EXPECT_THAT(Heard(owner_), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
  EXPECT_THAT(Heard(ally_), ElementsAre(2, 4, 5, 7, 8));
  EXPECT_THAT(Heard(enemy_), ElementsAre(4, 8));
}

TEST_F(EventsTest, TheGamesRuleHidesAnEntityAsItIsWhenTheTickEndsOrItIsDespawned) {
  Start(Rule::kHideCloaked);
  const Entity appears = Spawn("Unit", GhostOwner{1}, Cloak()), vanishes = Spawn("Unit", GhostOwner{1});
  const Entity dies_cloaked = Spawn("Unit", Cloak()), dies_in_sight = Spawn("Unit");
  Edit([=](Editor world) {
    world.Notify(Report{1, appears});
    world.Remove<Cloak>(appears);
    world.Notify(Report{2, vanishes});
    world.Add<Cloak>(vanishes);
    world.Despawn(dies_cloaked);
    world.Despawn(dies_in_sight);
    world.Notify(Report{3, dies_cloaked});
    world.Notify(Report{4, dies_in_sight});
  });
  EXPECT_THAT(Heard(owner_), ElementsAre(1, 2, 4));
  EXPECT_THAT(Heard(enemy_), ElementsAre(1, 4));
  EXPECT_THAT(Heard(spectator_), ElementsAre(1, 4));
}

TEST_F(EventsTest, WhatChangesBeforeASlowClientsSnapshotIsSentChangesNothing) {
  Start(Rule::kHideCloaked);
  const Entity appears = Spawn("Unit", Cloak()), vanishes = Spawn("Unit");
  enemy_->frozen = true;
  Settle();  // Its window of unacknowledged snapshots fills.
  Edit([=](Editor world) {
    world.Notify(Report{1, appears});
    world.Notify(Report{2, vanishes});
  });
  Edit([=](Editor world) {
    world.Remove<Cloak>(appears);
    world.Add<Cloak>(vanishes);
  });
  enemy_->frozen = false;
  Settle();
  EXPECT_EQ((*enemy_)->stats().reconnects, 0);
  EXPECT_THAT(Heard(enemy_), ElementsAre(2));
}

TEST_F(EventsTest, AnEntityOutsideTheViewIsNotHiddenButIsNotSeen) {
  Start(Rule::kNone, "replication: {max_view_radius: 10}");
  (*ally_)->SetView({.center = {100, 0, 0}});
  const Entity far = Spawn("Unit", Position{{100, 0, 0}}), prop = Spawn("Prop");
  Edit([=](Editor world) {
    world.Notify(Report{1, far});
    world.Notify(Report{2}, Recipients::WhoSee(prop));
    world.Notify(Report{3}, Recipients::WhoSee(far));
  });
  Edit([=](Editor world) {
    world.Despawn(far);
    world.Notify(Report{4}, Recipients::WhoSee(far));
  });
  EXPECT_THAT(Heard(ally_), ElementsAre(1, 3, 4));
  EXPECT_THAT(Heard(enemy_), ElementsAre(1));
}

TEST_F(EventsTest, AnEntityBeyondAViewThatTheWorldEnforcesIsHidden) {
  Start(Rule::kHideCloaked, "replication: {max_view_radius: 10, free_view: false}");
  Spawn("Unit", GhostOwner{1});
  Spawn("Unit", GhostOwner{3}, Position{{100, 0, 0}});
  (*enemy_)->SetView({.radius = 1});
  const Entity far = Spawn("Unit", Position{{105, 0, 0}});
  const Entity beacon = Spawn("Unit", Position{{105, 0, 0}}, Ghost{.always_relevant = true});
  Edit([=](Editor world) {
    world.Notify(Report{1, far});
    world.Notify(Report{2, beacon});
  });
  Edit([=](Editor world) {
    world.Despawn(far);
    world.Notify(Report{3, far});
  });
  EXPECT_THAT(Heard(enemy_), ElementsAre(1, 2, 3));
  for (const Player* elsewhere : {owner_, ally_, spectator_}) EXPECT_THAT(Heard(elsewhere), ElementsAre(2));
}

TEST_F(EventsTest, APlayerThatHasResumedStillHearsOfADespawnedEntityThatItSaw) {
  Start(Rule::kHideCloaked);
  const Entity seen = Spawn("Unit"), cloaked = Spawn("Unit", Cloak());
  Edit([=](Editor world) {
    world.Despawn(seen);
    world.Despawn(cloaked);
  });
  enemy_->pipe().Break();
  Settle();
  Settle();
  ASSERT_EQ((*enemy_)->stats().reconnects, 1);
  Edit([=](Editor world) {
    world.Notify(Report{1, seen});
    world.Notify(Report{2, cloaked});
  });
  EXPECT_THAT(Heard(enemy_), ElementsAre(1));
}

TEST_F(EventsTest, AnAddressRevealsAHiddenEntityOnlyIfItSaysSo) {
  Start();
  const Entity spy = Spawn("Spy");
  Edit([=](Editor world) {
    world.Notify(Report{1, spy}, 3);
    world.Notify(Report{2, spy}, Recipients::Player(3).EvenIfHidden());
    world.Notify(Report{3, spy}, Recipients::Team(1));
    world.Notify(Report{4, spy}, Recipients::Team(1).EvenIfHidden());
    world.Notify(Report{5, spy}, Recipients::All());
  });
  EXPECT_THAT(Heard(owner_), ElementsAre(3, 4, 5));
  EXPECT_THAT(Heard(ally_), ElementsAre(4, 5));
  EXPECT_THAT(Heard(enemy_), ElementsAre(2, 5));
  EXPECT_THAT(Heard(spectator_), ElementsAre(5));
}

TEST_F(EventsTest, APredictedOneIsConfirmedForItsOwnerAndOneForOthersIsNeverPredicted) {
  Start(Rule::kHideCloaked);
  const Entity die = Spawn("Die", GhostOwner{1}, Cloak());
  Do([=](Editor world) {
    world.Notify(Report{1, die});
    world.Notify(Report{2}, Recipients::Team(1));
    world.Notify(Report{3}, Recipients::Team(2));
    world.Despawn(die);
  });
  EXPECT_THAT(Heard(owner_, EventStatus::kPredicted), ElementsAre(1, 2));
  EXPECT_THAT(Heard(owner_), ElementsAre(1, 2));
  EXPECT_THAT(Heard(owner_, EventStatus::kCancelled), IsEmpty());
  EXPECT_THAT(Heard(enemy_), ElementsAre(3));
}

class AddressTest : public SecretsTest, public ::testing::WithParamInterface<ClientMode> {};

TEST_P(AddressTest, EveryKindOfClientHonoursIt) {
  Start(Rule::kHideCloaked, "play: {modes: [ghost, lockstep, rollback]}", GetParam());
  Do([](Editor world) {
    const Entity scout = world.Spawn(EntityProtoId("Scout"));
    const Entity cloaked = world.Spawn(EntityProtoId("Unit"), GhostOwner{3}, Cloak());
    world.Notify(Report{1}, 2);
    world.Notify(Report{2}, Recipients::Team(1));
    world.Notify(Report{3}, Recipients::Team(2));
    world.Notify(Report{4}, Recipients::WhoSee(scout));
    world.Notify(Report{5}, Recipients::WhoSee(cloaked));
    world.Notify(Report{6}, Recipients::All());
    world.Despawn(scout);
  });
  EXPECT_THAT(Heard(owner_), ElementsAre(2, 4, 6));
  EXPECT_THAT(Heard(ally_), ElementsAre(1, 2, 4, 6));
  EXPECT_THAT(Heard(enemy_), ElementsAre(3, 5, 6));
  EXPECT_THAT(Heard(spectator_), ElementsAre(6));
}

INSTANTIATE_TEST_SUITE_P(Modes, AddressTest,
                         ::testing::Values(ClientMode::kGhost, ClientMode::kLockstep, ClientMode::kRollback));

TEST_F(EventsTest, NothingIsHiddenFromAClientThatHasTheWholeWorld) {
  Start(Rule::kNone, "play: {modes: [lockstep]}", ClientMode::kLockstep);
  Do([](Editor world) { world.Notify(Report{1, world.Spawn(EntityProtoId("Spy"))}); });
  EXPECT_THAT(Heard(enemy_), ElementsAre(1));
}

}  // namespace
}  // namespace tactus::testing
