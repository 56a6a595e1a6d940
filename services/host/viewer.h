// How a transport receives a world's snapshots.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "services/host/clock.h"
#include "sim/ecs/content.h"
#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/type_info.h"
#include "sim/ecs/world_state.h"

namespace tactus {

// The changes to a world's ghosts, in parts that each fit a message.
using EncodedGhosts = std::vector<std::string>;
// `baseline` is null for the full state. It is called on several threads at once.
using GhostEncoder = std::function<EncodedGhosts(const WorldState* baseline, const WorldState& state)>;

struct TimedEvent {
  int64_t tick = 0;
  std::optional<PlayerId> recipient;
  RecordValue value;
};

struct Snapshot {
  int64_t epoch = 0;
  int64_t frame = 0;
  int64_t tick = 0;
  bool paused = false;
  bool full = false;
  std::shared_ptr<const Content> content;
  // Shared by all viewers that had the same baseline.
  std::shared_ptr<const EncodedGhosts> ghosts;
  std::vector<std::shared_ptr<const TimedEvent>> events;
  int64_t missed_events = 0;
};

struct ViewOptions {
  // Whose private events it also gets.
  std::optional<PlayerId> player;
  // It gets at most one snapshot in each such period of the clock.
  Duration period{};
};

// Neither call may block, and they can come at the same time.
class Viewer {
 public:
  virtual ~Viewer() = default;

  // No other comes until the viewer reports that it is ready.
  virtual void Send(Snapshot snapshot) = 0;
  // The world has no more to send, for this reason.
  virtual void End(const absl::Status& reason) = 0;
};

}  // namespace tactus
