// Animations and stacking.
#include "sim/systems/play_tests/marker_fixture.h"

namespace tactus::test {
namespace {

class MarkerAnimation : public MarkerTest {
 protected:
  // Of the first marker, now and after each of the next ticks, for as long as it exists.
  std::vector<Fixed> Progress(int ticks) {
    std::vector<Fixed> progress;
    for (int tick = 0; !All().empty(); ++tick, RunTicks(world, 1)) {
      progress.push_back(All()[0].progress);
      if (tick == ticks) break;
    }
    return progress;
  }
  Fixed ProgressAt(int seconds) {
    return Find({.include_hidden = true, .now = TimeSpan::Seconds(seconds)}).at(0).progress;
  }

  Entity rock = Spawn({0, 50, 0});
};

TEST_F(MarkerAnimation, AMarkerAppearsAndDisappearsOverTheConfiguredLengths) {
  Send(7, SetMarkerCommand{rock}, true);
  EXPECT_EQ(All().at(0).phase, MarkerPhase::kAppearing);
  EXPECT_EQ(Find({.now = TimeSpan::Milliseconds(1500)}).at(0).progress, 0.375_fx);
  EXPECT_THAT(Progress(4), ElementsAre(0.25_fx, 0.5_fx, 0.75_fx, 1, 1));
  EXPECT_EQ(All().at(0).phase, MarkerPhase::kShown);
  Send(7, ClearMarkerCommand(), true);
  EXPECT_EQ(All().at(0).phase, MarkerPhase::kDisappearing);
  EXPECT_TRUE(Find().empty());
  EXPECT_THAT(Progress(9), ElementsAre(0.5_fx));
}

TEST_F(MarkerAnimation, RemovalWhileAppearingReversesFromThatPointAndSoDoesSettingItAgain) {
  Send(7, SetMarkerCommand{rock}, true);
  const Entity marker = All().at(0).entity;
  RunTicks(world, 2);
  Send(7, ClearMarkerCommand(), true);
  EXPECT_EQ(ProgressAt(3), 0.75_fx);
  EXPECT_EQ(ProgressAt(4), 0.25_fx);
  Send(7, SetMarkerCommand{rock}, true);
  EXPECT_EQ(All().at(0).entity, marker);
  EXPECT_EQ(ProgressAt(4), 0.25_fx);
  EXPECT_THAT(Progress(3), ElementsAre(0.5_fx, 0.75_fx, 1, 1));
}

TEST_F(MarkerAnimation, OneWhoseTargetVanishesDisappearsWhereItWas) {
  Mark(7, rock);
  Step(world, {.commands = {{DespawnCommand{{rock}}}}});
  EXPECT_EQ(All().at(0).position, (Vec3{0, 50, 0}));
  EXPECT_THAT(Progress(9), ElementsAre(1, 0.5_fx));
}

TEST_F(MarkerAnimation, ACoveredMarkerDisappearsButIsKept) {
  Mark(7, rock);
  Send(7, SetMarkerCommand{rock, kFollowed}, true);
  EXPECT_THAT(Progress(2), ElementsAre(0.5_fx, 0, 0));
  Send(7, ClearMarkerCommand{kFollowed}, true);
  EXPECT_THAT(Progress(1), ElementsAre(0.25_fx, 0.5_fx));
}

TEST_F(MarkerAnimation, SkippingItOrALengthOfZeroShowsAndDeletesAtOnce) {
  for (const bool skip : {true, false}) {
    Send(7, SetMarkerCommand{rock, kSelected, skip}, true);
    EXPECT_EQ(All().at(0).phase, MarkerPhase::kShown);
    EXPECT_EQ(All().at(0).progress, 1);
    Send(7, ClearMarkerCommand{kSelected, skip}, true);
    EXPECT_TRUE(All().empty());
    edit().EditSingleton<MarkerSettings>().selected = {.appear = TimeSpan(), .disappear = TimeSpan()};
  }
}

TEST_F(MarkerAnimation, APausedWorldSkipsThoseThatStartAndThoseUnderWay) {
  Mark(8, rock);
  EXPECT_EQ(All().at(0).progress, 1);
  Step(world, {.commands = {{GameCommand{7, ToValue(SetMarkerCommand{rock})}},
                            {GameCommand{8, ToValue(ClearMarkerCommand())}}}});
  ASSERT_EQ(All().size(), 2u);
  Apply(world, {PauseCommand()});
  ASSERT_EQ(All().size(), 1u);
  EXPECT_EQ(All()[0].progress, 1);
}

// From 16 units away, an icon like this has a radius from 1 to 2.
constexpr Icon kAlert = {.min_size = 0.0625_fx, .max_size = 0.125_fx};
constexpr MarkerCamera kCamera = {.position = {0, -16, 0}};

class MarkerStacking : public MarkerTest {
 protected:
  static Icon Alert(uint8_t priority) {
    Icon icon = kAlert;
    icon.priority = priority;
    return icon;
  }
  // Markers have the icon kAlert.
  static World MakePinned() {
    MarkerStyle style = kSlow;
    style.prototype = EntityProtoId("Pin");
    WorldRecipe recipe = Recipe({style, style});
    recipe.prototypes = {{.id = "Pin", .components = {ToValue(kAlert)}}};
    return Make(recipe);
  }
  MarkerStacking() {
    world = MakePinned();
    house = Spawn({});
    Mark(7, house);
  }

