#include "sim/systems/lag/seen_world.h"

#include <algorithm>

#include "sim/ecs/ghost.h"
#include "sim/ghosts/server/ghost_rules.h"
#include "sim/math/angle.h"
#include "sim/systems/collider.h"

namespace tactus::internal {
namespace {

bool Predicts(WorldView world, PlayerId player, Entity root) {
  const GhostMode mode = world.Find<Ghost>(root)->mode;
  if (mode != GhostMode::kOwnerPredicted) return mode == GhostMode::kPredicted;
  const GhostOwner* owner = world.Find<GhostOwner>(root);
  return owner != nullptr && owner->player == player;
}

Lane Blend(LaneKind blend, Lane from, Lane to, Fixed weight) {
  if (blend == LaneKind::kPlain) return from;
  if (blend == LaneKind::kFixed) return Lerp(Fixed::FromRaw(from), Fixed::FromRaw(to), weight).raw();
  const auto angle = [](Lane lane) { return Angle::FromRaw(static_cast<uint32_t>(lane)); };
  return Lerp(angle(from), angle(to), weight).raw();
}

}  // namespace

Hindsight::Hindsight(const WorldState& state, PlayerId player) : world_(state), player_(player) {
  const Fixed lag = world_.ViewLag(player);
  if (lag <= 0) return;
  tracked_ = state.content().game().FindExtension<LagCompensation>();
  if (tracked_ == nullptr) return;
  for (const bool has_collider : {false, true})
    rings_[has_collider].emplace(world_.content(), tracked_->For(has_collider));
  // Nobody saw a time before the world began.
  const Fixed moment = std::max(Fixed(state.tick()) - lag, Fixed());
  tick_ = moment.FloorToInt();
  fraction_ = moment - Fixed(tick_);
}

Hindsight::Moment Hindsight::MomentOf(Entity entity) const {
  if (!world_.IsAlive(entity)) return {.was_there = false};
  const auto* options = tracked_ == nullptr ? nullptr : world_.Find<LagCompensated>(entity);
  if (options == nullptr) return {};
  const std::optional<Entity> root = GhostRootOf(world_, entity);
  if (root && Predicts(world_, player_, *root)) return {};

  const bool has_collider = world_.Has<builtin::Collider>(entity);
  const LagCompensation* const tracked = &tracked_->For(has_collider);
  const HistoryRing& ring = *rings_[has_collider];
  const std::span<const LagHistory> history = world_.Items<LagHistory>(entity);
  const int64_t oldest = ring.OldestTick(history, world_.tick()).value_or(world_.tick());
  const auto sample = [&](int64_t tick) {
    return tick < world_.tick() ? &history[ring.StartOf(tick)] : nullptr;
  };
  if (tick_ < oldest) {
    // A client shows a ghost from its spawn, at rest until its first snapshot.
    const bool spawned = root == entity && world_.Find<Ghost>(entity)->since <= world_.tick_length() * tick_;
    return {.was_there = spawned, .earlier = sample(oldest), .tracked = tracked};
  }
  Moment moment{true, sample(tick_), sample(tick_ + 1), fraction_, tracked};
  if (fraction_ > 0 && IsTeleport(entity, moment, options->teleport_speed)) moment.weight = 0;
  return moment;
}

bool Hindsight::IsTeleport(Entity entity, const Moment& moment, Fixed teleport_speed) const {
  const uint32_t offset = moment.tracked->Find(TypeOf<Position>())->offset;
  const auto position = [&](const LagHistory* sample) -> std::optional<Vec3> {
    if (sample == nullptr)
      return world_.Has<Position>(entity) ? std::optional(world_.Position(entity)) : std::nullopt;
    const LagHistory* part = sample + offset;
    if (part->lane == 0) return std::nullopt;
    return Vec3{Fixed::FromRaw(part[1].lane), Fixed::FromRaw(part[2].lane), Fixed::FromRaw(part[3].lane)};
  };
  const std::optional<Vec3> from = position(moment.earlier);
  const std::optional<Vec3> to = position(moment.later);
  return from && to && Distance(*from, *to) > Over(teleport_speed, world_.tick_length());
}

bool Hindsight::Read(Entity entity, const RecordType& type, Lane* lanes, LagHistory* scratch) const {
  const Moment moment = MomentOf(entity);
  if (!moment.was_there) return false;
  std::ranges::copy(type.defaults, lanes);
  const bool present = world_.state().ReadInto(entity, type, lanes);
  const TrackedComponent* component = moment.earlier == nullptr ? nullptr : moment.tracked->Find(type);
  if (component == nullptr) return present;

  const LagHistory* from = moment.earlier + component->offset;
  if (from->lane == 0) return false;
  const LagHistory* to = from;
  if (moment.weight > 0) {
    if (moment.later == nullptr) TakeSample(world_.state(), entity, *component, lanes, scratch);
    const LagHistory* later = moment.later == nullptr ? scratch : moment.later + component->offset;
    if (later->lane != 0) to = later;
  }
  for (size_t i = 0; i < component->lanes.size(); ++i) {
    const auto& [lane, blend, count_lane] = component->lanes[i];
    const bool jumps = count_lane && from[1 + *count_lane].lane != to[1 + *count_lane].lane;
    lanes[lane] = jumps ? from[1 + i].lane : Blend(blend, from[1 + i].lane, to[1 + i].lane, moment.weight);
  }
  return true;
}

}  // namespace tactus::internal
