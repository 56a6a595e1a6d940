// A level that runs along x, in 2 dimensions or 3, and a character on it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/world_editor.h"
#include "sim/systems/character.h"
#include "sim/systems/collider.h"
#include "sim/systems/movement.h"
#include "sim/systems/rigid_body.h"
#include "sim/systems/shuttle.h"

namespace tactus::test {

using builtin::Character;
using builtin::Collider;
using builtin::ColliderShape;
using builtin::Motion;
using builtin::RigidBody;
using builtin::Shuttle;

struct CourseKind {
  int dimensions;
  // Of the character, which is 0.8 wide and 1.6 high.
  ColliderShape shape;
};

// Places are given as x and a height. A character's is that of its feet.
class Course {
 public:
  // Gravity is 30. A character's events are written to `events`, which the newest course has cleared.
  explicit Course(CourseKind kind, WorldSettings settings = {.tick_rate = 60});

  Vec3 At(Fixed x, Fixed height) const { return flat() ? Vec3{x, height, 0} : Vec3{x, 0, height}; }
  bool flat() const { return kind.dimensions == 2; }
  WorldEditor<> edit() { return WorldEditor<>(world); }
  WorldView view() const { return WorldView(world.state()); }

  Entity Block(Vec2 min, Vec2 max, bool one_way = false);
  // A block with a kinematic body.
  Entity Platform(Vec2 min, Vec2 max, Vec2 velocity, bool one_way = false);
  // A chain, or in 3 dimensions a mesh.
  Entity Terrain(const std::vector<Vec2>& profile);
  Collider Figure() const;
  // It becomes the hero, which the rest are about.
  Entity Spawn(Vec2 feet, const Character& character = {});

  Character& controls() { return edit().Edit<Character>(hero); }
  const Character& state() const { return *view().Find<Character>(hero); }
  Vec2 PlaceOf(Entity entity) const;
  double x() const { return PlaceOf(hero).x.ToDouble(); }
  // It is 0 for a character that stands on a floor at 0.
  double height() const { return PlaceOf(hero).y.ToDouble() - 0.8 - 1.0 / 128; }
  void Run(int ticks);

  static inline std::vector<std::string> events;
  CourseKind kind;
  World world;
  Entity hero;
};

class CharacterTest : public ::testing::TestWithParam<CourseKind>, public Course {
 protected:
  using Course::Run;

  CharacterTest() : Course(GetParam()) {}

  // Spawns the hero, lets it come to rest, and forgets the events.
  void Start(Vec2 feet, const Character& character = {});
};

}  // namespace tactus::test