  std::vector<Fixed> Heights(MarkerQuery query = {}) {
    query.camera = kCamera;
    std::vector<Fixed> heights;
    for (const MarkerInfo& info : Find(query)) heights.insert(heights.end(), info.stacked_position.z);
    return heights;
  }

  Entity house;
};

TEST_F(MarkerStacking, AMarkerRisesByTheRadiusOfTheLargestIconWhichGrowsWithPriority) {
  EXPECT_THAT(Heights(), ElementsAre(0));
  AddChild(house, Alert(0));
  EXPECT_THAT(Heights(), ElementsAre(1));
  AddChild(house, Alert(51), Position());
  EXPECT_LT(Abs(Heights().at(0) - 1.2_fx), 0.001_fx);
  AddChild(house, Alert(255));
  AddChild(house, Alert(3));
  EXPECT_THAT(Heights(), ElementsAre(2));
}

TEST_F(MarkerStacking, ItRisesAlongTheCamerasUpByMoreFromFartherAwayAndTheWorldIsUntouched) {
  AddChild(house, kAlert);
  const uint64_t hash = world.state().Hash();
  const auto stacked = [this](const MarkerCamera& camera) {
    return Find({.camera = camera}).at(0).stacked_position;
  };
  EXPECT_EQ(stacked({{0, 0, 80}, {30, -40, 0}}), (Vec3{3, -4, 0}));
  EXPECT_EQ(stacked({{0, 0, 8}, {0, 1, 0}}), (Vec3{0, 0.5_fx, 0}));
  EXPECT_EQ(stacked({{0, 0, 8}, {}}), Vec3());
  EXPECT_EQ(Find({.camera = kCamera}).at(0).position, Vec3());
  EXPECT_EQ(Find().at(0).stacked_position, Vec3());
  EXPECT_EQ(world.state().Hash(), hash);
}

TEST_F(MarkerStacking, OnlyIconsAtASquaredDistanceUnderAHundredthCount) {
  const Entity icon = AddChild(house, kAlert, Position{{Fixed::FromRaw(6554), 0, 0}});
  EXPECT_THAT(Heights(), ElementsAre(0));
  edit().Edit<Position>(icon).value.x = Fixed::FromRaw(6553);
  EXPECT_THAT(Heights(), ElementsAre(1));
}

TEST_F(MarkerStacking, DeletedDisabledTemporaryAndOtherEntitiesIconsDoNotCount) {
  Icon preview = kAlert;
  preview.temporary = true;
  AddChild(house, preview);
  edit().SetEnabled<Icon>(AddChild(house, kAlert), false);
  AddChild(Spawn({}), kAlert);
  const Entity deleted = AddChild(house, kAlert, Velocity());
  edit().Each<With<Velocity>>([&](Entity) {
    EXPECT_THAT(Heights(), ElementsAre(1));
    edit().Despawn(deleted);
    EXPECT_THAT(Heights(), ElementsAre(0));
  });
  EXPECT_THAT(Heights(), ElementsAre(0));
}

TEST_F(MarkerStacking, MarkersInOnePlaceStackAndOnlyThePlayerFilterChangesThat) {
  AddChild(house, kAlert);
  Mark(7, Spawn({-Fixed::FromRaw(1), 0, 0}), kFollowed);
  Mark(8, house);
  Mark(9, Spawn({5, 0, 0}));
  EXPECT_THAT(Heights(), ElementsAre(1, 3, 5, 0));
  EXPECT_THAT(Heights({.kind = kFollowed}), ElementsAre(3));
  EXPECT_THAT(Heights({.player = 8}), ElementsAre(1));
}

TEST_F(MarkerStacking, AMarkerSinksSmoothlyAsTheOneUnderItDisappears) {
  Mark(7, Spawn({}), kFollowed);
  EXPECT_THAT(Heights({.kind = kFollowed}), ElementsAre(2));
  Send(7, ClearMarkerCommand(), true);
  EXPECT_THAT(Heights(), ElementsAre(1));
  Mark(7, house);
  Mark(7, house, kFollowed);
  EXPECT_THAT(Heights(), ElementsAre(0));
}

TEST_F(MarkerStacking, AGhostClientGetsTheServersAnswerFromTheSameFunction) {
  AddChild(house, Alert(255));
  Send(7, SetMarkerCommand{Spawn({}), kFollowed}, true);
  GhostClient client(world, 7);
  const std::vector<MarkerInfo> own = FindMarkers(client.Sync().state(), {.camera = kCamera});
  ASSERT_EQ(own.size(), 2u);
  EXPECT_THAT(Heights({.player = 7}), ElementsAre(own[0].stacked_position.z, own[1].stacked_position.z));
  EXPECT_EQ(own[1].stacked_position.z, 4);
  EXPECT_EQ(own[1].progress, 0.25_fx);
}

}  // namespace
}  // namespace tactus::test
