#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/ghosts/client/ghost_history.h"
#include "sim/ghosts/client/ghost_picture.h"

namespace tactus::internal {

// The part of a snapshot that a prediction starts from.
struct Baseline {
  // A ghost's newest sample, or null if the snapshot lacks it.
  using SampleOf = FunctionRef<const GhostSample*(Entity)>;

  // It stays empty if no ghost is predicted, unless `even_without_ghosts`. `named` must be filled first.
  void Gather(std::shared_ptr<const GhostSnapshot> from, SampleOf sample_of, bool even_without_ghosts);
  void Clear();

  bool empty() const { return snapshot == nullptr; }
  bool Names(Entity entity) const { return std::ranges::binary_search(named, entity); }

  std::shared_ptr<const GhostSnapshot> snapshot;
  // The predicted ghosts, the singletons and the seats.
  GhostPicture simulated;
  // Those of them that the byte budget held back, with their older values. They are not in `simulated`.
  GhostPicture held;
  // The other ghosts that systems may look at.
  GhostPicture context;
  // In order: all of the above, and every id that they or the player's inputs and commands hold.
  std::vector<Entity> named;

 private:
  // Returns whether any is a ghost of the game's.
  bool GatherSimulated(const GhostSnapshot& from, Domain domain, SampleOf sample_of);
  void GatherDeclaredContext(SampleOf sample_of);
  void Name(const GhostPicture& picture);

  std::vector<Vec3> positions_;
};

}  // namespace tactus::internal
