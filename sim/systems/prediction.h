// What a game uses so that ghost clients predict it well. docs/prediction.md explains the rules.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/ecs/ghost.h"
#include "sim/ecs/system.h"
#include "sim/ghosts/server/ghost_rules.h"
#include "sim/math/random.h"

namespace tactus {

class SpawnKeySystem;

// With the prototype, it names a spawn in the same way on the server and on the client that predicts it.
// A ghost gets one if it is spawned as predicted or owner-predicted, with the GhostOwner of a seated player.
// So do the children that its prototype spawns.
struct SpawnKey {
  PlayerId player = 0;
  // The tick that the player meant the input or the command for.
  int64_t input_tick = 0;
  // Counts that tick's spawns of one prototype, from 0.
  int64_t ordinal = 0;

  friend bool operator==(const SpawnKey&, const SpawnKey&) = default;

  using Writers = WrittenBy<SpawnKeySystem>;
  static constexpr auto Spec() {
    return ComponentSpec("tactus.SpawnKey", Field("player", &SpawnKey::player),
                         Field("input_tick", &SpawnKey::input_tick), Field("ordinal", &SpawnKey::ordinal))
        .Managed()
        .SendTo(Audience::kOwner)
        .OnlyFor(SendFor::kPredicted);
  }
};

// An entity's own random numbers, which a client can predict. Draw from it with NextRandom.
struct RandomStream {
  // 0 stands for one that follows, one way, from the world's seed and the entity's SpawnKey, or else its id.
  uint64_t seed = 0;
  uint64_t uses = 0;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.RandomStream", Field("seed", &RandomStream::seed),
                         Field("uses", &RandomStream::uses))
        .OnlyFor(SendFor::kPredicted);
  }
};

// Predicted systems can look at this ghost on a client that does not predict it.
struct PredictionContext {
  // Only while it is this near to a predicted ghost. Empty for anywhere.
  std::optional<Fixed> range;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.PredictionContext", Field("range", &PredictionContext::range).Positive());
  }
};

namespace internal {

// A predictor keeps context from its systems by pausing it, at a time that no world has.
inline constexpr Paused kPausedAsContext{TimeSpan::Seconds(-1)};

uint64_t RandomSeedOf(WorldView world, Entity entity);

}  // namespace internal

// Whether the game has not paused the entity. A query with IncludePaused also finds a predictor's context;
// this tells those from the ones to skip.
template <class Who>
bool IsInPlay(const WorldReader<Who>& world, Entity entity) {
  const Paused* paused = world.template Find<Paused>(entity);
  return paused == nullptr || paused->since == internal::kPausedAsContext.since;
}

// The next generator of the entity's RandomStream, to draw any amount from.
template <class Who>
Random NextRandom(const WorldEditor<Who>& world, Entity entity) {
  RandomStream& stream = world.template Edit<RandomStream>(entity);
  if (stream.seed == 0) stream.seed = internal::RandomSeedOf(WorldView(world.state()), entity);
  return Random(stream.seed, stream.uses++);
}

}  // namespace tactus
