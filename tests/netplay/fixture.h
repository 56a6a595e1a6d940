#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <optional>

#include "sim/systems/move_input.h"
#include "tests/netplay/skirmish.h"
#include "tests/netplay/virtual_server.h"

namespace tactus::testing {

using std::chrono::milliseconds;
using std::chrono::seconds;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using enum ClientMode;

inline const ConnectOptions kSteadyNetwork{.simulated = {milliseconds(150)}};
// For a test that adds to a stream's messages or changes them.
inline const ConnectOptions kSteadyStream{.simulated = {milliseconds(150)}, .datagrams = false};

// A game of skirmish.
class NetplayTest : public ::testing::Test {
 protected:
  void Start(std::string_view play = "{}", int units = 3) {
    server_.emplace(skirmish::MakeScene(play, units));
  }
  void Run(Duration duration) { server_->RunFor(duration); }
  Player& Join(PlayerId player, ClientMode mode,
               const ConnectOptions& connect = {.simulated = VirtualServer::kInternet}) {
    return server_->Join({.player = player, .mode = mode}, connect);
  }
  // It changes its input in every `frames`th frame.
  static Player& Wander(Player& player, int frames = 5) {
    player.play = [frames, frame = 0, random = Random(player.pipes.size() + frames)](Client& client) mutable {
      if (frame++ % frames == 0) Move(client, ToVec3(random.Direction2()));
    };
    return player;
  }
  static void Move(Client& client, Vec3 move) {
    EXPECT_EQ(client.SendInput(MoveInput{move}), absl::OkStatus());
  }

  // Pauses the world for a while, in which each of these must come to the server's very state.
  void ExpectInStep(std::initializer_list<const Player*> players) {
    server_->SetPaused(true);
    Run(seconds(1));
    const WorldInfo world = server_->Describe();
    for (const Player* player : players) {
      ASSERT_EQ(player->status, absl::OkStatus());
      EXPECT_EQ((*player)->world()->state().frame(), world.frame);
      EXPECT_EQ((*player)->world()->state().Hash(), world.hash);
    }
    server_->SetPaused(false);
  }
  template <class T>
  T OfBody(PlayerId player) {
    const WorldState state = server_->State();
    return *WorldView(state).Find<T>(skirmish::BodyOf(WorldView(state), player).value());
  }
  int64_t LinesSaid() {
    const WorldState state = server_->State();
    return WorldView(state).Singleton<skirmish::Tally>().lines;
  }
  int64_t tick() { return server_->Describe().tick; }

  std::optional<VirtualServer> server_;
};

}  // namespace tactus::testing
