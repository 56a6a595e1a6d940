#include "sim/systems/markers.h"

#include "sim/systems/test_world.h"

namespace tactus {
namespace {

class Markers : public testing::Test {
 protected:
  // In a frame of a paused world.
  template <class T>
  ErrorCode Send(PlayerId player, const T& command) {
    EXPECT_TRUE(world.Step({.advance = false, .commands = {{GameCommand{player, ToValue(command)}}}}).ok());
    return world.report().commands.at(0).status.code();
  }
  ErrorCode Mark(PlayerId player, Entity target, MarkerKind kind = MarkerKind::kSelected) {
    return Send(player, SetMarkerCommand{target, kind});
  }
  std::vector<MarkerInfo> Find(const MarkerFilter& filter = {}) { return FindMarkers(world.state(), filter); }

  World world = MakeWorld({.tick_rate = 1, .dimensions = 2});
  WorldEditor<> edit{world};
  Entity runner = edit.Spawn(Position{{1, 0, 0}}, Velocity{{2, 0, 0}});
  Entity rock = edit.Spawn(Position{{0, 50, 0}});
};

TEST_F(Markers, TracksItsTarget) {
  ASSERT_EQ(Mark(7, runner), ErrorCode::kOk);
  EXPECT_EQ(Find().at(0).position, (Vec3{1, 0, 0}));
  RunTicks(world, 2);
  EXPECT_EQ(Find().at(0).position, (Vec3{5, 0, 0}));
}

TEST_F(Markers, RetargetingKeepsTheMarker) {
  Mark(7, runner);
  const Entity marker = Find().at(0).entity;
  Mark(7, rock);
  ASSERT_EQ(Find().size(), 1u);
  EXPECT_EQ(Find()[0].entity, marker);
  EXPECT_EQ(Find()[0].position, (Vec3{0, 50, 0}));
}

TEST_F(Markers, EndsWithItsTargetEvenWhilePaused) {
  Mark(7, rock);
  ASSERT_TRUE(world.Step({.advance = false, .commands = {{DespawnCommand{{rock}}}}}).ok());
  EXPECT_TRUE(Find({.include_hidden = true}).empty());
}

TEST_F(Markers, OnlyTheFollowedOneShowsWhenBothMarkOneThing) {
  Mark(7, rock);
  Mark(7, rock, MarkerKind::kFollowed);
  ASSERT_EQ(Find().size(), 1u);
  EXPECT_EQ(Find()[0].marker.kind, MarkerKind::kFollowed);
  EXPECT_EQ(Find({.include_hidden = true}).size(), 2u);
  Send(7, ClearMarkerCommand{MarkerKind::kFollowed});
  ASSERT_EQ(Find().size(), 1u);
  EXPECT_EQ(Find()[0].marker.kind, MarkerKind::kSelected);
}

TEST_F(Markers, AreFoundByPlayerKindTargetAndRegionInOrder) {
  Mark(9, runner);
  Mark(3, rock, MarkerKind::kFollowed);
  Mark(3, runner);
  const std::vector<MarkerInfo> all = Find();
  ASSERT_EQ(all.size(), 3u);
  EXPECT_EQ(all[1].marker.target, rock);
  EXPECT_EQ(all[2].marker.player, 9);
  EXPECT_EQ(Find({.player = 3}).size(), 2u);
  EXPECT_EQ(Find({.kind = MarkerKind::kFollowed}).size(), 1u);
  EXPECT_EQ(Find({.player = 3, .target = runner}).size(), 1u);
  EXPECT_EQ(Find({.region = Box{{-1, 40, 0}, {1, 60, 0}}}).size(), 1u);
}

TEST_F(Markers, RefusesADeadOrPlacelessTargetAndChangesNothing) {
  const Entity placeless = edit.Spawn(Velocity());
  edit.Despawn(rock);
  edit.Spawn(Position());  // Takes the rock's slot.
  const uint64_t before = world.state().Hash();
  EXPECT_EQ(Mark(7, rock), ErrorCode::kNotFound);
  EXPECT_EQ(Mark(7, placeless), ErrorCode::kFailedPrecondition);
  EXPECT_EQ(Mark(-1, runner), ErrorCode::kInvalidArgument);
  EXPECT_EQ(world.state().Hash(), before);
}

TEST_F(Markers, TakeNoneOfTheGamesIdsOrRandomNumbers) {
  World unmarked(world.state());
  const WorldEditor<> other(unmarked);
  Mark(7, runner);
  EXPECT_EQ(edit.Spawn(Position()), other.Spawn(Position()));
  EXPECT_EQ(edit.random().state(), other.random().state());
  EXPECT_EQ(edit.Count<With<Position>>(), other.Count<With<Position>>());
}

}  // namespace
}  // namespace tactus
