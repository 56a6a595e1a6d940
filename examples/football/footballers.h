// Running and kicking. Players and bots work the same controls, so this does not tell them apart.
#pragma once

#include <array>
#include <cstdint>

#include "sim/ecs/system.h"

namespace tactus::football {

class BotSystem;
class FootballerSystem;
class PlayerSystem;

// The number of each is also its TeamId.
enum class Team : uint8_t { kBlue, kRed };
constexpr auto EnumNames(Team) { return std::array{"blue", "red"}; }

constexpr Team OpponentOf(Team team) { return team == Team::kBlue ? Team::kRed : Team::kBlue; }

// What a player sends each tick. Ghost clients get everyone's, since they predict the whole pitch.
struct Controls {
  // A length of 1 is full speed, and so is anything longer.
  Vec2 move;
  // While it is held, the footballer kicks a ball that comes within reach.
  bool kick = false;

  static constexpr auto Spec() {
    return InputSpec("Controls", Field("move", &Controls::move).Quantize(16), Field("kick", &Controls::kick))
        .SendTo(Audience::kAll);
  }
};

// What a footballer is trying to do.
struct Intent {
  Controls controls;

  using Writers = WrittenBy<BotSystem, PlayerSystem>;
  static constexpr auto Spec() { return ComponentSpec("Intent", Field("controls", &Intent::controls)); }
};

// A dynamic RigidBody that runs and kicks.
struct Footballer {
  Team team = Team::kBlue;
  // Where it stands for a kick-off.
  Vec2 home;
  // In units a second, and units a second squared.
  Fixed speed = 8;
  Fixed acceleration = 30;
  // It can kick a ball whose centre is this near to its own.
  Fixed reach = 1.9_fx;
  // What a kick adds to the ball's speed.
  Fixed kick_speed = 20;
  TimeSpan kick_interval = TimeSpan::Milliseconds(400);
  TimeSpan can_kick_at;

  using Writers = WrittenBy<FootballerSystem>;
  static constexpr auto Spec() {
    using S = Footballer;
    return ComponentSpec(
        "Footballer", Field("team", &S::team), Field("home", &S::home),
        Field("speed", &S::speed).Between(0, 100), Field("acceleration", &S::acceleration).Between(0, 10'000),
        Field("reach", &S::reach).Between(0, 100), Field("kick_speed", &S::kick_speed).Between(0, 100),
        Field("kick_interval", &S::kick_interval).Positive(),
        Field("can_kick_at", &S::can_kick_at).Deadline());
  }
};

// A dynamic RigidBody that can be kicked, and that scores.
struct Ball {
  static constexpr auto Spec() { return ComponentSpec("Ball"); }
};

// Turns intent into impulses. Collisions are all left to the physics.
class FootballerSystem : public System<FootballerSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Footballer"); }
  void Update() override;

 private:
  void Run(Entity self, const Footballer& footballer, Vec2 move);
  // Kicks each ball in reach straight away from the footballer, and returns whether there was one.
  bool Kick(Entity self, const Footballer& footballer);
  void AddVelocity(Entity body, Vec2 change);
};

}  // namespace tactus::football
