#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "sim/ecs/content.h"
#include "sim/ecs/frame.h"

namespace tactus::internal {

// What the player has sent for the ticks that no snapshot has reached.
class InputRecord {
 public:
  // Of each kind. Past it, the earliest is dropped.
  static constexpr size_t kMaxEntries = 16'384;

  bool has_commands() const { return !commands_.empty(); }

  // Returns whether that changes the input of any tick.
  bool Add(int64_t tick, PlayerInput input);
  void Add(int64_t tick, GameCommand command);
  // Keeps what the steps after `tick` need.
  void DropThrough(int64_t tick);

  // Of the step that reaches `tick`.
  void Fill(int64_t tick, Frame& frame) const;
  // The entities that the inputs and commands name.
  void AppendReferences(const Game& game, std::vector<Entity>& entities) const;

 private:
  struct Input {
    int64_t tick;
    PlayerInput input;
  };
  struct Order {
    int64_t tick;
    GameCommand command;
  };

  // Both in order of tick.
  std::deque<Input> inputs_;
  std::deque<Order> commands_;
};

// The entities that a record names. It appends none if the lanes are not those of one record.
void AppendReferences(const RecordType* type, std::span<const Lane> lanes, std::vector<Entity>& entities);

}  // namespace tactus::internal
