// What replication costs on one thread, with no network. Each figure is the median over the ticks.
#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "benchmark/benchmark.h"
#include "sim/base/bytes.h"
#include "sim/ecs/world_editor.h"
#include "sim/ghosts/codec/packed_decoder.h"
#include "sim/ghosts/server/ghost_stream.h"
#include "sim/systems/movement.h"
#include "tests/bench/common/flock_scene.h"
#include "tests/bench/common/medians.h"

namespace tactus::bench {
namespace {

// The baseline: each ghost's quantised change since the last tick as varints, by hand, with no ids.
class VarintDeltas {
 public:
  size_t Encode(const WorldState& state) {
    bytes_.clear();
    last_.resize(3 * state.entity_count());
    ByteWriter out(bytes_);
    int64_t* last = last_.data();
    WorldView(state).Each([&](const Position& position, const Facing& facing) {
      for (const int64_t value :
           {position.value.x.raw() >> 8, position.value.y.raw() >> 8, int64_t{facing.value.raw() >> 20}}) {
        out.Signed(value - std::exchange(*last++, value));
      }
    });
    return bytes_.size();
  }

 private:
  std::vector<int64_t> last_;
  std::string bytes_;
};

// One client that sees a whole flock. Times are for 1,000 ghosts, and encoding includes the copy out of the
// world.
void Codec(benchmark::State& state) {
  const auto count = static_cast<int>(state.range(0));
  World world = *World::Create(FlockScene({.count = count, .with_heading = true}));
  const std::unique_ptr<Replicator> replicator = *Replicator::Create(world.state().shared_content());
  GhostStream stream({});
  PackedDecoder decoder(replicator->schema());
  VarintDeltas baseline;
  Medians medians(state);
  for (auto _ : state) {
    CHECK(world.Step().ok());
    GhostStream::Packed packed;
    medians.Time("encode_us", 1000.0 / count, [&] {
      replicator->SetState(world.state());
      packed = stream.NextPacked(*replicator);
    });
    medians.Time("decode_us", 1000.0 / count,
                 [&] { CHECK(decoder.Decode(packed.sequence, packed.bytes).ok()); });
    medians.Add("bits", 8.0 * packed.bytes.size() / count);
    size_t baseline_bytes = 0;
    medians.Time("varint_us", 1000.0 / count, [&] { baseline_bytes = baseline.Encode(world.state()); });
    medians.Add("varint_bits", 8.0 * baseline_bytes / count);
  }
}
BENCHMARK(Codec)->ArgName("ghosts")->Arg(1'000)->Arg(10'000)->Iterations(900)->Unit(benchmark::kMicrosecond);
BENCHMARK(Codec)->ArgName("ghosts")->Arg(100'000)->Iterations(300)->Unit(benchmark::kMicrosecond);

// 200 clients, each with its own view. `world_us` is what the first client adds beyond the others'
// mean: finding what changed, and sorting the ghosts that moved into cells.
void Views(benchmark::State& state) {
  constexpr int kClients = 200;
  const auto count = static_cast<int>(state.range(0));
  const Fixed radius = state.range(1);
  World world = *World::Create(FlockScene({.count = count, .with_heading = true}));
  const std::unique_ptr<Replicator> replicator = *Replicator::Create(world.state().shared_content());
  std::vector<GhostStream> streams(kClients, GhostStream({}));
  Random random(1);
  const Box bounds = *world.state().content().settings().bounds;
  const Vec3 margin{radius, radius, 0};
  for (GhostStream& stream : streams)
    stream.SetView({.center = random.Inside({bounds.min + margin, bounds.max - margin}), .radius = radius});
  Medians medians(state);
  for (auto _ : state) {
    medians.Time("tick_us", 1, [&] { CHECK(world.Step().ok()); });
    size_t seen = 0, bytes = 0;
    const auto serve = [&](GhostStream& stream) {
      const GhostStream::Packed packed = stream.NextPacked(*replicator);
      seen += packed.snapshot->ghost_count();
      bytes += packed.bytes.size();
    };
    const double start = ThreadNanoseconds();
    replicator->SetState(world.state());
    serve(streams[0]);
    const double first = ThreadNanoseconds();
    std::for_each(streams.begin() + 1, streams.end(), serve);
    const double client_ns = (ThreadNanoseconds() - first) / (kClients - 1);
    medians.Add("client_us", client_ns / 1000);
    medians.Add("world_us", (first - start - client_ns) / 1000);
    medians.Add("seen", static_cast<double>(seen) / kClients);
    medians.Add("client_bytes", static_cast<double>(bytes) / kClients);
  }
}
BENCHMARK(Views)
    ->ArgNames({"ghosts", "radius"})
    ->Args({10'000, 20})
    ->Args({100'000, 20})
    ->Args({1'000'000, 20})
    ->Args({100'000, 40})
    ->Iterations(21)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tactus::bench

BENCHMARK_MAIN();
