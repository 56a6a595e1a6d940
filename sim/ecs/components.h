// The components that the ECS itself gives a meaning.
#pragma once

#include <optional>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/spec.h"
#include "sim/math/time_span.h"
#include "sim/math/vector.h"

namespace tactus {

// In world units, with z up.
struct Position {
  Vec3 value;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.Position", Field("value", &Position::value).Quantize(256).Interpolate());
  }
};

// In world units a second.
struct Velocity {
  Vec3 value;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.Velocity", Field("value", &Velocity::value).Quantize(64).Interpolate());
  }
};

// Queries and timers skip a paused entity. Set by Pause and Unpause.
struct Paused {
  TimeSpan since;

  using Writers = WrittenBy<>;
  static constexpr auto Spec() {
    return ComponentSpec("tactus.Paused", Field("since", &Paused::since)).Managed();
  }
};

// Set by SetParent and ClearParent.
struct Parent {
  Entity entity;

  using Writers = WrittenBy<>;
  static constexpr auto Spec() {
    return ComponentSpec("tactus.Parent", Field("entity", &Parent::entity)).Managed();
  }
};

// An entity's children, in the order that they were attached.
struct Child {
  Entity entity;

  using Writers = WrittenBy<>;
  static constexpr auto Spec() {
    return BufferSpec("tactus.Children", Field("entity", &Child::entity)).Managed();
  }
};

// A player who has joined. It is on a hidden entity, beside the player's input.
struct Seat {
  PlayerId player = 0;
  std::optional<TeamId> team;
  // From the player's last input.
  Fixed view_lag;
  // The last tick that had a late input, and how late that was.
  int64_t late_at = 0;
  int64_t late_by = 0;
  // The GameCommand::sequence of its last command, so that none is applied twice after a recovery.
  uint64_t last_command = 0;

  using Writers = WrittenBy<>;
  static constexpr auto Spec() {
    constexpr Audience kNobody = Audience::kNobody;
    return ComponentSpec("tactus.Seat", Field("player", &Seat::player), Field("team", &Seat::team),
                         Field("view_lag", &Seat::view_lag).SendTo(kNobody),
                         Field("late_at", &Seat::late_at).SendTo(kNobody),
                         Field("late_by", &Seat::late_by).SendTo(kNobody),
                         Field("last_command", &Seat::last_command).SendTo(kNobody))
        .Managed();
  }
};

}  // namespace tactus
