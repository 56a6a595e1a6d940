// A frame is all that comes into a world from outside in one step.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/ecs/content.h"
#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/type_info.h"
#include "sim/math/vector.h"

namespace tactus {

// Each command either applies whole, or is refused and changes nothing.

struct SpawnCommand {
  EntityProtoId prototype;
  uint32_t count = 1;
  // At most one of these: the position of every entity, or the area for random ones.
  std::optional<Vec3> at;
  std::optional<Box> area;
  // Unless 0, each entity starts at this speed in a random direction.
  Fixed speed;
  // Changes to the prototype's components. As there, a deadline counts from the spawn.
  std::vector<Patch> overrides;
};

struct UpdateCommand {
  Entity entity;
  // A deadline here is a moment on the world's clock.
  std::vector<Patch> set;
  std::vector<const RecordType*> remove;
  std::optional<bool> paused;
};

// Takes their children too.
struct DespawnCommand {
  std::vector<Entity> entities;
};

struct JoinCommand {
  PlayerId player = 0;
  // A system can change it, from PlayerJoinedEvent on.
  std::optional<TeamId> team;
};

struct LeaveCommand {
  PlayerId player = 0;
};

// Records whether the world runs by itself. Whoever makes the frames acts on it.
struct PauseCommand {
  bool paused = true;
};

// A record with a CommandSpec, for the system that handles it.
struct GameCommand {
  PlayerId player = 0;
  RecordValue value;
  // Which of the commands of the player's client it is, from 1; 0 if it came another way. The seat records
  // it.
  uint64_t sequence = 0;
};

// Bytes for the world's PayloadState, which stand for the payloads up to and including that of `tick`.
struct UploadCommand {
  int64_t tick = 0;
  std::shared_ptr<const std::string> state;
};

// Moves a world on to a later version of the built-in rules. It has a frame to itself, because the version
// decides how a stored frame is read.
struct UpgradeRulesCommand {
  uint32_t version = kRulesVersion;
};

struct Command {
  // Frames are stored with the place of each kind in this list, so add new ones at its end.
  std::variant<SpawnCommand, UpdateCommand, DespawnCommand, JoinCommand, LeaveCommand, PauseCommand,
               GameCommand, UploadCommand, UpgradeRulesCommand>
      action;
  // Who asked, for the admin log. It has no other effect.
  std::string issuer = "admin";
};

// It stands until the player's next one.
struct PlayerInput {
  PlayerId player = 0;
  // Of the game's input type.
  std::vector<Lane> lanes;
  // How many ticks behind was the world that the player saw. It is cut to SeatLimits::max_view_lag.
  Fixed view_lag;
  // How many ticks after the one that the player meant it for it comes. This part does not stand.
  int64_t late_by = 0;

  friend bool operator==(const PlayerInput&, const PlayerInput&) = default;
};

// A step applies the commands in order, then the inputs, and then, if `advance`, runs the next tick.
struct Frame {
  bool advance = true;
  std::vector<Command> commands;
  std::vector<PlayerInput> inputs;
  // The players whose input for this tick did not come in time. It has no effect: their last input stands,
  // unless `inputs` has another.
  std::vector<PlayerId> substituted;
  // Bytes for the world's PayloadState, if it has one and the frame advances time.
  std::string payload;
};

// A world at tick 0.
struct Scene {
  std::shared_ptr<const Content> content;
  std::vector<RecordValue> singletons;
  std::vector<SpawnCommand> spawns;
};

// The latest tick that a client takes from a server, so that no sum of ticks overflows.
inline constexpr int64_t kMaxReceivedTick = int64_t{1} << 40;
// Fails for a tick that no world can be at.
Status CheckReceivedTick(int64_t tick);

// Whether a world with this content and enough room would accept the spawn.
Status CheckSpawn(const Content& content, const SpawnCommand& spawn);

}  // namespace tactus
