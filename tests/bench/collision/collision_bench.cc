// Times queries among 100,000 colliders and among 1,000, at the same density. Read the counters: NAME_ns is
// the best time for one query, and x_NAME is the first runner's time over NAME's.
#include <benchmark/benchmark.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/collision/distance.h"
#include "sim/systems/builtins.h"
#include "sim/systems/colliders.h"
#include "sim/systems/movement.h"
#include "tests/bench/common/race.h"

namespace tactus {
namespace {

using builtin::ColliderShape;

// Each run asks all of these, which is more than the processor's nearer caches remember.
constexpr int64_t kQueries = 20'000;
constexpr Fixed kRayLength = 50;

struct Ray {
  Vec3 from, step;
};

// Balls, turned boxes and capsules about a unit across, one to each 25 square units, or 125 cubic ones.
struct Field {
  Field(int dimensions, int64_t count)
      : world(*World::Create({*Content::Create(*BuildGame(), WorldSettings{.dimensions = dimensions})})) {
    const WorldEditor<> edit(world);
    const Fixed depth = dimensions - 2;
    const Fixed side = dimensions == 2 ? 5 * Sqrt(Fixed(count)) : count == 1'000 ? 50_fx : 232_fx;
    const Box area{{}, {side, side, side * depth}};
    for (int64_t i = 0; i < count; ++i) {
      const auto shape =
          std::array{ColliderShape::kCircle, ColliderShape::kBox, ColliderShape::kCapsule}[i % 3];
      const Position position{edit.random().Inside(area)};
      const Facing facing{edit.random().NextAngle()};
      const Fixed radius = shape == ColliderShape::kBox ? 0 : 0.5_fx;
      edit.Spawn(position, facing,
                 builtin::Collider{.shape = shape, .radius = radius, .size = {1, 1, depth}});
      balls.push_back(position.value);
    }
    // Rays stay inside, so that the small field's are no easier.
    while (rays.size() < kQueries) {
      const Vec3 from = edit.random().Inside(area);
      const Vec3 step = edit.RandomDirection() * (dimensions == 2 ? kRayLength : kRayLength / 2);
      if (area.Contains(from + step)) rays.push_back({from, step});
    }
  }

  World world;
  builtin::ColliderCache cache;
  std::vector<Vec3> balls;
  std::vector<Ray> rays;
};

template <class Query>
Runner Among(const char* name, Field& field, Query query) {
  return {name, [&field, query, colliders = builtin::Colliders(WorldView(field.world.state()), field.cache)] {
            for (const Ray& ray : field.rays) benchmark::DoNotOptimize(query(colliders, ray));
          }};
}

template <class Query>
void RaceFields(benchmark::State& state, Query query) {
  const auto dimensions = static_cast<int>(state.range(0));
  Field large(dimensions, 100'000);
  Field small(dimensions, 1'000);
  Race(state, kQueries, {Among("100000", large, query), Among("1000", small, query)});
}

void Raycast(benchmark::State& state) {
  RaceFields(state, [](const builtin::Colliders& colliders, const Ray& ray) {
    return colliders.Raycast(ray.from, ray.from + ray.step);
  });
}

void BoxCast(benchmark::State& state) {
  const builtin::Collider box{.shape = ColliderShape::kBox, .size = {1, 1, state.range(0) - 2}};
  RaceFields(state, [&](const builtin::Colliders& colliders, const Ray& ray) {
    return colliders.Cast({box, ray.from}, ray.step).ok();
  });
}

void Closest(benchmark::State& state) {
  RaceFields(state,
             [](const builtin::Colliders& colliders, const Ray& ray) { return colliders.Closest(ray.from); });
}

// The baseline casts each ray at every collider, and takes them all for balls, which are the quickest.
void BruteForceRaycast(benchmark::State& state) {
  constexpr size_t kRays = 20;
  const auto dimensions = static_cast<int>(state.range(0));
  const auto among = [&](const char* name, const Field& field) {
    return Runner{name, [&field, dimensions] {
                    collision::Convex ball{.radius = 0.5_fx};
                    for (const Ray& ray : std::span(field.rays).first(kRays)) {
                      const collision::Convex point{.corners = {ray.from}};
                      for (const Vec3 center : field.balls) {
                        ball.corners[0] = center;
                        benchmark::DoNotOptimize(collision::Cast(point, ray.step, ball, dimensions));
                      }
                    }
                  }};
  };
  const Field large(dimensions, 100'000);
  const Field small(dimensions, 1'000);
  Race(state, kRays, {among("100000", large), among("1000", small)});
}

BENCHMARK(Raycast)->ArgName("dimensions")->DenseRange(2, 3)->Iterations(10);
BENCHMARK(BruteForceRaycast)->ArgName("dimensions")->DenseRange(2, 3)->Iterations(3);
BENCHMARK(BoxCast)->ArgName("dimensions")->DenseRange(2, 3)->Iterations(5);
BENCHMARK(Closest)->ArgName("dimensions")->DenseRange(2, 3)->Iterations(5);

}  // namespace
}  // namespace tactus

BENCHMARK_MAIN();
