#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/frame.h"
#include "sim/ecs/frame_report.h"
#include "sim/ecs/game.h"

namespace tactus {

// Counts how a game answered its players' commands. A command that is never accepted has not been tested: its
// handler stopped at its checks.
class CommandTally {
 public:
  struct Count {
    const RecordType* type = nullptr;
    // As the game names it.
    std::string name;
    int64_t accepted = 0;
    int64_t refused = 0;
    // The message of the last refusal.
    std::string refusal;
  };

  // `report` is of the step that ran the frame.
  void Add(const Game& game, const Frame& frame, const FrameReport& report);
  void Add(const CommandTally& other);

  // Of the commands that were sent, in order of name.
  std::span<const Count> counts() const { return counts_; }

  // Fails with a line for each command that was sent and never accepted, unless its spec is
  // MayAlwaysBeRefused() or `excused` has its name.
  Status CheckEachWasAccepted(std::span<const std::string> excused = {}) const;

 private:
  Count& CountOf(const RecordType& type, std::string_view name);

  std::vector<Count> counts_;
};

// A line for each command, as in "Order: 12 accepted, 3 refused", with its line break.
std::string ToString(const CommandTally& tally);

}  // namespace tactus
