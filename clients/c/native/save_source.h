#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "clients/c/core/local_source.h"
#include "sim/netplay/client/session_types.h"
#include "sim/netplay/press_latch.h"

namespace tactus::capi {

// A world that the client hosts itself, for players who are all local. It makes frames as a server does.
class SaveSource final : public LocalSource {
 public:
  // Commands, joins and leaves that wait for the next frame.
  static constexpr size_t kMaxWaitingCommands = 4096;

  // The options' player joins, unless the save has its seat already.
  static Result<std::unique_ptr<SaveSource>> Open(const WorldState& state,
                                                  const netplay::SessionOptions& options);

  std::vector<netplay::CommandOutcome> TakeOutcomes() override { return std::exchange(outcomes_, {}); }
  Status SetInput(std::optional<PlayerId> player, const RecordValue& input) override;
  Result<uint64_t> SendCommand(std::optional<PlayerId> player, const RecordValue& command) override;
  Status AddPlayer(PlayerId player, std::optional<TeamId> team) override;
  Status RemovePlayer(PlayerId player) override;

 private:
  struct Player {
    // Empty before the first input.
    std::vector<Lane> input;
    netplay::PressLatch presses;
  };
  // A command of the next frame, or one that was refused on its way there.
  struct Waiting {
    uint64_t sequence = 0;
    Status refusal;
    std::optional<size_t> place;
  };

  SaveSource(const WorldState& state, const netplay::SessionOptions& options);

  const World& world() const override { return world_; }
  std::optional<PlayerId> own_player() const override { return own_player_; }
  bool CanAdvance() const override;
  Status RunTick() override;
  Result<bool> RunWhileStill() override;

  Result<PlayerId> Resolve(std::optional<PlayerId> player) const;
  Status CheckRoom() const;
  Status RunFrame(bool advance);

  World world_;
  std::optional<PlayerId> own_player_;
  // Those who have a seat, or will after the next frame.
  std::map<PlayerId, Player> players_;
  Frame next_;
  std::vector<Waiting> waiting_;
  uint64_t last_sequence_ = 0;
  std::vector<netplay::CommandOutcome> outcomes_;
};

}  // namespace tactus::capi
