// Markers through Play, with real clients and a server on loopback.
#include "sim/systems/markers.h"

#include <gtest/gtest.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "clients/cpp/client.h"
#include "services/server/server.h"
#include "sim/systems/builtins.h"
#include "sim/systems/markers/spectator_markers.h"

namespace tactus {
namespace {

constexpr Entity kMill = Entity::FromId(1);
constexpr Entity kMillsIcon = Entity::FromId(2);

std::vector<MarkerInfo> MarkersOn(const Client& client) {
  return FindMarkers(client.world()->state(), {.include_hidden = true, .camera = MarkerCamera{{0, -50, 0}}});
}

class MarkersThroughPlay : public testing::TestWithParam<ClientMode> {
 protected:
  void SetUp() override {
    server_ = Server::Start(game_, {.listen = "127.0.0.1:0", .metrics = ""}).value();
    ASSERT_EQ(server_->EnsureWorld("village", ReadSceneSource("examples/scenes/village.yaml").value()),
              absl::OkStatus());
  }
  Client& Join(std::optional<PlayerId> player, ClientMode mode) {
    const ClientOptions options{.world = "village", .player = player, .mode = mode, .game = game_};
    return *clients_.emplace_back(Client::Connect(server_->address(), options).value());
  }
  // Updates every client until `done`, for at most about a minute.
  bool PlayUntil(const std::function<bool()>& done) {
    for (int frame = 0; frame < 3000; ++frame) {
      clients_[0]->Wait(std::chrono::milliseconds(20));
      for (const auto& client : clients_) {
        EXPECT_EQ(client->Update(), absl::OkStatus());
        EXPECT_TRUE(client->desyncs().empty());
      }
      if (HasFailure() || done()) return !HasFailure();
    }
    return false;
  }

  std::shared_ptr<const Game> game_ = *BuildGame();
  std::unique_ptr<Server> server_;
  std::vector<std::unique_ptr<Client>> clients_;
};

TEST_P(MarkersThroughPlay, APlayerSetsAndClearsItsOwnAndASpectatorKeepsItsOwnToItself) {
  Client& player = Join(1, GetParam());
  Client& spectator = Join(std::nullopt, ClientMode::kGhost);

  ASSERT_TRUE(player.SendCommand(SetMarkerCommand{Entity::FromId(999)}).ok());
  ASSERT_TRUE(PlayUntil([&] { return !player.outcomes().empty(); }));
  EXPECT_EQ(player.outcomes()[0].status.code(), ErrorCode::kNotFound);

  ASSERT_TRUE(player.SendCommand(SetMarkerCommand{kMillsIcon}).ok());
  ASSERT_TRUE(PlayUntil([&] { return !MarkersOn(player).empty() && MarkersOn(player)[0].progress == 1; }));
  const MarkerInfo marker = MarkersOn(player)[0];
  EXPECT_EQ(marker.marker.target, kMill);
  EXPECT_EQ(marker.icon.image.view(), "pin");
  EXPECT_GT(marker.stacked_position.z, 1);

  const int64_t marked_at = player.world()->tick();
  ASSERT_TRUE(PlayUntil([&] { return spectator.world()->tick() > marked_at; }));
  EXPECT_TRUE(MarkersOn(spectator).empty());
  EXPECT_FALSE(spectator.SendCommand(SetMarkerCommand{kMill}).ok());
  SpectatorMarkers own;
  ASSERT_TRUE(own.Set(spectator.world()->state(), {kMillsIcon, MarkerKind::kFollowed}).ok());
  EXPECT_EQ(own.followed(), kMill);

  ASSERT_TRUE(player.SendCommand(ClearMarkerCommand()).ok());
  EXPECT_TRUE(PlayUntil([&] { return MarkersOn(player).empty(); }));
}

INSTANTIATE_TEST_SUITE_P(Modes, MarkersThroughPlay,
                         testing::Values(ClientMode::kGhost, ClientMode::kLockstep, ClientMode::kRollback),
                         [](const auto& mode) {
                           return EnumNames(mode.param)[static_cast<size_t>(mode.param)];
                         });

}  // namespace
}  // namespace tactus
