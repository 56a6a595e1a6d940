// Decides which ghosts a client gets, in which layouts.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/ghosts/server/ghost_index.h"
#include "sim/ghosts/server/ghost_rules.h"
#include "sim/ghosts/server/ghost_viewer.h"

namespace tactus::internal {

// Reuse one, since it keeps its memory. It reads the index's current frame.
class Relevancy {
 public:
  Relevancy(GhostIndex& index, RelevancyRule rule) : index_(index), rule_(rule) {}

  // What the world allows of a view. `last_center` is from the previous result, if any.
  GhostViewer Resolve(std::optional<PlayerId> player, const View& view,
                      std::optional<Vec3> last_center) const;

  // Fills the chosen tables and ids of the layouts that it returns, which are in order of key. The caller
  // must empty them before the next call. `may_repeat` is as in Replicator::Capture.
  std::span<LayoutEntry* const> Choose(const GhostViewer& viewer, bool may_repeat);

  // How much a chosen ghost's priority grows in each snapshot that leaves it waiting.
  uint64_t Urgency(const GhostViewer& viewer, Entity ghost) const;

 private:
  using Root = GhostIndex::Root;

  // 0 if the viewer may not see the ghost, wherever it is.
  uint32_t Interest(const GhostViewer& viewer, Entity root, const GhostFacts& facts) const;
  std::optional<Entity> FirstOwned(PlayerId player) const;

  // The layout that every row of a table has for a client that owns none of them, or null if they can differ.
  LayoutEntry* CommonLayout(GhostTable& table);

  bool ChooseWhole(const GhostViewer& viewer, GhostTable& table, bool may_repeat);
  void ChooseInView(const GhostViewer& viewer, GhostTable& table);
  void ChooseRow(const GhostViewer& viewer, GhostTable& table, const GhostFacts& facts, uint32_t row);
  void ChooseDescendants(Entity root, Relation relation, bool predicted);
  LayoutEntry& Use(LayoutEntry& entry);

  GhostIndex& index_;
  RelevancyRule rule_;
  std::vector<LayoutEntry*> chosen_;
  std::vector<uint32_t> rows_;
  std::vector<Entity> pending_;
};

}  // namespace tactus::internal
