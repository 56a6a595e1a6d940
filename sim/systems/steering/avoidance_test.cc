#include "sim/systems/steering/behavior.h"
#include "sim/systems/steering/test_trials.h"

namespace tactus {
namespace {

// A game's own way to arrive at a place.
struct Errand {
  Vec3 place;
  bool names_goal = false;

  static constexpr auto Spec() {
    return ComponentSpec("Errand", Field("place", &Errand::place), Field("names_goal", &Errand::names_goal));
  }
};

Wish SteerErrand(const BehaviorParams& params, uint32_t agent, const Errand& errand) {
  const Vec3 offset = errand.place - params.transforms[agent].position;
  return {.direction = offset,
          .speed = Length(offset),
          .desire = 1,
          .goal = errand.names_goal ? std::optional(errand.place) : std::nullopt};
}

void DefineErrands(GameBuilder& game) { AddBehavior<SteerErrand>(game); }

constexpr Trial::Limits kWalls{.lowest_rate = 4, .highest_rate = 240, .define_game = DefineErrands};
constexpr Trial::Limits kBoxes{
    .lowest_rate = 4, .highest_rate = 240, .any_angle = false, .define_game = DefineErrands};

// From x = -10 to a place at this x, among what `build` puts there.
template <class Build>
void ExpectErrandsToEnd(const Trial::Limits& limits, Fixed x, int seconds, Build build) {
  ForEachTrial(22, limits, [&](Trial& trial) {
    build(trial);
    for (const bool names_goal : {false, true}) {
      for (const Fixed y : {Fixed(), 3.3_fx}) {
        const Vec3 place = trial.Place(x, -y / 2);
        const Entity agent = trial.Walker(trial.Place(-10, y), Errand{place, names_goal},
                                          AvoidObstacles{.margin = trial.scale / 4});
        EXPECT_TRUE(trial.RunUntil(seconds, [&] { return trial.Off(agent, place) < 0.1; }))
            << "goal " << names_goal << " in " << trial.Describe(agent);
        trial.edit.Despawn(agent);
      }
    }
  });
}

TEST(AGamesBehavior, RoundsAWall) {
  ExpectErrandsToEnd(kWalls, 10, 40, [](Trial& trial) { trial.Wall(0, -5, 0, 5); });
}

TEST(AGamesBehavior, FollowsALongWallAwayFromAPlaceCloseBehindIt) {
  ExpectErrandsToEnd(kWalls, 3, 90, [](Trial& trial) { trial.Wall(-1, -40, 1, 50); });
}

TEST(AGamesBehavior, RoundsAWallOfTiles) {
  ExpectErrandsToEnd(kBoxes, 10, 60, [](Trial& trial) {
    for (int y = -15; y <= 15; ++y) trial.Block(0, y, 1, 1);
  });
}

TEST(AGamesBehavior, RoundsARowOfPostsThatAreTooCloseToPass) {
  ExpectErrandsToEnd(kWalls, 10, 60, [](Trial& trial) {
    for (int i = -4; i <= 4; ++i)
      trial.edit.Spawn(Position{trial.Place(0, 2.6_fx * i + 1.3_fx)}, Obstacle{.radius = trial.scale});
  });
}

TEST(AGamesBehavior, IsNotLedAwayFromAPlaceBeforeAWall) {
  ExpectErrandsToEnd(kWalls, -1.5_fx, 15, [](Trial& trial) { trial.Wall(0, -500, 0, 500); });
}

TEST(GoForward, GetsAwayFromAWallThatItFacesAtRest) {
  Trial trial(0, {});
  trial.Wall(0, -5, 0, 5);
  const Entity agent = trial.Walker({-0.5_fx, 0, 0}, GoForward(), AvoidObstacles());
  trial.Run(90);
  EXPECT_GT(trial.Gap(agent, Vec3()), 10);
}

}  // namespace
}  // namespace tactus
