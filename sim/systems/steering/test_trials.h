// Seeded variations of a scene, for the tests of steering.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/text.h"
#include "sim/math/text.h"
#include "sim/systems/steering/test_agents.h"

namespace tactus {

// A scene is written for agents of radius 0.5 and speed 5, along the x axis. A trial turns, scales and moves
// it, and picks a tick rate, a speed and an Agility. Trial 0 is the scene as it is written.
class Trial : public Pen {
 public:
  struct Limits {
    int lowest_rate = 1;
    int highest_rate = 1000;
    // Boxes turn only by quarters.
    bool any_angle = true;
    // Adds a game's own behaviours.
    void (*define_game)(GameBuilder&) = [](GameBuilder&) {};
  };

  Trial(int number, const Limits& limits) : Trial(number, limits, Random(static_cast<uint64_t>(number), 1)) {}

  // From the scene's frame to the world's.
  Vec3 Turned(Fixed x, Fixed y, Fixed z = 0) const {
    return ToVec3(Rotate({x, y}, angle_), world.state().content().settings().dimensions == 3 ? z : 0) * scale;
  }
  Vec3 Place(Fixed x, Fixed y, Fixed z = 0) const { return origin_ + Turned(x, y, z); }
  // In the scene's units.
  double Off(Entity entity, Vec3 point) const { return Gap(entity, point) / scale.ToDouble(); }
  double X(Entity entity) const {
    return (Dot(At(entity) - origin_, Normalize(Turned(1, 0))) / scale).ToDouble();
  }

  template <class... Components>
  Entity Walker(Vec3 position, const Components&... components) {
    const Entity entity =
        Agent(position, {}, Facing{angle_}, Radius{radius * scale}, MaxSpeed{speed * scale}, components...);
    if (agility) edit.Add(entity, *agility);
    return entity;
  }
  void SetPath(Entity entity, const std::vector<Vec3>& points) {
    edit.AddBuffer<PathPoint>(entity);
    for (const Vec3 point : points) edit.EditItems<PathPoint>(entity).Append({point});
  }
  void Wall(Fixed x1, Fixed y1, Fixed x2, Fixed y2) {
    edit.Spawn(Position{Place(x1, y1)},
               Obstacle{.shape = ObstacleShape::kWall, .size = Place(x2, y2) - Place(x1, y1)});
  }
  void Block(Fixed x, Fixed y, Fixed width, Fixed depth, Fixed height = 1000) {
    edit.Spawn(Position{Place(x, y)},
               Obstacle{.shape = ObstacleShape::kBox, .size = Turned(width, depth, height)});
  }

  // Runs until `done`, and returns whether that was within this many seconds at speed 5, or longer at less.
  template <class Done>
  bool RunUntil(int seconds, Done done) {
    const int64_t ticks = (seconds * rate * std::max(5 / speed, Fixed(1))).CeilToInt();
    for (int64_t tick = 0; tick < ticks; ++tick) {
      Run(1);
      if (done()) return true;
    }
    return false;
  }
  bool RestsAt(Entity entity, Vec3 point, double tolerance = 0.02) const {
    return VelocityOf(entity) == Vec3() && Off(entity, point) < tolerance;
  }

  // For a failure's message.
  std::string Describe(Entity entity) const {
    const auto in_scene = [&](Vec3 v) { return testing::PrintToString(Rotate(v.xy(), -angle_) / scale); };
    std::string text =
        Concat("trial ", number_, " at ", rate, " Hz, scale ", ToString(scale), ", speed ", ToString(speed));
    if (agility) {
      text += Concat(", agility ", ToString(agility->response), " ", ToString(agility->acceleration / scale),
                     " ", ToString(agility->turn_rate));
    }
    return Concat(text, ": at ", in_scene(At(entity) - origin_), ", velocity ", in_scene(VelocityOf(entity)));
  }

  int rate;
  Fixed scale = 1;
  Fixed speed = 5;
  Fixed radius = 0.5_fx;
  std::optional<Agility> agility;

 private:
  template <class T, size_t kSize>
  static T Pick(Random& random, const T (&choices)[kSize]) {
    return choices[random.NextU64() % kSize];
  }
  static int RateOf(int number, const Limits& limits) {
    constexpr std::array kRates = {30, 60, 10, 128, 1, 20, 1000, 30, 4, 240, 15};
    return std::clamp(kRates[static_cast<size_t>(number) % kRates.size()], limits.lowest_rate,
                      limits.highest_rate);
  }

  Trial(int number, const Limits& limits, Random random)
      : Pen(*World::Create(
            {*Content::Create(*BuildGame(limits.define_game),
                              {.tick_rate = RateOf(number, limits), .dimensions = 2 + number / 2 % 2})})),
        rate(RateOf(number, limits)),
        number_(number) {
    if (number == 0) return;
    scale = Pick<Fixed>(random, {1, 1, 0.25_fx, 20});
    speed = Pick<Fixed>(random, {5, 5, 2, 12, 30});
    angle_ = random.NextAngle();
    if (!limits.any_angle || number % 3 == 0) angle_ = Angle::FromRaw(angle_.raw() >> 30 << 30);
    origin_ = Pick<Vec3>(random, {{}, {1'000'000, -3'000'000, 0}, {-50'000'000'000, 7'000'000'000, 0}});
    if (number % 2 == 0) return;
    agility = Agility{Pick<Fixed>(random, {8, 8, 3, 100}), Pick<Fixed>(random, {0, 5, 20}) * scale,
                      Pick<Fixed>(random, {0, 60, 360})};
  }

  int number_;
  Angle angle_;
  Vec3 origin_;
};

// Calls fn(trial) for this many.
template <class Fn>
void ForEachTrial(int count, const Trial::Limits& limits, Fn fn) {
  for (int number = 0; number < count; ++number) {
    Trial trial(number, limits);
    fn(trial);
  }
}

}  // namespace tactus
