// What a client pays to show a flock: reading its positions through the C API beside C++, and keeping a world
// of ghosts beside only decoding their snapshots.
#include <memory>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "benchmark/benchmark.h"
#include "sim/files/save_file.h"
#include "sim/ghosts/client/ghost_world.h"
#include "sim/ghosts/codec/packed_decoder.h"
#include "sim/ghosts/server/ghost_stream.h"
#include "sim/systems/prediction/client_content.h"
#include "sim/tactus.h"
#include "tactus.h"
#include "tests/bench/common/flock_scene.h"
#include "tests/bench/common/medians.h"

namespace tactus::bench {
namespace {

float ToFloat(Fixed value) { return static_cast<float>(value.raw()) / Fixed::kRawOne; }

void Store(Vec3 position, float*& out) {
  for (const Fixed axis : {position.x, position.y, position.z}) *out++ = ToFloat(axis);
}

// Between two ticks the C API blends each position with the one before, and so does its baseline. That has
// the earlier positions in an array, in the same order, and checks for no teleport.
void ReadPositions(benchmark::State& state) {
  const auto count = static_cast<int>(state.range(0));
  const bool is_between_ticks = state.range(1) != 0;
  World world = *World::Create(FlockScene({.count = count}));
  const std::string save = *WriteSaveFile(world.state());
  std::vector<Vec3> before;
  WorldView(world.state()).Each([&](const Position& position) { before.push_back(position.value); });
  CHECK(world.Step().ok());

  tactus_client client = 0;
  tactus_group birds = 0;
  CHECK_EQ(tactus_create(&client), TACTUS_OK);
  CHECK_EQ(tactus_open_save(client, save.data(), save.size()), TACTUS_OK);
  CHECK_EQ(tactus_update(client, 0), TACTUS_OK);
  CHECK_EQ(is_between_ticks ? tactus_update(client, 10) : tactus_step(client, 1), TACTUS_OK);
  CHECK_EQ(tactus_select(client, "Position", &birds), TACTUS_OK);

  std::vector<float> numbers(3 * static_cast<size_t>(count) + 3000);
  const auto through_c = [&] {
    uint32_t size = 0;
    CHECK_EQ(tactus_read_floats(client, birds, "Position.value", numbers.data(), numbers.size(), &size),
             TACTUS_OK);
  };
  const auto in_cpp = [&] {
    float* out = numbers.data();
    const WorldView now(world.state());
    if (!is_between_ticks) return now.Each([&](const Position& position) { Store(position.value, out); });
    const Vec3* earlier = before.data();
    now.Each([&](const Position& position) { Store(Lerp(*earlier++, position.value, 0.3_fx), out); });
  };
  Race(state, count, {{"c", through_c}, {"cpp", in_cpp}});
  tactus_destroy(client);
}
BENCHMARK(ReadPositions)
    ->ArgNames({"birds", "between_ticks"})
    ->ArgsProduct({{100, 10'000, 100'000}, {0, 1}})
    ->Iterations(200);

// Medians in microseconds. There are two frames for each snapshot.
void ShowGhosts(benchmark::State& state) {
  const Scene scene = FlockScene({.count = static_cast<int>(state.range(0))});
  World world = *World::Create(scene);
  const auto replicator = *Replicator::Create(scene.content);
  GhostStream stream({});
  PackedDecoder decoder(replicator->schema());
  const auto client = *GhostWorld::Create(*ClientContent(*scene.content, std::nullopt));
  Medians medians(state);
  for (auto _ : state) {
    CHECK(world.Step().ok());
    replicator->SetState(world.state());
    const GhostStream::Packed packed = stream.NextPacked(*replicator);
    const int64_t tick = world.state().tick();
    GhostUpdate update;
    medians.Time("decode_us", 1, [&] { update = *decoder.Decode(packed.sequence, packed.bytes); });
    medians.Time("receive_us", 1, [&] { CHECK(client->Receive(update).ok()); });
    medians.Time("frame_us", 0.5, [&] {
      for (const Fixed behind : {1.75_fx, 1.25_fx}) CHECK(client->Advance({tick - behind, tick}).ok());
    });
  }
}
BENCHMARK(ShowGhosts)->ArgName("birds")->Arg(100)->Arg(10'000)->Arg(100'000)->Iterations(40);

}  // namespace
}  // namespace tactus::bench

BENCHMARK_MAIN();
