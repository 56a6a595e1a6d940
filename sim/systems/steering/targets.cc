#include "sim/systems/steering/targets.h"

#include <bit>
#include <utility>

#include "sim/systems/steering.h"

namespace tactus::internal {
namespace {

Fixed SearchRange(Fixed range) { return range > 0 ? std::min(range, kMaxSteeringRange) : kMaxSteeringRange; }

// The side of a square cell that would hold about one of the points, if they were spread evenly.
Fixed EvenSpacing(const Box& box, size_t count) {
  const Gaps sides(box.min, box.max);
  const uint64_t spacing = std::max({sides.x, sides.y, sides.z}) / (IntegerSqrt(count) + 1);
  return Fixed::FromRaw(static_cast<int64_t>(std::min<uint64_t>(spacing, INT64_MAX)));
}

}  // namespace

template <class Behavior>
void TargetIndex::NoteRanges(const WorldView& world) {
  world.Each([&](const Behavior& behavior) {
    for (uint32_t bits = behavior.groups; bits != 0; bits &= bits - 1) {
      Fixed& range = groups_[static_cast<size_t>(std::countr_zero(bits))].range;
      range = std::max(range, SearchRange(behavior.range));
    }
  });
}

void TargetIndex::Rebuild(const WorldView& world) {
  for (Group& group : groups_) group.range = 0;
  NoteRanges<Seek>(world);
  NoteRanges<Arrive>(world);
  NoteRanges<Pursue>(world);
  NoteRanges<Flee>(world);
  NoteRanges<Evade>(world);
  for (size_t i = 0; i < groups_.size(); ++i) {
    if (groups_[i].range > 0) Sort(world, static_cast<uint16_t>(1 << i), groups_[i]);
  }
}

void TargetIndex::Sort(const WorldView& world, uint16_t bit, Group& group) {
  members_.clear();
  BoundingBox bounds;
  world.Each([&](Entity entity, const Position& position, const SteeringGroups& groups) {
    if ((groups.bits & bit) == 0) return;
    members_.push_back({position.value, entity});
    bounds.Include(position.value);
  });
  group.cell_size = std::clamp(EvenSpacing(bounds.box, members_.size()), Fixed::Epsilon(), group.range);
  group.bounds = bounds.box;
  group.grid.Reset(bounds.box, group.cell_size, members_.size());
  for (const Member& member : members_) group.grid.Insert(member.position);
  group.grid.Sort();
  group.by_rank.resize(members_.size());
  for (size_t i = 0; i < members_.size(); ++i) group.by_rank[group.grid.ranks()[i]] = members_[i];
}

std::optional<Entity> TargetIndex::Nearest(Vec3 from, Fixed range, uint16_t groups, Entity self) const {
  // The best so far, as its squared distance and itself.
  std::optional<std::pair<Uint128, Entity>> best;
  range = SearchRange(range);
  for (uint32_t bits = groups; bits != 0; bits &= bits - 1) {
    const Group& group = groups_[static_cast<size_t>(std::countr_zero(bits))];
    if (group.by_rank.empty()) continue;
    // The reach doubles until it holds one. It starts at the group's edge, since nothing is nearer.
    const Fixed edge = Distance(from, group.bounds.Clamp(from));
    if (edge > range) continue;
    bool found = false;
    for (Fixed depth = group.cell_size; !found; depth *= 2) {
      const Fixed reach = std::min(edge + depth, range);
      group.grid.ForEachRangeNear(Grown({from, from}, reach), [&](SpatialGrid::Range row) {
        const uint32_t stride = (row.end - row.begin + kMaxRowCandidates - 1) / kMaxRowCandidates;
        for (uint32_t rank = row.begin; rank < row.end; rank += stride) {
          const Member& member = group.by_rank[rank];
          if (member.entity == self || !WithinDistance(member.position, from, reach)) continue;
          const std::pair candidate(Gaps(member.position, from).SumOfSquares(), member.entity);
          if (!best || candidate < *best) best = candidate;
          found = true;
        }
      });
      if (reach == range) break;
    }
  }
  return best ? std::optional(best->second) : std::nullopt;
}

}  // namespace tactus::internal
