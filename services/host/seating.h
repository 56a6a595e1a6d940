#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "services/host/connection.h"
#include "sim/ecs/frame.h"
#include "sim/ecs/frame_report.h"
#include "sim/ecs/world_state.h"

namespace tactus {

// Keeps a world's seats equal to its connected players, and brings their inputs. For the world's thread.
class Seating {
 public:
  // The player joins in the next frame, unless another connection has the seat.
  absl::Status Add(std::shared_ptr<Connection> player);
  // The player leaves in the next frame, if this connection has the seat.
  void Remove(const Connection& player);
  // For a state from a checkpoint or a save: seats with no connection are given up, and the reverse.
  void Restart(const WorldState& state);
  void EndAll(const absl::Status& reason);

  size_t waiting_commands() const { return commands_.size(); }
  // Adds the joins and leaves after the frame's own commands, and sets its inputs.
  void Fill(const WorldState& state, Frame& frame);
  // After that frame. Ends those who got no seat, and gives those who have just got their first.
  std::vector<std::shared_ptr<Connection>> Settle(const FrameReport& report);

 private:
  struct Player {
    std::shared_ptr<Connection> connection;
    // It has had a seat, if only before a restore.
    bool admitted = false;
  };
  struct Waiting {
    Command command;
    // Null for a leave.
    std::shared_ptr<Connection> joiner;
  };

  void Join(const std::shared_ptr<Connection>& player);
  void Leave(PlayerId player);
  // Null unless this connection has its player's seat.
  Player* Find(const Connection& player);

  std::map<PlayerId, Player> players_;
  std::vector<Waiting> commands_;
};

}  // namespace tactus
