#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "sim/ecs/testing/busy_game.h"
#include "sim/ecs/testing/test_world.h"
#include "sim/files/testing/replay_recorder.h"

namespace tactus::test {

// The busy game from tick 5 on, with changing inputs, and a spawn in a frame of its own after every 7th tick.
struct BusyReplay {
  explicit BusyReplay(int64_t last_tick) {
    RunTicks(world, 5);
    ReplayRecorder recorder = *ReplayRecorder::Start(world.state(), last_tick);
    const auto step = [&](const Frame& frame) {
      TACTUS_CHECK(world.Step(frame).ok(), "the busy game runs");
      recorder.Add(frame, world.state());
      hashes[world.state().tick()] = world.state().Hash();
    };
    hashes[5] = world.state().Hash();
    for (int64_t tick = 6; tick <= last_tick; ++tick) {
      step(tick % 3 == 0 ? Frame{.inputs = {{1, ToValue(Pad{tick % 2 == 0 ? 1 : -1, "go"}).lanes}}}
                         : Frame());
      if (tick % 7 == 0) step({.advance = false, .commands = {{SpawnCommand{kBomb}}}});
    }
    recorder.Finish(world.state());
    file = std::move(recorder.output());
  }

  const std::shared_ptr<const Game>& game() const { return world.state().content().shared_game(); }

  World world = MakeBusyWorld();
  // At the last frame of each tick.
  std::map<int64_t, uint64_t> hashes;
  std::string file;
};

}  // namespace tactus::test
