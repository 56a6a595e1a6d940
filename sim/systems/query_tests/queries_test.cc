#include <vector>

#include "sim/ecs/world_internals.h"
#include "sim/systems/lag/lag_history.h"
#include "sim/systems/move_input.h"
#include "sim/systems/query_tests/level.h"
#include "sim/systems/spatial_index.h"

namespace tactus::builtin {
namespace {

std::vector<Entity> EntitiesOf(const auto& hits) {
  std::vector<Entity> entities;
  entities.reserve(hits.size());
  for (const auto& hit : hits) entities.push_back(hit.entity);
  return entities;
}

TEST(Colliders, GiveOneHitForEachColliderByDistanceAndThenId) {
  Level level(2);
  const Entity tiles = level.AddTiles({20, -0.5_fx}, {"#.#.#"});
  const Entity first = level.Add({10, 0}, BoxOf({2, 2}));
  const Entity second = level.Add({10, 0}, BallOf(1), Velocity());
  const Entity compound =
      level.Fill<ColliderPart>(level.Add({6, 0}, BallOf(1)), {{.radius = 1, .offset = {-3, 0}}});
  const Colliders colliders = level.colliders();
  const Colliders::Hits hits = colliders.RaycastAll({}, {100, 0});
  EXPECT_THAT(EntitiesOf(hits), ElementsAre(compound, compound, first, second, tiles));
  EXPECT_EQ(hits[0], (ColliderHit{compound, 1, false, 2, {2, 0}, {-1, 0}}));
  EXPECT_EQ(hits[4].distance, 20);
  EXPECT_EQ(colliders.Raycast({8, 0}, {100, 0}).value().entity, first);
  EXPECT_EQ(EntitiesOf(*colliders.CastAll({BoxOf({1, 1})}, {100, 0})), EntitiesOf(hits));
  EXPECT_FALSE(colliders.Raycast({}, {1.99_fx, 0}));
  EXPECT_FALSE(colliders.Raycast({}, {}));
}

TEST(Colliders, ReportAStartInside) {
  Level level(2);
  const Entity box = level.Add({}, BoxOf({4, 4}));
  const Colliders colliders = level.colliders();
  EXPECT_EQ(colliders.Raycast({1.5_fx, 0}, {9, 9}), (ColliderHit{box, 0, true, 0, {2, 0}, {1, 0}}));
  EXPECT_EQ(colliders.Closest({1.5_fx, 0}), (ColliderHit{box, 0, true, -0.5_fx, {2, 0}, {1, 0}}));
  EXPECT_EQ(colliders.Overlapping({BoxOf({6, 1}), {0, 4}, Angle::Degrees(90)})->at(0).distance, -1);
  EXPECT_THAT(*colliders.Overlapping({BoxOf({6, 1}), {0, 4}}), IsEmpty());
  EXPECT_EQ(colliders.Closest({BoxOf({6, 1}), {0, 4}})->value().distance, 1.5_fx);
}

TEST(Colliders, FindWhatIsFarOffAndSurviveAnyNumbers) {
  Level level(3);
  level.Add({900'000, 0, 0}, BallOf(1));
  const Colliders colliders = level.colliders();
  EXPECT_EQ(colliders.Raycast({}, {Fixed::Max(), 0, 0}).value().distance, 899'999);
  EXPECT_NEAR(colliders.Closest(Vec3()).value().distance.ToDouble(), 899'999, 0.002);
  EXPECT_FALSE(colliders.Closest(Vec3(), 899'998));
  EXPECT_THAT(colliders.Overlapping({900'000, 0, 0}, -1), IsEmpty());
  for (const Fixed far : {Fixed::Min(), Fixed::Max()}) {
    EXPECT_FALSE(colliders.Raycast({far, far, far}, {}));
    EXPECT_FALSE(colliders.Closest(Vec3{far, 0, far}, far));
  }
  EXPECT_EQ(colliders.Overlapping({}, Fixed::Max()).size(), 1U);
}

TEST(Colliders, AreFiltered) {
  Level level(2);
  const Entity self = level.Add({1, 0}, BallOf(0.25_fx));
  const Entity arm = level.Add({2, 0}, BallOf(0.25_fx));
  level.edit.SetParent(arm, self);
  const Entity sensor = level.Add({3, 0}, {.sensor = true, .radius = 0.25_fx});
  const Entity glass = level.Add({4, 0}, {.layers = 4, .collides_with = 0, .radius = 0.25_fx});
  level.edit.Pause(glass);
  const auto found = [&](const ColliderFilter& filter) {
    const std::vector<Entity> entities = EntitiesOf(level.colliders().RaycastAll({}, {9, 0}, filter));
    EXPECT_EQ(EntitiesOf(level.colliders().Overlapping({}, 9, filter)), entities);
    EXPECT_EQ(level.colliders().Closest(Vec3(), 9, filter).value().entity, entities.at(0));
    return entities;
  };
  EXPECT_THAT(found({}), ElementsAre(self, arm, glass));
  EXPECT_THAT(found({.sensors = true, .ignore = self}), ElementsAre(sensor, glass));
  EXPECT_THAT(found({.layers = 6}), ElementsAre(glass));
  EXPECT_THAT(found({.accept = [&](Entity entity) { return entity != self; }}), ElementsAre(arm, glass));
}

TEST(Colliders, MeetAOneWaySurfaceOnlyFromAbove) {
  for (const int dimensions : {2, 3}) {
    Level level(dimensions);
    level.Add({}, {.shape = ColliderShape::kBox, .one_way = true, .size = {2, 2, 2 * (dimensions - 2)}});
    const Vec3 up = dimensions == 2 ? Vec3{0, 5, 0} : Vec3{0, 0, 5};
    const Colliders colliders = level.colliders();
    EXPECT_TRUE(colliders.Raycast(up, -up));
    EXPECT_TRUE(*colliders.Cast({BallOf(1), up}, -up));
    EXPECT_FALSE(colliders.Raycast(-up, up));
    EXPECT_FALSE(colliders.Raycast({}, -up));
    EXPECT_FALSE(colliders.Raycast({-5, 0, 0}, {}));
    EXPECT_TRUE(colliders.Raycast(-up, up, {.two_sided = true}));
    EXPECT_EQ(colliders.Overlapping({}, 0).size(), 1U);
  }
}

TEST(Colliders, RefuseABadQueryShape) {
  Level level(2);
  const Colliders colliders = level.colliders();
  constexpr ErrorCode kCode = ErrorCode::kInvalidArgument;
  EXPECT_TRUE(test::IsError(colliders.Cast({BallOf(0)}, {1, 0}).status(), kCode, "radius"));
  EXPECT_TRUE(test::IsError(colliders.CastAll({BoxOf({1, 1, 1})}, {1, 0}).status(), kCode, "z must be 0"));
  EXPECT_TRUE(
      test::IsError(colliders.Overlapping({{.shape = ColliderShape::kTiles}}).status(), kCode, "convex"));
  EXPECT_TRUE(
      test::IsError(colliders.Closest({{.shape = static_cast<ColliderShape>(99)}}).status(), kCode, "shape"));
}

struct Sightings {
  int64_t count = 0;

  static constexpr auto Spec() { return SingletonSpec("Sightings", Field("count", &Sightings::count)); }
};
struct PokeEvent {};

// Builds a wall in each tick, and notes how many it sees before and after it asks to.
class MasonSystem : public System<MasonSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Mason"); }
  void Update() override {
    world().Broadcast(PokeEvent());
    world().Spawn(Position(), BallOf(1));
    Colliders colliders(world());
    world().Spawn(Position(), BallOf(1));
    world().Broadcast(PokeEvent());
    const size_t before = Colliders(world()).Overlapping({}, 1).size();
    colliders.Refresh();
    world().EditSingleton<Sightings>().count =
        static_cast<int64_t>(100 * before + colliders.Overlapping({}, 1).size());
  }
};

class OnlookerSystem : public System<OnlookerSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Onlooker").ClientOnly(); }
  void Initialize() override { Subscribe<&OnlookerSystem::OnPokeEvent>(); }

  size_t seen = 0;

 private:
  void OnPokeEvent(const PokeEvent&) {
    Colliders colliders(world());
    colliders.Refresh();
    seen = colliders.Overlapping({}, 1).size();
  }
};

TEST(Colliders, SeeTheWorldOfARunsFirstQueryWhateverClientsAsk) {
  for (const auto role : {WorldOptions::Role::kServer, WorldOptions::Role::kClient}) {
    Level level(2, [](GameBuilder& game) { game.Add<Sightings, MasonSystem, OnlookerSystem>(); },
                {.role = role});
    test::RunTicks(level.world, 3);
    EXPECT_EQ(level.edit.Singleton<Sightings>().count, 506);
    if (role == WorldOptions::Role::kClient) {
      EXPECT_EQ(level.edit.System<OnlookerSystem>().seen, 6U);
    }
  }
}

TEST(Colliders, AreWhereALaggingPlayerSawThem) {
  Level level(2);
  ASSERT_TRUE(level.world.Step({.commands = {{JoinCommand()}}}).ok());
  const Entity wall = level.Add({0, 50}, BoxOf({500, 2}));
  const Entity plank = level.Add({}, BoxOf({8, 1}), Facing(), LagCompensated(), Ghost());
  test::RunTicks(level.world, 6);
  level.edit.Edit<Position>(plank).value = {100, 0};
  level.edit.Edit<Facing>(plank).value = Angle::Degrees(90);
  const Entity newcomer = level.Add({3, -5}, BallOf(1), LagCompensated());
  ASSERT_TRUE(level.world.Step({.inputs = {{0, ToValue(MoveInput()).lanes, 3}}}).ok());

  const Colliders now(level.edit);
  const Colliders seen = now.SeenBy(0);
  EXPECT_THAT(EntitiesOf(now.RaycastAll({3, -9}, {3, 99})), ElementsAre(newcomer, wall));
  EXPECT_THAT(EntitiesOf(seen.RaycastAll({3, -9}, {3, 99})), ElementsAre(plank, wall));
  EXPECT_EQ(seen.Closest({3, 1}).value().distance, 0.5_fx);
  EXPECT_THAT(seen.Overlapping({100, 3}, 0), IsEmpty());
  EXPECT_THAT(EntitiesOf(now.SeenBy(7).Overlapping({100, 3}, 0)), ElementsAre(plank));
  SpatialIndex<With<LagCompensated>> index;
  EXPECT_THAT(index.SeenBy(level.edit, 0).Raycast({3, -9}, {3, 99}), ElementsAre(SpatialHit{plank, 8.5_fx}));
}

TEST(SpatialIndex, UsesTheShapesOfItsEntities) {
  Level level(2);
  const Entity box =
      level.edit.Spawn(Position{{5, 3}}, Obstacle{.shape = ObstacleShape::kBox, .size = {2, 8}});
  const Entity pair =
      level.Fill<ColliderPart>(level.Add({10, 0}, BallOf(1), Radius{50}), {{.radius = 1, .offset = {3, 0}}});
  const Entity guard = level.Add({20, 0}, {.sensor = true, .radius = 9}, Radius{1});
  level.Add({2, 0}, BallOf(1), Scale());
  SpatialIndex<Without<Scale>> index;
  SpatialQueries& queries = index.In(level.edit);
  EXPECT_THAT(queries.Raycast({}, {30, 0}),
              ElementsAre(SpatialHit{box, 4}, SpatialHit{pair, 9}, SpatialHit{guard, 19}));
  EXPECT_THAT(queries.Overlapping({11.5_fx, 0}, 1), ElementsAre(SpatialHit{pair, 1.5_fx}));
  EXPECT_THAT(queries.Overlapping({5, 0}, 0), ElementsAre(SpatialHit{box, 3}));
  EXPECT_THAT(queries.Within({5, 0}, 1), IsEmpty());

  WorldState state;
  level.world.Save(state);
  internal::WorldInternals::DataOf(state).rules_version = 1;
  level.world.Restore(state);
  EXPECT_THAT(EntitiesOf(index.In(level.edit).Raycast({}, {30, 0})), ElementsAre(pair, guard));
}

}  // namespace
}  // namespace tactus::builtin
