// A world's colliders and obstacles, in the broad phase.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/collision/box_tree.h"
#include "sim/collision/shape.h"
#include "sim/ecs/world_view.h"
#include "sim/systems/collision/shape_cache.h"

namespace tactus::internal {

enum class Mobility : uint8_t {
  kGone,    // The proxy is free.
  kStatic,  // It has no Velocity and no RigidBody.
  kMoving,  // Anything else that is no dynamic body: kinematic, a character, a mover or paused.
  kAsleep,
  kAwake,
};

// Finds a proxy. It depends on history, so no result may depend on its value.
using ProxyId = uint32_t;

// What the index knows of an entity that has a Position, and a Collider, an Obstacle or a RigidBody.
struct Proxy {
  const collision::Shape& shape() const { return cached->shape; }
  bool is_dynamic() const { return mobility >= Mobility::kAsleep; }
  bool has_sensor() const { return shape().sensor_layers().on != 0; }
  // An entity never meets its parent.
  bool IsRelatedTo(const Proxy& other) const { return parent == other.entity || other.parent == entity; }

  Entity entity;
  Mobility mobility = Mobility::kGone;
  // Whether it has any SensorVisitors.
  bool has_visitors = false;
  Angle facing;
  collision::Pose pose;
  std::shared_ptr<const CachedShape> cached;
  // It depends only on the shape and the pose.
  Box bounds;
  // What the tree has: `bounds`, with room to move. It depends on history.
  Box loose_bounds;
  Entity parent;
  // A digest of the rest that the logs watch.
  uint64_t watched = 0;
  // The refresh that last met it in a chunk that had changed.
  uint64_t seen = 0;
};

// The proxies that have changed since its reader last cleared it, each once.
class ChangeLog {
 public:
  struct Change {
    ProxyId id;
    // Before the first of the changes. The bounds are loose, and mean nothing if it was kGone.
    Mobility mobility;
    Box bounds;
  };

  std::span<const Change> changes() const { return changes_; }
  bool Has(ProxyId id) const { return id < listed_.size() && listed_[id] != 0; }
  // Call it before the proxy changes.
  void Note(ProxyId id, const Proxy& proxy);
  void Clear();

 private:
  std::vector<Change> changes_;
  std::vector<uint8_t> listed_;
};

// A cache. After Refresh it holds just what the world does, whatever happened before, though its ids, its
// loose bounds and the order of its visits depend on history.
class ColliderIndex {
 public:
  // Looks only into the chunks that have changed.
  void Refresh(WorldView world);

  int dimensions() const { return dimensions_; }
  ShapeCache& shapes() { return shapes_; }
  const Proxy& operator[](ProxyId id) const { return proxies_[id]; }
  // One more than any id.
  size_t capacity() const { return proxies_.size(); }
  std::optional<ProxyId> Find(Entity entity) const;
  // In the order of its rows. The chunk must not have changed since Refresh.
  std::span<const ProxyId> IdsOf(const ChunkVersion& chunk) const {
    return chunks_[chunk.table][chunk.index].ids;
  }
  size_t sleeper_count() const { return sleeper_count_; }
  size_t sensor_count() const { return sensors_.size(); }
  // Names the entity with the lowest id whose collider is no valid shape. Such a proxy has no parts.
  Status FirstFault(WorldView world) const;

  // Each calls fn(id) for at least the proxies whose loose bounds touch `box`.
  template <class Fn>
  void ForEachNear(const Box& box, Fn fn) const {
    ForEachStaticNear(box, fn);
    ForEachMovableNear(box, fn);
  }
  template <class Fn>
  void ForEachStaticNear(const Box& box, Fn fn) const {
    trees_[kStaticTree].ForEachTouching(box, fn);
  }
  template <class Fn>
  void ForEachMovableNear(const Box& box, Fn fn) const {
    trees_[kMovableTree].ForEachTouching(box, fn);
  }
  template <class Fn>
  void ForEachSensorNear(const Box& box, Fn fn) const {
    sensors_.ForEachTouching(box, fn);
  }
  // As BoxTree::ForEachAlong, over all proxies.
  template <class Fn>
  void ForEachAlong(const Box& box, Vec3 step, Fn fn) const {
    int32_t end = collision::kUnitOne;
    const auto visit = [&](ProxyId id) { return end = std::min(end, fn(id)); };
    for (const collision::BoxTree& tree : trees_) {
      if (end >= 0) tree.ForEachAlong(box, step, visit);
    }
  }

  // It has every change but the move of an awake body within its loose bounds. Any write to what could wake a
  // sleeping body counts as a change.
  ChangeLog& body_log() { return body_log_; }
  // It has every change while there is a sensor. A write to a sensor's visitors counts as one.
  ChangeLog& sensor_log() { return sensor_log_; }
  // Puts every proxy in both, for a reader that has lost track.
  void NoteEverything();

 private:
  static constexpr size_t kStaticTree = 0, kMovableTree = 1;

  struct ChunkRecord {
    // Of what makes the shapes, of the poses, and of the rest that the logs watch.
    ChunkVersion shapes, poses, watched;
    std::vector<ProxyId> ids;
    uint64_t seen = 0;
  };

  void RefreshChunk(WorldView world, const EntityChunk& chunk);
  void ReadShapes(WorldView world, const EntityChunk& chunk, ChunkRecord& record);
  void ReadPoses(const EntityChunk& chunk, const ChunkRecord& record);
  void ReadWatched(WorldView world, const EntityChunk& chunk, const ChunkRecord& record);
  std::shared_ptr<const CachedShape> ReadShape(WorldView world, const EntityChunk& chunk, uint32_t row);
  ProxyId FindOrAdd(Entity entity);

  void NoteChange(ProxyId id);
  void Move(ProxyId id, Vec3 position, Angle facing);
  void SetMobility(ProxyId id, Mobility mobility);
  // Put a proxy into the trees, at the end of the refresh, and take it out.
  void Enter(ProxyId id);
  void Leave(ProxyId id);
  collision::BoxTree& TreeOf(const Proxy& proxy) {
    return trees_[proxy.mobility == Mobility::kStatic ? kStaticTree : kMovableTree];
  }

  int dimensions_ = 2;
  uint64_t refreshes_ = 0;
  std::vector<Proxy> proxies_;
  std::vector<ProxyId> free_ids_;
  // By entity slot. An entry is stale unless its proxy has that entity.
  std::vector<ProxyId> ids_;
  // By table, then by chunk.
  std::vector<std::vector<ChunkRecord>> chunks_;
  ShapeCache shapes_;
  std::array<collision::BoxTree, 2> trees_;
  collision::BoxTree sensors_;
  size_t sleeper_count_ = 0;
  size_t fault_count_ = 0;
  ChangeLog body_log_;
  ChangeLog sensor_log_;

  // During a refresh: those that were in a chunk which has changed, and what each tree is to get.
  std::vector<ProxyId> doubtful_;
  std::array<std::vector<collision::BoxTree::Item>, 2> entering_;
};

}  // namespace tactus::internal
