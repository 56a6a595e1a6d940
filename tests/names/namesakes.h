// A game that has taken the names of built-ins: today's, and those that are likely to come. It is declared in
// namespace tactus, where a new built-in's C++ name would hurt the most.
#pragma once

#include "sim/tactus.h"

namespace tactus {

struct Collider {
  Fixed bounce;
  bool solid = true;

  static constexpr auto Spec() {
    return ComponentSpec("Collider", Field<&Collider::bounce>(), Field<&Collider::solid>());
  }
};

struct Sight {
  int32_t glances = 0;

  static constexpr auto Spec() { return ComponentSpec("Sight", Field<&Sight::glances>()); }
};

struct Character {};
struct Navigate {};
struct Physics {};
struct RigidBody {};

// Counts the glances.
class SightSystem : public System<SightSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Sight"); }
  void Update() override {
    world().Each([](Sight& sight) { ++sight.glances; });
  }
};

namespace namesakes {

// It has the name and the fields of the built-in.
struct Radius {
  Fixed value;

  static constexpr auto Spec() { return ComponentSpec("Radius", Field<&Radius::value>()); }
};

// So does this, which the game sends in answer to its ResetMarkers.
struct MatchEnded {
  std::optional<PlayerId> winner;
  std::optional<TeamId> winning_team;
  Text<127> reason;

  static constexpr auto Spec() {
    return EventSpec("MatchEnded", Field<&MatchEnded::winner>(), Field<&MatchEnded::winning_team>(),
                     Field<&MatchEnded::reason>());
  }
};

struct ResetMarkers {
  static constexpr auto Spec() { return CommandSpec("ResetMarkers"); }
};

}  // namespace namesakes
}  // namespace tactus
