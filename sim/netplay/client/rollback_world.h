#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/ecs/world.h"
#include "sim/ghosts/server/event_screen.h"
#include "sim/netplay/confirmed_frame.h"
#include "sim/netplay/diagnosis/state_dump.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

// A client's copy of a whole world. It runs confirmed frames, can run guessed ones ahead of them, and rewinds
// when a guess was wrong. It keeps the state after each frame since the last hash that agreed.
class RollbackWorld {
 public:
  // The client's side of a desync.
  struct Mismatch {
    int64_t agreed_tick = 0;
    // After each frame since then, as they really were.
    std::vector<StateDump> states;
    // Set if the last of them failed here.
    std::string failure;
  };
  struct Counts {
    uint64_t rollbacks = 0;
    uint64_t resimulated_ticks = 0;
    uint64_t hash_checks = 0;
  };
  // Fills in the frame that follows this state.
  using Guess = FunctionRef<void(const WorldState&, Frame&)>;

  // Events are those whose address includes `player`. The role is always that of a client. The counts must
  // outlive it.
  RollbackWorld(const WorldState& state, std::optional<PlayerId> player, WorldOptions options,
                Counts& counts);

  // The newest state, guesses included.
  const WorldState& state() const { return world_.state(); }
  const WorldState& confirmed() const { return confirmed_.back()->after; }
  // The last state of a tick, guesses included, which does not change while it is held. It has those from the
  // tick before the confirmed one, and gives null for any that it lacks.
  std::shared_ptr<const WorldState> StateAt(int64_t tick) const;

  // Takes the next confirmed frame, and appends its events. After a wrong guess, Predict runs the rest again.
  void Confirm(const ConfirmedFrame& confirmed, std::vector<Event>& events);
  // Runs guessed frames up to this tick, or until play is over or a system fails.
  void Predict(int64_t tick, Guess guess);
  // Of the guessed frames, in order.
  void AppendPredictedEvents(std::vector<Event>& events) const;

  // There is at most one. It checks no more hashes after that, and if a frame failed it runs no more.
  std::optional<Mismatch> TakeMismatch() { return std::exchange(mismatch_, std::nullopt); }

 private:
  // Only a server that sends too few hashes could pass it.
  static constexpr size_t kMaxUnchecked = 128;

  struct Step {
    Frame guess;
    WorldState after;
    std::vector<Event> events;
  };
  using Steps = std::deque<std::shared_ptr<Step>>;

  std::shared_ptr<Step> NewStep();
  // Runs the frame, and unless it fails fills in what came of it.
  Status Run(const Frame& frame, Step& step);
  void Rewind();
  void Check(std::optional<uint64_t> hash);
  // Starts the mismatch, from the confirmed states.
  Mismatch& NoteMismatch();
  void KeepLastConfirmed();

  World world_;
  std::optional<PlayerId> player_;
  std::shared_ptr<EventScreen> screen_;
  Counts& counts_;
  // The first is known to be right, until there has been a mismatch.
  Steps confirmed_;
  Steps predicted_;
  // Of the tick before the first of confirmed_, or null.
  std::shared_ptr<const WorldState> earlier_;
  // Refilling a state copies only the columns that have changed since it was last filled.
  std::vector<std::shared_ptr<Step>> spare_;
  int64_t highest_tick_ = 0;
  // The guess after the last of predicted_ failed.
  bool blocked_ = false;
  enum class Health : uint8_t { kSound, kWrong, kFailed } health_ = Health::kSound;
  std::optional<Mismatch> mismatch_;
};

}  // namespace tactus::netplay
