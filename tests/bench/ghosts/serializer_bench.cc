// The arena's hand-written serializer for bullets, beside the generic path. Medians over the ticks, in
// microseconds for 1,000 bullets.
#include <memory>

#include "absl/log/check.h"
#include "benchmark/benchmark.h"
#include "examples/arena/projectiles.h"
#include "services/content/scene_loader.h"
#include "sim/ghosts/server/ghost_stream.h"
#include "sim/systems/builtins.h"
#include "sim/systems/lifetime.h"
#include "tests/bench/common/medians.h"

namespace tactus::bench {
namespace {

constexpr int kBullets = 1000;

struct Path {
  Path(const char* counter, const World& world, ReplicatorOptions::Serializers serializers)
      : name(counter), replicator(*Replicator::Create(world.state().shared_content(), {serializers})) {}

  const char* name;
  std::unique_ptr<Replicator> replicator;
  GhostStream stream{{}};
  GhostStream::Packed packed;
};

void Bullets(benchmark::State& state) {
  const auto source = ReadSceneSource("examples/arena/arena.yaml");
  CHECK_OK(source);
  auto scene = LoadScene(*BuildGame(DefineGame), *source);
  CHECK_OK(scene);
  scene->spawns.clear();
  World world = *World::Create(*scene);
  const WorldEditor<> edit(world);
  Path generic("generic_us", world, ReplicatorOptions::Serializers::kIgnore);
  Path custom("custom_us", world, ReplicatorOptions::Serializers::kUse);
  Medians medians(state);
  for (auto _ : state) {
    // Those that reach the edge are replaced.
    for (size_t count = edit.Count<With<arena::Projectile>>(); count < kBullets; ++count) {
      const Position position{edit.random().Inside(*edit.settings().bounds)};
      edit.Spawn(EntityProtoId("Bullet"), position, Velocity{edit.RandomDirection() * 10},
                 Lifetime{TimeSpan::Minutes(1)}, arena::Projectile{Entity::FromId(1 + count % 8)});
    }
    CHECK(world.Step().ok());
    // They take turns to go first, since the second finds the world in the cache.
    for (int turn = 0; turn < 2; ++turn) {
      Path& path = (world.state().tick() + turn) % 2 == 0 ? generic : custom;
      medians.Time(path.name, 1000.0 / kBullets, [&] {
        path.replicator->SetState(world.state());
        path.packed = path.stream.NextPacked(*path.replicator);
      });
    }
    CHECK(generic.packed.bytes == custom.packed.bytes);
  }
}
BENCHMARK(Bullets)->Iterations(2000)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace tactus::bench

BENCHMARK_MAIN();
