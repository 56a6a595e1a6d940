#include "sim/netplay/host/client_rules.h"

#include <algorithm>

#include "sim/base/text.h"

namespace tactus::netplay {
namespace {

constexpr int32_t kMinSnapshotBytes = 64;
constexpr int32_t kMinWindow = 32;

}  // namespace

Status CheckHello(const Hello& hello) {
  if (hello.player.value_or(0) < 0) return InvalidArgument("player must not be negative");
  if (hello.team.value_or(0) < 0) return InvalidArgument("team must not be negative");
  if (hello.team && !hello.player) return InvalidArgument("a spectator cannot have a team");
  if (hello.max_snapshot_bytes != 0 && hello.max_snapshot_bytes < kMinSnapshotBytes)
    return InvalidArgument(Concat("max_snapshot_bytes must be 0, or at least ", kMinSnapshotBytes));
  return CheckView(hello.view);
}

Status CheckView(const View& view) {
  return view.radius && *view.radius < 0 ? InvalidArgument("view: radius must not be negative") : Status();
}

Status CheckInput(const Input& input, const Content& content) {
  const RecordType* type = content.game().input_type();
  if (type == nullptr) return InvalidArgument("input: this game takes none");
  if (input.tick < 0) return InvalidArgument("input: tick must not be negative");
  if (input.lanes.size() != type->lane_count) {
    return InvalidArgument(
        Concat("input: ", type->name, " has ", type->lane_count, " lanes, not ", input.lanes.size()));
  }
  const Status values = content.Check(*type, input.lanes);
  return values.ok() ? Status() : InvalidArgument("input: " + values.message());
}

PlayLimits LimitsFor(const Hello& hello, const WorldSettings& settings, int32_t stall_timeout_ms) {
  const ReplicationSettings& replication = settings.replication;
  const int32_t window = std::max(kMinWindow, settings.tick_rate);
  // An input, a view, an acknowledgement and a ping for each tick, and more for a client with a fast display.
  const int32_t rate = 4 * settings.tick_rate + 240;
  int32_t budget = replication.max_snapshot_bytes.value_or(hello.max_snapshot_bytes);
  if (hello.max_snapshot_bytes != 0) budget = std::min(budget, hello.max_snapshot_bytes);
  return {.window = window,
          .acknowledge_every = window / 2,
          .stall_timeout_ms = stall_timeout_ms,
          .max_input_lead = 2 * window,
          .max_messages_per_second = rate,
          // What a stalled network lets through at once.
          .max_message_burst = 10 * rate,
          .full_state_interval_ms = 1000,
          .max_snapshot_bytes = budget,
          .max_view_radius = replication.max_view_radius,
          .free_view = replication.free_view};
}

}  // namespace tactus::netplay
