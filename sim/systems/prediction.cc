#include "sim/systems/prediction.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "sim/systems/builtin_parts.h"
#include "sim/systems/prediction/rules1.h"
#include "sim/systems/prediction/scenery.h"
#include "sim/systems/prediction/seeds.h"
#include "sim/systems/prediction/sip_hash.h"

namespace tactus {
namespace {

GhostMode ModeOf(WorldView world, Entity entity) {
  if (entity.domain() == Domain::kHidden) return GhostMode::kPredicted;
  const std::optional<Entity> root = GhostRootOf(world, entity);
  return root ? world.Find<Ghost>(*root)->mode : GhostMode::kInterpolated;
}

// It comes from a seed that only the clients which predict the entity have, so they agree with the server and
// no other can foresee its numbers. `key` is null to know the entity by its id.
uint64_t EntitySeed(WorldView world, Entity entity, const SpawnKey* key) {
  const Content& content = world.content();
  const GhostOwner* const owner = world.Find<GhostOwner>(GhostRootOf(world, entity).value_or(entity));
  if (key != nullptr && owner != nullptr && owner->player == key->player) {
    // Until the server sends a predicted spawn, its owner knows it by this alone.
    return internal::SipHash({internal::PlayerSeed(content, key->player), 0},
                             {world.state().PrototypeIdOf(entity).hash(),
                              static_cast<uint64_t>(key->input_tick), static_cast<uint64_t>(key->ordinal)});
  }
  const GhostMode mode = ModeOf(world, entity);
  const uint64_t seed = mode == GhostMode::kPredicted ? internal::SharedSeed(content)
                        : mode == GhostMode::kOwnerPredicted && owner != nullptr
                            ? internal::PlayerSeed(content, owner->player)
                            : internal::ServerSeed(content);
  return internal::SipHash({seed, 0}, {entity.id()});
}

// It is never 0. `key` is null for an entity that has none.
uint64_t StreamSeed(WorldView world, Entity entity, const SpawnKey* key) {
  if (world.rules_version() == 1)
    return internal::rules1::StreamSeed(world.settings().seed, entity, world.state().PrototypeIdOf(entity),
                                        key);
  return EntitySeed(world, entity, key) | 1;
}

}  // namespace

// Gives each spawn that a client can predict its SpawnKey, and seeds its RandomStream.
class SpawnKeySystem : public System<SpawnKeySystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("tactus.SpawnKey"); }
  void Initialize() override {
    Subscribe<&SpawnKeySystem::OnOwnedGhostSpawnedEvent>();
    Subscribe<&SpawnKeySystem::OnChildSpawnedEvent>();
  }

 private:
  // The key of the next spawn of a prototype.
  struct Tally {
    EntityProtoId prototype;
    SpawnKey next;
  };

  WorldView view() const { return WorldView(world().state()); }

  void OnOwnedGhostSpawnedEvent(Entity entity, const GhostOwner&, const GhostSpawnedEvent&) {
    if (world().Has<Ghost>(entity)) Stamp(entity, entity);
  }
  void OnChildSpawnedEvent(Entity entity, const Parent&, const GhostSpawnedEvent&) {
    if (const std::optional<Entity> root = GhostRootOf(view(), entity); root && root != entity)
      Stamp(entity, *root);
  }

  void Stamp(Entity entity, Entity root) {
    const GhostOwner* owner = world().Find<GhostOwner>(root);
    if (owner == nullptr || world().Get<Ghost>(root).mode == GhostMode::kInterpolated ||
        !world().HasSeat(owner->player))
      return;
    // Commands come before the tick that they are meant for.
    const int64_t input_tick = world().advancing() ? world().InputTick(owner->player) : world().tick() + 1;
    CountKeysFrom(std::min(input_tick, world().tick()));
    SpawnKey& next = NextKey(entity, owner->player, input_tick);
    const SpawnKey key = next;
    ++next.ordinal;
    if (RandomStream* stream = world().TryEdit<RandomStream>(entity); stream != nullptr && stream->seed == 0)
      stream->seed = StreamSeed(view(), entity, &key);
    world().Add(entity, key);
  }

  // Keys that were given in this run of a system may still wait to be added, so the tallies last for the run.
  void CountKeysFrom(int64_t input_tick) {
    if (counted_at_ != world().activity_serial()) {
      counted_at_ = world().activity_serial();
      tallies_.clear();
      counted_from_ = std::numeric_limits<int64_t>::max();
    }
    if (input_tick >= counted_from_) return;
    counted_from_ = input_tick;
    world().Each<IncludePaused>([&](Entity entity, const SpawnKey& key) {
      if (key.input_tick < input_tick || key.ordinal == std::numeric_limits<int64_t>::max()) return;
      SpawnKey& next = NextKey(entity, key.player, key.input_tick);
      next.ordinal = std::max(next.ordinal, key.ordinal + 1);
    });
  }

  SpawnKey& NextKey(Entity entity, PlayerId player, int64_t input_tick) {
    const EntityProtoId prototype = world().state().PrototypeIdOf(entity);
    const auto found = std::ranges::find_if(tallies_, [&](const Tally& tally) {
      return tally.next.player == player && tally.next.input_tick == input_tick &&
             tally.prototype == prototype;
    });
    if (found != tallies_.end()) return found->next;
    return tallies_.emplace_back(Tally{prototype, {player, input_tick}}).next;
  }

  // A cache of the keys in the world.
  std::vector<Tally> tallies_;
  uint64_t counted_at_ = 0;
  int64_t counted_from_ = 0;
};

uint64_t internal::RandomSeedOf(WorldView world, Entity entity) {
  return StreamSeed(world, entity, world.Find<SpawnKey>(entity));
}

void internal::AddPrediction(GameBuilder& game) {
  game.Add<SpawnKey, RandomStream, PredictionContext, ClientSeeds, SpawnKeySystem>();
  (void)game.Extension<GhostRules>().AddNeedRule(NeedOfLevelGhost);
}

}  // namespace tactus
