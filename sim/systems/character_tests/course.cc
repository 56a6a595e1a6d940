#include "sim/systems/character_tests/course.h"

#include "sim/base/text.h"
#include "sim/systems/builtins.h"
#include "sim/systems/contact_events.h"

namespace tactus::test {
namespace {

class EventRecorder : public System<EventRecorder> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("EventRecorder"); }
  void Initialize() override {
    Subscribe<&EventRecorder::OnJumpEvent>();
    Subscribe<&EventRecorder::OnLandEvent>();
    Subscribe<&EventRecorder::OnSqueezeEvent>();
    Subscribe<&EventRecorder::OnTouchEvent>();
    Subscribe<&EventRecorder::OnTouchEndEvent>();
  }

 private:
  void OnJumpEvent(Entity, Character&, builtin::JumpEvent&) { Course::events.push_back("jump"); }
  void OnLandEvent(Entity, Character&, builtin::LandEvent&) { Course::events.push_back("land"); }
  void OnSqueezeEvent(Entity, Character&, builtin::SqueezeEvent&) { Course::events.push_back("squeeze"); }
  void OnTouchEvent(Entity, Character&, builtin::TouchEvent&) { Course::events.push_back("touch"); }
  void OnTouchEndEvent(Entity, Character&, builtin::TouchEndEvent&) { Course::events.push_back("part"); }
};

World MakeCourseWorld(int dimensions, WorldSettings settings) {
  static const auto kGame = *BuildGame([](GameBuilder& game) { game.Add<EventRecorder>(); });
  settings.dimensions = dimensions;
  const builtin::Physics physics{.gravity = dimensions == 2 ? Vec3{0, -30, 0} : Vec3{0, 0, -30}};
  return *World::Create({*Content::Create(kGame, settings, {}), {ToValue(physics)}});
}

}  // namespace

Course::Course(CourseKind course_kind, WorldSettings settings)
    : kind(course_kind), world(MakeCourseWorld(kind.dimensions, settings)) {
  events.clear();
}

Entity Course::Block(Vec2 min, Vec2 max, bool one_way) {
  const Vec3 size = At(max.x - min.x, max.y - min.y) + Vec3{0, flat() ? 0 : 20, 0};
  return edit().Spawn(Position{At(min.x + max.x, min.y + max.y) / 2}, Ghost(),
                      Collider{.shape = ColliderShape::kBox, .one_way = one_way, .size = size});
}

Entity Course::Platform(Vec2 min, Vec2 max, Vec2 velocity, bool one_way) {
  const Entity platform = Block(min, max, one_way);
  edit().Add(platform, RigidBody{.motion = Motion::kKinematic});
  edit().Add(platform, Velocity{At(velocity.x, velocity.y)});
  edit().Add(platform, Facing());
  return platform;
}

Entity Course::Terrain(const std::vector<Vec2>& profile) {
  const Entity terrain = edit().Spawn(
      Position(), Ghost(), Collider{.shape = flat() ? ColliderShape::kChain : ColliderShape::kMesh});
  edit().AddBuffer<builtin::ColliderPoint>(terrain);
  if (!flat()) edit().AddBuffer<builtin::ColliderTriangle>(terrain);
  for (const Vec2 point : profile) {
    for (const int side : flat() ? std::vector{0} : std::vector{-60, 70})
      edit().EditItems<builtin::ColliderPoint>(terrain).Append({At(point.x, point.y) + Vec3{0, side, 0}});
  }
  for (size_t first = 0; !flat() && first + 2 < 2 * profile.size(); ++first) {
    builtin::ColliderTriangle triangle;
    for (size_t i = 0; i < 3; ++i) (void)triangle.corners.Append(static_cast<uint16_t>(first + i));
    edit().EditItems<builtin::ColliderTriangle>(terrain).Append(triangle);
  }
  return terrain;
}

Collider Course::Figure() const {
  if (kind.shape == ColliderShape::kCapsule)
    return {.shape = kind.shape, .radius = 0.4_fx, .size = At(0, 0.8_fx)};
  return {.shape = kind.shape, .size = At(0.8_fx, 1.6_fx) + Vec3{0, flat() ? 0 : 0.8_fx, 0}};
}

Entity Course::Spawn(Vec2 feet, const Character& character) {
  return hero = edit().Spawn(Position{At(feet.x, feet.y + 0.8_fx)}, Figure(), character);
}

Vec2 Course::PlaceOf(Entity entity) const {
  const Vec3 at = view().Position(entity);
  return {at.x, flat() ? at.y : at.z};
}

void Course::Run(int ticks) {
  for (int i = 0; i < ticks; ++i) ASSERT_TRUE(IsOk(world.Step()));
}

void CharacterTest::Start(Vec2 feet, const Character& character) {
  Spawn(feet, character);
  Run(30);
  events.clear();
}

INSTANTIATE_TEST_SUITE_P(
    Each, CharacterTest,
    ::testing::Values(CourseKind{2, ColliderShape::kCapsule}, CourseKind{2, ColliderShape::kBox},
                      CourseKind{3, ColliderShape::kCapsule}, CourseKind{3, ColliderShape::kBox}),
    [](const auto& kind) {
      return Concat(kind.param.shape == ColliderShape::kBox ? "Box" : "Capsule", kind.param.dimensions);
    });

}  // namespace tactus::test
