#include "tests/determinism/variants.h"

#include <string_view>

#include "absl/strings/str_format.h"
#include "services/threads/thread_pool_executor.h"
#include "sim/ecs/world.h"
#include "sim/ecs/world_image.h"
#include "sim/netplay/random_play/random_players.h"

namespace tactus::determinism {
namespace {

constexpr uint64_t kDisturbanceSeed = 2;
constexpr size_t kThreads = 3;
constexpr int64_t kMostMispredictedFrames = 4;
constexpr uint64_t kFramesUntilReload = 4;

// Something done to a world between two frames, which must leave no trace.
using Disturbance = Status (*)(World& world, WorldState& scratch, Random& random);

struct Variant {
  std::string_view name;
  std::string_view likely_cause;
  WorldOptions options;
  Disturbance disturb = nullptr;
};

Status MispredictAndRewind(World& world, WorldState& saved, Random& random) {
  world.Save(saved);
  for (int64_t left = random.IntBetween(0, kMostMispredictedFrames); left > 0; --left)
    TACTUS_RETURN_IF_ERROR(
        world.Step(RandomFrame(world.state(), random, kPlayers)).Within("a mispredicted frame"));
  world.Restore(saved);
  return {};
}

Status SometimesReload(World& world, WorldState& /*scratch*/, Random& random) {
  if (random.Below(kFramesUntilReload) != 0) return {};
  const Result<WorldState> loaded =
      ReadImage(world.state().content().shared_game(), WriteImage(world.state()));
  if (loaded.ok()) world = World(*loaded);
  return loaded.status();
}

std::vector<Variant> VariantsFor(const Game& game, Executor& threads) {
  constexpr std::string_view kChunks = "a result depends on where chunks end";
  constexpr std::string_view kState = "a system keeps state outside the world";
  std::vector<Variant> variants = {
      {"second run", "a result depends on a global, an address or a clock"},
      {"chunks of 1", kChunks, {.chunk_shift = 0}},
      {"chunks of 8", kChunks, {.chunk_shift = 3}},
      {"chunks of 4096", kChunks, {.chunk_shift = 12}},
      {"SIMD off", "a fast path differs from its reference", {.simd = false}},
      {"threads", "a result depends on how work is shared out", {.executor = &threads}},
      {"rewinding", kState, {}, MispredictAndRewind},
      {"reloading", kState, {}, SometimesReload},
  };
  if (!game.has_server_only_systems())
    variants.push_back(
        {"client role", "a shared system depends on its role", {.role = WorldOptions::Role::kClient}});
  return variants;
}

Status Replay(const Scene& scene, const Recording& recording, const Variant& variant) {
  Result<World> world = World::Create(scene, variant.options);
  if (!world.ok()) return world.status().Within("tick 0");
  WorldState scratch;
  Random random(kDisturbanceSeed);
  for (size_t done = 0;; ++done) {
    const auto [tick, expected] = recording.hashes[done];
    if (const uint64_t hash = world->state().Hash(); hash != expected) {
      return FailedPrecondition(absl::StrFormat("tick %d: the hash is %016x, not %016x; perhaps %s", tick,
                                                hash, expected, variant.likely_cause));
    }
    if (done == recording.frames.size()) return {};
    if (variant.disturb != nullptr)
      TACTUS_RETURN_IF_ERROR(variant.disturb(*world, scratch, random).Within(Concat("after tick ", tick)));
    TACTUS_RETURN_IF_ERROR(world->Step(recording.frames[done]));
  }
}

}  // namespace

Result<Recording> RecordScene(const Scene& scene, int64_t ticks, Players players) {
  Result<World> world = World::Create(scene);
  if (!world.ok()) return world.status();
  Random random(kPlayersSeed);
  Recording recording;
  for (;;) {
    const WorldState& state = world->state();
    recording.hashes.push_back({state.tick(), state.Hash()});
    if (state.tick() >= ticks) return recording;
    recording.frames.push_back(players == Players::kRandom ? RandomFrame(state, random, kPlayers) : Frame());
    TACTUS_RETURN_IF_ERROR(world->Step(recording.frames.back()));
    recording.commands.Add(state.content().game(), recording.frames.back(), world->report());
  }
}

std::vector<std::string> FindDivergences(const Scene& scene, const Recording& recording) {
  ThreadPoolExecutor threads(kThreads);
  std::vector<std::string> divergences;
  for (const Variant& variant : VariantsFor(scene.content->game(), threads)) {
    const Status status = Replay(scene, recording, variant);
    if (!status.ok()) divergences.push_back(Concat(variant.name, ": ", status.message()));
  }
  return divergences;
}

}  // namespace tactus::determinism
