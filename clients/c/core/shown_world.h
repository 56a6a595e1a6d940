#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clients/c/core/entity_groups.h"
#include "clients/c/core/games.h"
#include "clients/c/core/shown_colliders.h"
#include "sim/netplay/client/drawn_world.h"
#include "sim/systems/markers/spectator_markers.h"
#include "tactus.h"

namespace tactus::capi {

// The world that a client shows between two updates, in the C API's terms. All but Show and has_state need a
// state.
class ShownWorld {
 public:
  void Show(const netplay::DrawnWorld& drawn, const Games& games);
  bool has_state() const { return drawn_.state != nullptr; }

  const netplay::DrawnWorld& drawn() const { return drawn_; }
  const Content& content() const { return *content_; }
  const GameSchema& schema() const { return *schema_; }
  EntityGroups& groups() { return groups_; }
  tactus_world Describe() const;

  // The lanes of a component or of a buffer's items. Entity 0 has the singletons. They last until the next
  // call.
  Result<std::span<const Lane>> ReadRecord(tactus_entity id, const RecordType& type);
  bool IsEnabled(tactus_entity entity, const RecordType& type) const;
  tactus_entity_info FindEntity(Entity entity) const;
  Result<std::span<const Lane>> ReadPrototype(std::string_view id, const RecordType& type) const;

  ShownColliders& colliders() { return colliders_; }
  SpectatorMarkers& own_markers() { return own_markers_; }
  // They last until the next call.
  Result<std::span<const tactus_marker>> FindMarkers(const tactus_camera* camera);

 private:
  void ListPrototypes();
  // The default entity if no scene or system has set it.
  Entity FindSingleton(const RecordType& type) const;
  void AddMarkers(const std::vector<MarkerInfo>& found, bool is_own);

  netplay::DrawnWorld drawn_;
  std::shared_ptr<const Content> content_;
  uint32_t content_version_ = 0;
  const GameSchema* schema_ = nullptr;
  std::vector<tactus_prototype> prototypes_;
  EntityGroups groups_;
  std::vector<Lane> lanes_;
  ShownColliders colliders_;

  SpectatorMarkers own_markers_;
  std::vector<tactus_marker> markers_;
  // What they point to.
  std::vector<std::string> marker_images_;
};

}  // namespace tactus::capi
