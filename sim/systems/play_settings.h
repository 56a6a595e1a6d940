// How a world is played: the `play` key of a scene. docs/netplay.md explains the rules.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "sim/base/status.h"
#include "sim/ecs/schema/field_types.h"
#include "sim/ecs/schema/spec.h"
#include "sim/ecs/settings.h"
#include "sim/math/time_span.h"

namespace tactus {

// How a client follows a world.
enum class ClientMode : uint8_t {
  kGhost,     // Gets snapshots of what it may see.
  kLockstep,  // Gets confirmed frames, and runs them.
  kRollback,  // Also runs ahead of them, and rewinds on a wrong guess.
  kRelay,     // Gets opaque inputs, for an engine of its own.
};
constexpr auto EnumNames(ClientMode) { return std::array{"ghost", "lockstep", "rollback", "relay"}; }

// What a world does when a player's input is late.
enum class Pacing : uint8_t {
  kSteady,  // It keeps its pace, and the player's last input stands in.
  kStrict,  // It waits, for at most the input time-out.
};
constexpr auto EnumNames(Pacing) { return std::array{"steady", "strict"}; }

// Read it with settings<PlaySettings>().
struct PlaySettings {
  // Empty allows ghost, lockstep and rollback clients. `relay` stands alone, and makes a relay world.
  List<ClientMode, 4> modes;
  Pacing pacing = Pacing::kSteady;
  // After this long with no input, a player is no longer waited for, and its input goes back to the default.
  TimeSpan input_timeout = TimeSpan::Seconds(2);
  int32_t max_players = kMaxPlayers;
  // How long a seat waits for a player whose stream broke.
  TimeSpan hold_seat = TimeSpan::Seconds(30);
  // Ticks between two checks for a desync.
  int32_t hash_interval = 10;
  // How far back a system can see the world as a player saw it.
  TimeSpan lag_compensation;
  // The match ends when the world's clock reaches this.
  std::optional<TimeSpan> time_limit;
  // Time stands still while no player has a seat.
  bool pause_when_empty = false;
  // The world is deleted once it has had no player for this long.
  std::optional<TimeSpan> expire_after;

  bool Allows(ClientMode mode) const {
    return modes.empty() ? mode != ClientMode::kRelay : std::ranges::find(modes, mode) != modes.end();
  }
  bool is_relay() const { return Allows(ClientMode::kRelay); }
  Status Check() const {
    return is_relay() && modes.size() > 1 ? InvalidArgument("modes: a relay world can have no other mode")
                                          : Status();
  }

  static constexpr auto Spec() {
    using S = PlaySettings;
    constexpr TimeSpan kNone;
    return PartSpec(
        "Play", Field("modes", &S::modes), Field("pacing", &S::pacing),
        Field("input_timeout", &S::input_timeout).Between(TimeSpan::Milliseconds(10), TimeSpan::Minutes(10)),
        Field("max_players", &S::max_players).Between(0, kMaxPlayers),
        Field("hold_seat", &S::hold_seat).Between(kNone, TimeSpan::Minutes(60)),
        Field("hash_interval", &S::hash_interval).Between(1, 120),
        Field("lag_compensation", &S::lag_compensation).Between(kNone, TimeSpan::Seconds(2)),
        Field("time_limit", &S::time_limit).Positive(), Field("pause_when_empty", &S::pause_when_empty),
        Field("expire_after", &S::expire_after).Between(TimeSpan::Seconds(1), TimeSpan::Minutes(525'600)));
  }
};

}  // namespace tactus
