// A server and a predicting client of any game, a number of ticks apart on a virtual clock.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "sim/ecs/world_editor.h"
#include "sim/ghosts/client/ghost_world.h"
#include "sim/ghosts/codec/packed_decoder.h"
#include "sim/ghosts/server/ghost_stream.h"

namespace tactus::test {

inline constexpr PlayerId kPlayer = 1;

struct TestLinkOptions {
  // How many ticks the client is ahead of the server, and how many a snapshot takes.
  int64_t lead = 3;
  int64_t delay = 3;
  int64_t snapshot_interval = 1;
  // How many ticks too late each input reaches the server.
  int64_t late_by = 0;
  GhostWorldOptions client = {.player = kPlayer};
  GhostStreamOptions stream = {.player = kPlayer};
};

// An error at either end aborts with its cause.
class TestLink {
 public:
  // kPlayer joins.
  TestLink(World world, const TestLinkOptions& link_options);

  // These are for the client's next tick.
  template <class T>
  void Hold(const T& input) {
    Send(PlayerInput{kPlayer, ToValue(input).lanes});
  }
  void Send(PlayerInput input);
  void Send(const RecordValue& command);

  // Runs a tick at each end.
  void Tick() { TickServer(), TickClient(); }
  void Run(int64_t ticks);
  void TickServer();
  void TickClient();

  int64_t predicted_tick() const { return server.state().tick() + options.lead; }
  WorldEditor<> edit() { return WorldEditor<>(server); }
  WorldView truth() const { return WorldView(server.state()); }
  WorldView shown() const { return WorldView(client->state()); }
  PredictionStats stats() const { return client->prediction_stats(); }

  TestLinkOptions options;
  World server;
  std::unique_ptr<GhostWorld> client;
  // All that the client has reported.
  std::vector<GhostAppearance> appearances;

 private:
  std::unique_ptr<Replicator> replicator_;
  GhostStream stream_;
  PackedDecoder decoder_;
  // By the tick that they reach.
  std::map<int64_t, Frame> frames_;
  // With the tick at which they arrive.
  std::deque<std::pair<int64_t, GhostUpdate>> snapshots_;
};

}  // namespace tactus::test
