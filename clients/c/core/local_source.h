#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "clients/c/core/source.h"
#include "sim/ecs/world.h"
#include "sim/netplay/client/frame_presenter.h"

namespace tactus::capi {

// A world that runs in the client at the pace of its updates, with no server: a save or a replay.
class LocalSource : public Source {
 public:
  static constexpr double kMaxSpeed = 64;
  // An update that comes later than this runs only this much, so a slow machine does not fall ever further
  // behind.
  static constexpr TimeSpan kMaxElapsed = TimeSpan::Milliseconds(250);
  // In one update or step. More are counted as missed.
  static constexpr size_t kMaxEvents = 16'384;

  struct Ticks {
    int64_t first = 0;
    int64_t last = 0;
  };

  explicit LocalSource(const GhostWorldOptions& options) : presenter_(options) {}

  Status Update(TimeSpan now) final;
  netplay::DrawnWorld drawn() const final { return presenter_.drawn(); }
  const News& news() const final { return news_; }
  tactus_status status() const final;
  tactus_stats stats() const final;
  void Amend(tactus_world& world) const final;
  const WorldState* confirmed_state() const final { return presenter_.drawn().state; }

  Status SetSpeed(double speed);
  bool is_paused() const { return speed_ == 0; }
  // Each takes the place of an Update.
  Status Step(uint32_t ticks);
  Status Seek(int64_t tick);

  virtual Ticks ticks() const { return {}; }
  virtual Status AddPlayer(PlayerId /*player*/, std::optional<TeamId> /*team*/) { return HasOwnPlayers(); }
  virtual Status RemovePlayer(PlayerId /*player*/) { return HasOwnPlayers(); }

 protected:
  virtual const World& world() const = 0;
  virtual std::optional<PlayerId> own_player() const { return std::nullopt; }
  // Whether another tick can run.
  virtual bool CanAdvance() const = 0;
  // Each calls NoteEvents after every frame that it runs.
  virtual Status RunTick() = 0;
  // For an update in which time stands still. Returns whether the world has changed.
  virtual Result<bool> RunWhileStill() { return false; }
  virtual Status MoveTo(int64_t /*tick*/) { return FailedPrecondition("only a replay can seek"); }

  const Status& failure() const { return failure_; }
  void NoteEvents(const World& world);
  // Shows the world as it is, as the start of a history. The next update's news has its appearances too.
  void ShowFirstState();

 private:
  static Status HasOwnPlayers() {
    return FailedPrecondition("a replay has only the players that it recorded");
  }

  void BeginNews();
  // Runs and shows the ticks up to this moment, or as far as the world goes.
  Status RunTo(double tick);
  void SaveState();
  void Present(bool is_new_history);

  netplay::FramePresenter presenter_;
  News news_;
  bool keeps_news_ = false;
  Status failure_;
  double speed_ = 1;
  std::optional<TimeSpan> last_update_;
  // The moment that shows, in ticks. It is in the step that led to the world's tick.
  double position_ = 0;
  uint64_t last_event_ = 0;
  int64_t missed_events_ = 0;

  // Of the world's tick, and of the one before.
  std::shared_ptr<const WorldState> state_;
  std::shared_ptr<const WorldState> before_;
  // Refilling a state copies only what has changed.
  std::vector<std::shared_ptr<WorldState>> pool_;
};

}  // namespace tactus::capi
