// A world to fill with colliders.
#pragma once

#include <initializer_list>
#include <memory>
#include <string_view>

#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/test_world.h"
#include "sim/systems/builtins.h"
#include "sim/systems/colliders.h"
#include "sim/systems/movement.h"
#include "sim/systems/obstacle.h"
#include "sim/systems/play_settings.h"

namespace tactus::builtin {

using test::ElementsAre;
using test::IsEmpty;

constexpr Collider BallOf(Fixed radius) { return {.radius = radius}; }
constexpr Collider BoxOf(Vec3 size) { return {.shape = ColliderShape::kBox, .size = size}; }
inline List<Vec2, 8> Outline(std::initializer_list<Vec2> points) {
  List<Vec2, 8> list;
  for (const Vec2 point : points) EXPECT_TRUE(list.Append(point));
  return list;
}

struct Level {
  // Ten ticks a second, and five of history.
  explicit Level(int dimensions, void (*define)(GameBuilder&) = nullptr, const WorldOptions& options = {})
      : world(Make(dimensions, define, options)) {}

  static World Make(int dimensions, void (*define)(GameBuilder&), const WorldOptions& options) {
    const std::shared_ptr<const Game> game = *BuildGame(define);
    SceneSettings settings(*game, {.tick_rate = 10, .dimensions = dimensions});
    settings.Set(PlaySettings{.lag_compensation = TimeSpan::Milliseconds(500)});
    return *World::Create({*Content::Create(game, settings)}, options);
  }

  template <class... More>
  Entity Add(Vec3 at, const Collider& collider, const More&... more) {
    return edit.Spawn(Position{at}, collider, more...);
  }
  template <class T>
  Entity Fill(Entity entity, std::initializer_list<T> items) {
    edit.AddBuffer<T>(entity);
    for (const T& item : items) edit.EditItems<T>(entity).Append(item);
    return entity;
  }
  Entity AddTiles(Vec3 at, std::initializer_list<std::string_view> rows) {
    const Entity entity = Fill<ColliderTileRow>(Add(at, {.shape = ColliderShape::kTiles}), {});
    for (const std::string_view row : rows) edit.EditItems<ColliderTileRow>(entity).Append({Text<256>(row)});
    return entity;
  }

  Colliders colliders() { return {WorldView(world.state()), cache}; }

  World world;
  WorldEditor<> edit{world};
  ColliderCache cache;
};

inline testing::AssertionResult IsNear(Vec3 found, Vec3 wanted, Fixed tolerance = 0.001_fx) {
  return testing::AssertionResult(WithinDistance(found, wanted, tolerance)) << testing::PrintToString(found);
}

}  // namespace tactus::builtin
