#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus {

struct CommandResult {
  Status status;
  // What a SpawnCommand made, without the children.
  std::vector<Entity> spawned;
};

// Whom Notify addresses an event to. Unless it is for All() or EvenIfHidden(), a ghost client among them
// still does not get an event that names an entity which is hidden from it.
struct Recipients {
  static constexpr Recipients Player(PlayerId id) { return {.player = id}; }
  // The players whose seats have this team when the event's tick ends.
  static constexpr Recipients Team(TeamId id) { return {.team = id}; }
  // The clients that have the entity in view, or had it when this tick despawned it.
  static constexpr Recipients WhoSee(Entity entity) { return {.seen = entity}; }
  // Every player and spectator, whatever the event names.
  static constexpr Recipients All() { return {.even_if_hidden = true}; }

  // The same recipients, whatever the event names.
  constexpr Recipients EvenIfHidden() const { return {player, team, seen, true}; }

  // A recipient must match each of these that is set.
  std::optional<PlayerId> player;
  std::optional<TeamId> team;
  std::optional<Entity> seen;
  bool even_if_hidden = false;
};

// An event that a system sent to players.
struct PlayerEvent {
  const RecordType* type;
  Recipients to;
  // The same as `to.player`.
  std::optional<PlayerId> recipient;
  std::span<const Lane> lanes;
};

// A line of the admin log. It can hold users' text.
struct LogEntry {
  std::string_view category;
  std::string_view message;
};

// What came out of one step. It is not world state, and its views last until the next step.
class FrameReport {
 public:
  // Past these, events and entries are counted and dropped, and a message is cut short.
  static constexpr size_t kMaxEvents = 4096;
  static constexpr size_t kMaxLogEntries = 1024;
  static constexpr size_t kMaxMessageBytes = 1024;

  // One for each of the frame's commands.
  std::vector<CommandResult> commands;
  // Inputs that were out of range, or from a player with no seat.
  size_t refused_inputs = 0;
  size_t dropped_events = 0;
  size_t dropped_log_entries = 0;

  size_t event_count() const { return events_.size(); }
  PlayerEvent event(size_t index) const;
  size_t log_size() const { return log_.size(); }
  LogEntry log_entry(size_t index) const;

  // These keep their memory from frame to frame.
  void Clear();
  void AddEvent(const RecordType& type, const void* event, const Recipients& to);
  void AddLogEntry(std::string_view category, std::string_view message);

 private:
  struct StoredEvent {
    const RecordType* type;
    Recipients to;
    size_t first_lane;
  };
  struct StoredEntry {
    size_t category;
    size_t message;
    size_t end;
  };

  std::vector<StoredEvent> events_;
  std::vector<Lane> event_lanes_;
  std::vector<StoredEntry> log_;
  std::string log_text_;
};

}  // namespace tactus
