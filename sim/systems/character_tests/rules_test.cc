// What holds for every level: determinism, bounds on work, refusals and prediction.
#include <algorithm>
#include <utility>

#include "sim/ecs/testing/allocation_counter.h"
#include "sim/ghosts/client/test_link.h"
#include "sim/systems/builtins.h"
#include "sim/systems/character_tests/course.h"
#include "sim/systems/move_input.h"
#include "sim/systems/player_body.h"

namespace tactus::test {
namespace {

// A walled yard, at places that quantising would change. Returns its shuttle.
Entity BuildYard(Course& course) {
  course.Terrain({{-8, 30}, {-8, 0}, {2, 0}, {4.123_fx, 1.7_fx}, {7, 0}, {9, 0}, {9, 30}});
  course.Block({-7.0013_fx, 1.5_fx}, {-4, 1.7771_fx}, /*one_way=*/true);
  course.edit().Add(course.Block({7.3_fx, 0}, {8.2_fx, 0.3117_fx}), Facing{Angle::Degrees(7.01_fx)});
  const Entity shuttle = course.Platform({-3, 0.1_fx}, {0, 0.3_fx}, {}, /*one_way=*/true);
  course.edit().Add(shuttle, Shuttle{.to = course.At(0.5_fx, 1.9_fx)});
  return shuttle;
}

void Fidget(Random& random, Vec3& move, bool& jump) {
  if (random.Below(25) == 0) move.x = random.Between(-1.5_fx, 1.5_fx);
  if (random.Below(25) == 0) jump = !jump;
}

TEST_P(CharacterTest, ResultsDependOnNeitherRowsNorRewindsNorDistantColliders) {
  Course other(kind);
  std::vector<Entity> crowd;
  for (Course* course : {static_cast<Course*>(this), &other}) {
    BuildYard(*course);
    crowd.clear();
    for (int i = 0; i < 8; ++i) crowd.push_back(course->Spawn({i * 2 - 7, 3}));
  }
  for (int i = 0; i < 50; ++i) other.Block({100 + i, 0}, {101 + i, i + 1});
  Random random(2);
  for (size_t tick = 0; tick < 600; ++tick) {
    for (const Entity one : crowd) {
      Character& character = edit().Edit<Character>(one);
      Fidget(random, character.move, character.jump);
      other.edit().Edit<Character>(one) = character;
    }
    // This moves it to the last row.
    other.edit().Add<Radius>(crowd[tick * 3 % 8]);
    other.edit().Remove<Radius>(crowd[tick * 3 % 8]);
    if (tick % 7 == 0) {
      WorldState saved;
      other.world.Save(saved);
      other.Run(5);
      other.world.Restore(saved);
    }
    Run(1);
    other.Run(1);
    for (const Entity one : crowd) {
      ASSERT_EQ(view().Position(one), other.view().Position(one)) << tick;
      ASSERT_TRUE(PlaceOf(one).y > 0.79_fx && PlaceOf(one).x > -7.61_fx && PlaceOf(one).x < 8.61_fx) << tick;
    }
  }
}

TEST_P(CharacterTest, AmongClutterFarFromTheOriginItNeverSinksInOrHangsInTheAir) {
  const Fixed far = 900'000;
  for (uint64_t seed = 1; seed <= 12; ++seed) {
    const Vec3 depth{0, flat() ? 0 : 3, 0};
    Course course(kind, {.tick_rate = seed % 2 == 0 ? 30 : 60,
                         .bounds = Box{At(far - 9, -9) - depth, At(far + 9, 50) + depth}});
    course.Block({far - 20, -1}, {far + 20, 0});
    Random random(seed);
    for (int i = 0; i < 30; ++i) {
      Collider thing{.shape = i % 3 == 0 ? ColliderShape::kCapsule : ColliderShape::kBox,
                     .one_way = i % 7 == 0};
      thing.radius = i % 3 == 0 ? random.Between(0.01_fx, 1) : Fixed();
      thing.size = random.Inside(Box{{0.1_fx, 0.1_fx, flat() ? 0 : 0.1_fx}, {3, 2, flat() ? 0 : 2}});
      thing.angle = Angle::Degrees(random.Between(0, 360));
      if (!flat()) thing.pitch = Angle::Degrees(random.Between(0, 360));
      course.edit().Spawn(Position{random.Inside(Box{At(far - 9, 0) - depth, At(far + 9, 2) + depth})},
                          thing);
    }
    course.Spawn({far, 7});
    int aloft = 0;
    for (int tick = 0; tick < 1500; ++tick) {
      Character& controls = course.controls();
      Fidget(random, controls.move, controls.jump);
      if (!flat() && tick % 40 == 0) controls.move.y = random.Between(-1, 1);
      course.Run(1);
      aloft = course.state().grounded || course.state().jumping ? 0 : aloft + 1;
      ASSERT_LT(aloft, 150) << seed << " " << tick;
      ASSERT_FALSE(course.state().squeezed) << seed << " " << tick;
      ASSERT_GT(course.height(), -0.008) << seed << " " << tick;
    }
  }
}

TEST_P(CharacterTest, ASteadyTickAllocatesNothing) {
  BuildYard(*this);
  Start({0, 2});
  const auto pace = [&] {
    for (int i = 0; i < 720; ++i) {
      controls().move.x = i % 360 < 180 ? 1 : -1;
      controls().jump = i % 90 < 30;
      events.clear();
      (void)world.Step();
    }
  };
  pace();
  pace();
  EXPECT_EQ(CountAllocations(pace), 0u);
}

TEST(CharacterRulesTest, TooManyPartsAroundOneStopTheWorldWithTheCause) {
  Course course({2, ColliderShape::kBox});
  for (int i = 0; i < 4100; ++i) course.Block({-1, -1}, {1, 0});
  course.Spawn({0, 0});
  EXPECT_TRUE(IsError(course.world.Step(), ErrorCode::kFailedPrecondition, "4096 convex parts"));
}

TEST(CharacterRulesTest, NonsenseIsRefusedWithTheCause) {
  const auto game = *BuildGame();
  const auto refuses = [&](std::vector<RecordValue> components, std::string_view cause) {
    components.push_back(ToValue(Position()));
    return IsError(Content::Create(game, WorldSettings{.dimensions = 2},
                                   {{.id = "Odd", .components = std::move(components)}})
                       .status(),
                   ErrorCode::kInvalidArgument, cause);
  };
  const RecordValue ball = ToValue(Collider{.radius = 1}), character = ToValue(Character());
  EXPECT_TRUE(refuses({character}, "needs a Collider"));
  EXPECT_TRUE(refuses({character, ball, ToValue(RigidBody())}, "RigidBody"));
  EXPECT_TRUE(refuses({character, ToValue(Collider{.sensor = true, .radius = 1})}, "sensor"));
  EXPECT_TRUE(refuses({ball, ToValue(Character{.max_slope = Angle::Degrees(90)})}, "max_slope"));
  EXPECT_TRUE(refuses({ball, ToValue(Shuttle())}, "kinematic"));
  EXPECT_TRUE(refuses({ball, ToValue(RigidBody{.motion = Motion::kKinematic}),
                       ToValue(Shuttle{.wait = TimeSpan::Seconds(2)})},
                      "wait"));
}

TEST_P(CharacterTest, AGhostClientPredictsItsCharacterAgainstTheLevelWithNoCorrection) {
  const Entity shuttle = BuildYard(*this);
  const Entity slab = Block({5.0001_fx, 4}, {6, 4.3333_fx});
  Spawn({0, 3});
  edit().Add(hero, PlayerBody());
  edit().Add(hero, GhostOwner{kPlayer});
  edit().Add(hero, Ghost{.mode = GhostMode::kOwnerPredicted});
  Run(2);
  TestLink link(std::move(world), {.lead = 5, .delay = 4, .snapshot_interval = 2});
  link.Run(20);
  const PredictionStats before = link.stats();
  Random random(5);
  Vec3 move;
  bool jump = false;
  // Pointing up jumps.
  const auto input = [&] {
    MoveInput pointed{move};
    if (jump) (link.truth().settings().dimensions == 2 ? pointed.move.y : pointed.move.z) = 1;
    return pointed;
  };
  int ridden = 0, aloft = 0;
  for (int i = 0; i < 3000; ++i) {
    Fidget(random, move, jump);
    link.Hold(input());
    link.Tick();
    ridden += link.truth().Find<Character>(hero)->ground == shuttle;
    aloft += !link.truth().Find<Character>(hero)->grounded;
  }
  EXPECT_GT(std::min(ridden, aloft), 50);
  EXPECT_EQ(link.stats().corrections, 0);
  EXPECT_EQ(link.stats().failures, 0);
  EXPECT_EQ(link.stats().resimulated_ticks, before.resimulated_ticks);
  EXPECT_EQ(link.shown().Position(slab), link.truth().Position(slab));
  EXPECT_TRUE(link.client->PredictedValuesTick(shuttle) && !link.client->PredictedValuesTick(slab));

  // A change to the level arrives, and is then predicted against.
  link.edit().Edit<Position>(slab).value = At(-1, 0.1234_fx);
  link.Run(30);
  const int64_t corrections = link.stats().corrections;
  for (int i = 0; i < 500; ++i) {
    Fidget(random, move, jump);
    link.Hold(input());
    link.Tick();
  }
  EXPECT_EQ(link.stats().corrections, corrections);
}

}  // namespace
}  // namespace tactus::test
