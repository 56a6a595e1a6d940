// Where a journal or a replay starts, and the code that can run it.
#pragma once

#include <cstdint>
#include <string>

#include "sim/base/status.h"

namespace tactus {

class Game;
class WorldState;

// The code that made a journal.
struct Rules {
  std::string game;
  int64_t game_version = 0;
  // That of the build. The journal can start under earlier built-in rules, which its checkpoint records.
  int64_t built_in_version = 0;

  // A build keeps every earlier version of the built-in rules, and only one version of its game.
  bool CanReplay(const Rules& stored) const {
    return game == stored.game && game_version == stored.game_version &&
           built_in_version >= stored.built_in_version;
  }

  friend bool operator==(const Rules&, const Rules&) = default;
};

Rules RulesOf(const Game& game);
// As in "arena version 2 on built-in rules 1".
std::string DescribeRules(const Rules& rules);

// A place in a history: the state after `frame` frames.
struct HistoryPoint {
  int64_t frame = 0;
  int64_t tick = 0;

  friend bool operator==(const HistoryPoint&, const HistoryPoint&) = default;
};

HistoryPoint PointOf(const WorldState& state);

struct CheckpointRecord {
  int64_t frame = 0;
  int64_t tick = 0;
  uint64_t hash = 0;
  // Given by the store.
  int64_t size_bytes = 0;
};

struct Checkpoint {
  CheckpointRecord record;
  // From Archive.
  std::string archive;
};

Result<Checkpoint> CheckpointOf(const WorldState& state);

}  // namespace tactus
