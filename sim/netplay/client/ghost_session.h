#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/status.h"
#include "sim/ghosts/client/ghost_world.h"
#include "sim/ghosts/codec/packed_decoder.h"
#include "sim/netplay/client/client_session.h"
#include "sim/netplay/press_latch.h"

namespace tactus::netplay {

// A ghost client: it decodes snapshots, and shows them on its two timelines.
class GhostSession final : public ClientSession {
 public:
  // Between two updates. Past it, the oldest are counted as missed.
  static constexpr size_t kMaxEvents = 16'384;

  explicit GhostSession(const SessionOptions& options) : ClientSession(options), view_(options.view) {}

  void SetView(const View& view);
  // It is sent for the predicted tick. Only the newest waits. It fails for a spectator, and for a value that
  // the game does not allow.
  Status SetInput(const RecordValue& input);

  void Hurry() override;
  SnapshotReceipts receipts() const override { return receipts_; }

  bool has_state() const override { return snapshot_ != nullptr; }
  const WorldState* state() const override { return world() != nullptr ? &world()->state() : nullptr; }
  DrawnWorld drawn() const override;
  // Null for a thin client, and before the Welcome. After another Welcome, the first Update that has a
  // snapshot replaces it.
  GhostWorld* world() const { return shown_ ? shown_.get() : world_.get(); }
  // The newest. Null from a Welcome until the next.
  const std::shared_ptr<const GhostSnapshot>& snapshot() const { return snapshot_; }
  SessionStats stats() const override;

 private:
  // A snapshot that the shown tick has not reached.
  struct Awaited {
    int64_t epoch = 0;
    int64_t tick = 0;
    DrawnWorld::Progress progress;
  };

  Status OnWelcome(const Welcome& welcome) override;
  Status OnMessage(ServerMessage& message, TimeSpan arrived) override;
  Status OnUpdate(TimeSpan now) override;
  void OnCommand(int64_t tick, GameCommand command) override;
  void OnReconnect() override;
  void CompleteHello(Hello& hello) const override;
  void AddOutgoing(TimeSpan now, std::vector<ClientMessage>& messages) override;
  TimeSpan HeldUntil() const override;

  Status ReplaceWorld(std::string_view content_image);
  Status ShowNewWorld();
  Status Handle(SnapshotPart& part, TimeSpan arrived);
  Status Apply(const GhostUpdate& update, int64_t epoch, TimeSpan arrived);
  void ConfirmEvents();
  void DropOldEvents();
  void Await(const GhostSnapshot& snapshot);
  Input TakeInput();

  std::optional<PackedDecoder> decoder_;
  // The one that gets the snapshots, and the one that the last Update showed.
  std::shared_ptr<GhostWorld> world_;
  std::shared_ptr<GhostWorld> shown_;
  // Of the first snapshot of `world_`. It shows at once, so that no frame is empty after a reconnect.
  Fixed first_tick_;
  Fixed shown_tick_;
  TimeSpan updated_at_ = TimeSpan::Min();
  std::deque<Awaited> awaited_;
  std::optional<DrawnWorld::Progress> reached_;
  // The parts so far.
  std::string packed_;
  // They wait for a snapshot, since the prediction would send them again until it has one.
  std::vector<Event> early_events_;

  std::shared_ptr<const GhostSnapshot> snapshot_;
  uint64_t received_ = 0;
  uint64_t acknowledged_ = 0;
  SnapshotReceipts receipts_;
  // Its corrections and resimulated ticks are those of worlds that were replaced.
  SessionStats counts_;

  enum class FullState : uint8_t { kNotNeeded, kNeeded, kRequested } full_state_ = FullState::kNotNeeded;
  View view_;
  bool view_is_sent_ = true;
  std::optional<RecordValue> input_;
  PressLatch presses_;
  bool input_is_sent_ = true;
  TimeSpan next_view_ = TimeSpan::Min();
  TimeSpan next_input_ = TimeSpan::Min();
};

}  // namespace tactus::netplay
