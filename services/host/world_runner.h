#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "services/host/broadcast.h"
#include "services/host/client_roll.h"
#include "services/host/entity_share.h"
#include "services/host/host_context.h"
#include "services/host/run_state_gauge.h"
#include "services/host/step_gate.h"
#include "services/host/step_queue.h"
#include "services/host/tick_meter.h"
#include "services/host/tick_schedule.h"
#include "services/host/world_info.h"
#include "services/host/world_journal.h"
#include "services/host/world_stats.h"
#include "sim/ecs/world.h"
#include "sim/netplay/host/play_host.h"

namespace tactus {

// Makes one world's frames, from the clock and from commands. It has no lock: HostedWorld gives it to one
// thread at a time. Callbacks run on that thread, and each runs exactly once.
class WorldRunner final : private netplay::PlayHost::Observer {
 public:
  // Gets the state just after the command's frame, and what it spawned. On an error the state is null.
  using OnApplied = std::function<void(absl::Status, const WorldState*, std::span<const Entity> spawned)>;

  // With an error for `world`, it starts as failed.
  WorldRunner(const HostContext& context, Broadcast& broadcast, std::shared_ptr<StepGate> gate,
              std::string id, int64_t epoch, absl::StatusOr<World> world, WorldJournal journal);

  int64_t epoch() const { return epoch_; }
  // What a task or a callback adds to it goes with the frames of the same turn.
  WorldJournal& journal() { return journal_; }
  // Hashes the state, unless it has already hashed this frame or has failed.
  void Hash();
  // Summary, after Hash.
  WorldInfo Describe();

  // These three do not read the world, so they can be called during a step, while the gate holds that.

  // As of the last whole frame. It has the hash only if that is known.
  WorldInfo Summary() const;
  WorldStats Stats() const;
  // Only during a step, as in "tick 12, in Movement".
  std::string DescribeStep() const;

  // These fail if the world has.
  absl::StatusOr<const WorldState*> State() const;
  absl::StatusOr<WorldState> Copy() const;

  // Puts a command in the next frame, which for a paused world comes at once and does not advance time.
  void Submit(Command command, OnApplied done);
  // Unless it is refused, it calls `done` once the change has been made or has failed. Run must come next, if
  // owes_frame.
  absl::Status SetPaused(bool paused, std::function<void(const absl::Status&)> done = [](auto&&) {});
  bool owes_frame() const { return owes_frame_; }
  void Step(StepOrder order);
  // A new player gets its seat in the next frame, and its first state after that.
  void Admit(const std::shared_ptr<Connection>& client);
  // For a client that has ended.
  void Release(const Connection& client);
  // Goes on from another state. Waiting commands and steps are refused.
  void Replace(World world, int64_t epoch, WorldJournal journal = {});
  // Refuses all that waits, ends the streams, and gives up the world unless it has failed.
  std::optional<World> Close(const absl::Status& reason);
  // Before a step is given up, so that it uses nothing of the host's, even if this runner never has another
  // turn.
  void DetachStep() { supervisor_->StopTiming(); }
  // One of these must come first after a step was given up, since that thread still has the world.
  void FailWithoutWorld(std::string_view cause);
  void StopWithoutWorld(const absl::Status& reason);

  // Adds an entry of the category "world" to the admin log.
  void Log(std::string_view message) { Log("world", message); }

  // Runs the frames that are due, until none is or the clock reaches `slice_end`. Returns when it next
  // has work. Empty if a step was given up, and then the runner can be gone.
  std::optional<Instant> Run(Instant slice_end);

 private:
  RunState run_state() const;
  int64_t viewer_count() const {
    return static_cast<int64_t>(broadcast_.feed().size() + play_.stream_count());
  }
  bool has_clients() const { return viewer_count() > 0; }
  netplay::WorldStatus world_status() const;
  absl::Status CheckRoom(size_t waiting) const;
  // Takes the memory and the entities that a command needs. GiveRoomBack undoes that for all that wait.
  absl::Status MakeRoomFor(const Command& command);
  void GiveRoomBack();
  // Notes whether it has frames to make and must wait for the store. If so, returns when to look again.
  std::optional<Instant> CheckStall(Instant now);
  void Adopt(World world, int64_t epoch);
  void QueuePause(bool paused, OnApplied done);
  bool NeedsStillFrame() const;
  Instant CheckExpiry();
  // These give false if a step was given up, as StepGate::Pass does.
  [[nodiscard]] bool RunFrames(Instant slice_end);
  [[nodiscard]] bool RunDueTicks(Instant slice_end);
  [[nodiscard]] bool RunSteps(Instant slice_end);
  [[nodiscard]] bool RunFrame(bool advance);
  // Checks the limits after a step, journals its frame, and tells those who wait for it.
  void SettleFrame(absl::Status status, Duration work);
  // Copies what Summary needs of the world.
  void NoteState();
  // Hands the replies that players are owed to the journal, for its next Publish.
  void SendRepliesWhenDurable();
  void Fail(std::string_view cause);
  void Stop(const absl::Status& reason);
  void RefuseCommands(const absl::Status& reason);
  // Starts or stops the schedule, to suit the run state.
  void UpdatePace();
  void LogReport();
  void CountEntities() { entities_.Set(refusal_.ok() ? last_frame_.entity_count : 0); }

  void Log(std::string_view category, std::string_view message) override;
  void OnDesync() override;
  void OnGhostAdmitted(const netplay::PeerPtr& peer) override;
  void OnShipment(netplay::StateShipment shipment) override;

  const HostContext& context_;
  Broadcast& broadcast_;
  const std::string id_;
  int64_t epoch_;
  const std::shared_ptr<StepGate> gate_;
  // Null once it has failed or closed. The thread that steps it shares it meanwhile.
  std::shared_ptr<World> world_;
  std::shared_ptr<SystemTimer> supervisor_;
  WorldInfo last_frame_;
  // The tick that the running step makes, or stands in.
  int64_t stepping_tick_ = 0;
  // What calls are told once the world has failed or closed, and the bare cause of a failure.
  absl::Status refusal_;
  std::string failure_;
  std::optional<uint64_t> hash_;
  WorldJournal journal_;

  Frame next_frame_;
  // One for each of next_frame_.commands.
  std::vector<OnApplied> on_applied_;
  // The next frame pauses or resumes the world, and no task may come before it.
  bool owes_frame_ = false;
  StepQueue steps_{[this](std::string_view message) { Log(message); }};
  netplay::PlayHost play_{*this, broadcast_.lender()};
  int64_t desync_count_ = 0;
  // Set once the world has expired: when to ask again for it to be deleted.
  std::optional<Instant> expire_again_;
  // The state was replaced, and no frame has yet made its seats those of the connected players.
  bool seats_are_stale_ = false;

  TickMeter meter_{context_.clock, context_.metrics};
  TickSchedule schedule_{id_, meter_};
  ClientRoll clients_{context_};
  EntityShare entities_{context_};
  // A closed world is not counted.
  RunStateGauge gauge_{context_.metrics};
};

absl::Status WorldIsBusy(std::string_view id, size_t waiting);

}  // namespace tactus
