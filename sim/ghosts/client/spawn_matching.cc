#include "sim/ghosts/client/spawn_matching.h"

#include <algorithm>
#include <tuple>

#include "sim/math/wide.h"

namespace tactus::internal {

void MatchSpawns(std::span<SpawnedGhost> lost, std::span<SpawnedGhost> entering) {
  const auto order = [](const SpawnedGhost& ghost) { return std::tie(ghost.name, ghost.id); };
  std::ranges::sort(lost, std::less(), order);
  std::ranges::sort(entering, std::less(), order);
  const auto pair_with = [&](SpawnedGhost& ghost, int64_t drift) {
    if (ghost.other) return;
    SpawnName name = ghost.name;
    name.input_tick = WrappingAdd(name.input_tick, drift);
    for (SpawnedGhost& heir : std::ranges::equal_range(entering, name, std::less(), &SpawnedGhost::name)) {
      if (heir.other) continue;
      heir.other = ghost.id;
      ghost.other = heir.id;
      return;
    }
  };
  for (int64_t drift = 0; drift <= kMaxSpawnDrift; ++drift) {
    for (SpawnedGhost& ghost : lost) {
      pair_with(ghost, drift);
      pair_with(ghost, -drift);
    }
  }
}

}  // namespace tactus::internal
