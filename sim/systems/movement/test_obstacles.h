// Scenes of obstacles, for the tests of movement.
#pragma once

#include <array>

#include "sim/systems/obstacle.h"
#include "sim/systems/steering/test_agents.h"

namespace tactus {

// A body never overlaps an obstacle by this much.
inline constexpr Fixed kOverlap = 0.001_fx;

inline Entity AddWall(Pen& pen, Vec2 from, Vec2 to, Fixed radius = 0) {
  return pen.edit.Spawn(Position{ToVec3(from)},
                        Obstacle{.shape = ObstacleShape::kWall, .radius = radius, .size = ToVec3(to - from)});
}

inline Entity AddBox(Pen& pen, Vec3 center, Vec3 size) {
  return pen.edit.Spawn(Position{center}, Obstacle{.shape = ObstacleShape::kBox, .size = size});
}

// Fills a box with cubic tiles. `counts` has their number along each axis.
inline void AddTiles(Pen& pen, Vec3 center, std::array<int, 3> counts, Fixed size = 1) {
  const Vec3 first = center - Vec3{counts[0] - 1, counts[1] - 1, counts[2] - 1} * size / 2;
  for (int x = 0; x < counts[0]; ++x) {
    for (int y = 0; y < counts[1]; ++y) {
      for (int z = 0; z < counts[2]; ++z) AddBox(pen, first + Vec3{x, y, z} * size, {size, size, size});
    }
  }
}

// Sets a body's velocity before each tick, as a player's input does, and calls `check` after it.
template <class Check>
void Drive(Pen& pen, Entity body, Vec3 velocity, int ticks, Check check) {
  pen.edit.Edit<Velocity>(body).value = velocity;
  pen.Run(ticks, [&] {
    check();
    pen.edit.Edit<Velocity>(body).value = velocity;
  });
}
inline void Drive(Pen& pen, Entity body, Vec3 velocity, int ticks) {
  Drive(pen, body, velocity, ticks, [] {});
}

// One of many settings in which a scene must come out the same.
struct Variation {
  explicit Variation(int seed) : random(static_cast<uint64_t>(seed)) {
    constexpr std::array kRates = {1, 10, 30, 60, 128, 1000};
    rate = kRates[random.Below(kRates.size())];
    dimensions = 2 + static_cast<int>(random.Below(2));
    if (random.Below(2) == 0) origin = {1'000'000'000, -3'000'000, 0};
    turn = random.NextAngle();
  }

  WorldSettings settings() const { return {.tick_rate = rate, .dimensions = dimensions}; }
  // The ticks in which something at `speed` covers `distance`, or a little more.
  int TicksFor(Fixed distance, Fixed speed) const {
    return static_cast<int>((distance * rate / speed).CeilToInt()) + 1;
  }

  // From a scene's own axes to the world's, and back.
  Vec3 Turned(Fixed x, Fixed y) const {
    constexpr Fixed kLong = 1 << 20;
    const Vec2 ahead = WithLength(Direction(turn), kLong);
    return ToVec3((ahead * x + Vec2{-ahead.y, ahead.x} * y) / kLong);
  }
  Vec3 At(Fixed x, Fixed y) const { return origin + Turned(x, y); }
  Vec2 InScene(Vec3 position) const {
    const Vec3 offset = position - origin;
    return {Dot(offset, Turned(1024, 0)) / 1024, Dot(offset, Turned(0, 1024)) / 1024};
  }

  Random random;
  int32_t rate = 30;
  int32_t dimensions = 2;
  Vec3 origin;
  Angle turn;
};

// Calls scene(variation) for a number of seeds, until one fails.
template <class Scene>
void ForEachVariation(int count, Scene scene) {
  for (int seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    Variation variation(seed);
    SCOPED_TRACE(testing::Message() << "seed " << seed << " at " << variation.rate << " Hz");
    scene(variation);
  }
}

}  // namespace tactus
