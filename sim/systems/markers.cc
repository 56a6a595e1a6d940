#include "sim/systems/markers.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "sim/ecs/world_view.h"

namespace tactus {
namespace {

// Whether their squared distance is under 0.01, exactly.
bool InOnePlace(Vec3 a, Vec3 b) {
  if (!WithinDistance(a, b, 1)) return false;
  const Vec3 gap = a - b;
  const int64_t squared = gap.x.raw() * gap.x.raw() + gap.y.raw() * gap.y.raw() + gap.z.raw() * gap.z.raw();
  return squared * 100 < Fixed::kRawOne * Fixed::kRawOne;
}

// The radius of the largest icon that the marker's target has at the marker's place.
Fixed Clearance(WorldView world, const MarkerInfo& info, Fixed distance) {
  Fixed radius;
  const auto include = [&](Entity entity) {
    const Icon* icon = world.Find<Icon>(entity);
    if (icon == nullptr || icon->temporary || !world.IsEnabled<Icon>(entity) || world.IsDespawning(entity))
      return;
    const Vec3 place = world.Position(world.Has<Position>(entity) ? entity : info.marker.target);
    if (InOnePlace(place, info.position)) radius = std::max(radius, icon->RadiusAt(distance));
  };
  include(info.marker.target);
  for (const Child& child : world.ChildrenOf(info.marker.target)) include(child.entity);
  return radius;
}

// How high the markers reach in each place. A place is that of the first marker there.
class Piles {
 public:
  Fixed& TopAt(Vec3 place) {
    const Cell cell = CellOf(place);
    for (int64_t x = cell[0] - 1; x <= cell[0] + 1; ++x) {
      for (int64_t y = cell[1] - 1; y <= cell[1] + 1; ++y) {
        for (auto at = piles_.lower_bound({x, y, cell[2] - 1});
             at != piles_.end() && at->first <= Cell{x, y, cell[2] + 1}; ++at) {
          if (InOnePlace(at->second.place, place)) return at->second.top;
        }
      }
    }
    return piles_.emplace(cell, Pile{place})->second.top;
  }

 private:
  using Cell = std::array<int64_t, 3>;
  struct Pile {
    Vec3 place;
    Fixed top;
  };

  // An eighth of a unit wide, so two points in one place are in the same cell or in neighbours.
  static Cell CellOf(Vec3 place) {
    constexpr int kShift = Fixed::kFractionBits - 3;
    return {place.x.raw() >> kShift, place.y.raw() >> kShift, place.z.raw() >> kShift};
  }

  std::multimap<Cell, Pile> piles_;
};

// Sets each marker's stacked position, from its icon, position and progress. The first in a place is the
// lowest.
void StackMarkers(WorldView world, const MarkerCamera& camera, std::span<MarkerInfo> markers) {
  Piles piles;
  for (MarkerInfo& info : markers) {
    const Fixed distance = Distance(camera.position, info.position);
    Fixed& top = piles.TopAt(info.position);
    const Fixed foot = std::max(top, Clearance(world, info, distance));
    info.stacked_position = info.position + WithLength(camera.up, foot);
    // It takes up room as far as it has appeared, so those above it do not jump.
    top = Lerp(top, foot + 2 * info.icon.RadiusAt(distance), info.progress);
  }
}

bool Matches(const MarkerQuery& query, const MarkerInfo& info) {
  const Marker& marker = info.marker;
  return (marker.shown || query.include_hidden) && query.kind.value_or(marker.kind) == marker.kind &&
         query.target.value_or(marker.target) == marker.target &&
         (!query.region || query.region->Contains(info.position));
}

}  // namespace

std::vector<MarkerInfo> FindMarkers(const WorldState& state, const MarkerQuery& query) {
  std::vector<MarkerInfo> markers;
  WorldView(state).Each<InDomain<Domain::kMarker>, IncludeDisabled>(
      [&](Entity entity, const Marker& marker, const Icon* icon) {
        if (query.player.value_or(marker.player) == marker.player)
          markers.push_back({entity, marker, icon == nullptr ? Icon() : *icon});
      });
  std::ranges::stable_sort(markers, std::less(), [](const MarkerInfo& info) {
    return std::tuple(info.marker.player, info.marker.kind);
  });
  return internal::AnswerQuery(state, query, std::move(markers));
}

std::vector<MarkerInfo> internal::AnswerQuery(const WorldState& state, const MarkerQuery& query,
                                              std::vector<MarkerInfo> markers) {
  const WorldView world(state);
  const TimeSpan now = query.now.value_or(state.now());
  for (MarkerInfo& info : markers) {
    const Position* target = info.marker.ended ? nullptr : world.Find<Position>(info.marker.target);
    info.position = info.stacked_position = target == nullptr ? info.marker.position : target->value;
    info.phase = info.marker.PhaseAt(now);
    info.progress = info.marker.ProgressAt(now);
  }
  if (query.camera) StackMarkers(world, *query.camera, markers);
  std::erase_if(markers, [&](const MarkerInfo& info) { return !Matches(query, info); });
  return markers;
}

}  // namespace tactus
