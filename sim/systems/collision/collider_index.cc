#include "sim/systems/collision/collider_index.h"

#include <algorithm>
#include <utility>

#include "sim/base/prefetch.h"
#include "sim/math/spatial_grid.h"
#include "sim/systems/collision/digest.h"
#include "sim/systems/movement.h"
#include "sim/systems/rigid_body.h"
#include "sim/systems/sensors.h"

namespace tactus::internal {
namespace {

using builtin::Collider;
using builtin::RigidBody;

bool IsIndexed(const EntityChunk& chunk) {
  return chunk.Has<Collider>() || chunk.Has<Obstacle>() || chunk.Has<RigidBody>();
}

// The mobility of a chunk's entities.
class Mobilities {
 public:
  Mobilities(const EntityChunk& chunk, int dimensions)
      : bodies_(dimensions == 2 && !chunk.Has<Paused>() ? chunk.Find<RigidBody>() : nullptr),
        dynamic_(chunk.Has<builtin::Asleep>() ? Mobility::kAsleep : Mobility::kAwake),
        other_(chunk.Has<Velocity>() || chunk.Has<RigidBody>() ? Mobility::kMoving : Mobility::kStatic) {}

  Mobility operator[](uint32_t row) const {
    return bodies_ != nullptr && bodies_[row].motion == builtin::Motion::kDynamic ? dynamic_ : other_;
  }

 private:
  const RigidBody* bodies_;
  Mobility dynamic_;
  Mobility other_;
};

// An obstacle does not turn.
const Facing* FacingsOf(const EntityChunk& chunk) {
  return chunk.Has<Obstacle>() && !chunk.Has<Collider>() ? nullptr : chunk.Find<Facing>();
}

void SetPose(Proxy& proxy, Vec3 position, Angle facing) {
  if (facing != proxy.facing) proxy.pose.turn = collision::Unit2::At(facing);
  proxy.facing = facing;
  proxy.pose.position = position;
  proxy.bounds = proxy.shape().BoundsAt(proxy.pose);
}

// A contact can start this far outside the bounds, so the loose bounds always leave that much room.
constexpr Fixed kLeastRoom = 0.02_fx;

// `step` is its last move, which it is likely to repeat.
Box LooseBoundsOf(const Proxy& proxy, Vec3 step) {
  if (proxy.mobility == Mobility::kStatic) return Grown(proxy.bounds, kLeastRoom);
  const Vec3 size = proxy.bounds.max - proxy.bounds.min;
  const Fixed width = std::clamp(std::min(size.x, size.y), Fixed(), Fixed(4));
  const Box near = Grown(proxy.bounds, kLeastRoom + width / 16);
  const Vec3 ahead = Grown(Box(), width).Clamp(step) * 4;
  return BoxAround(near.min, near.max, SaturatingSum(near.min, ahead), SaturatingSum(near.max, ahead));
}

}  // namespace

void ChangeLog::Note(ProxyId id, const Proxy& proxy) {
  if (Has(id)) return;
  if (id >= listed_.size()) listed_.resize(id + size_t{1});
  listed_[id] = 1;
  changes_.push_back({id, proxy.mobility, proxy.loose_bounds});
}

void ChangeLog::Clear() {
  for (const Change& change : changes_) listed_[change.id] = 0;
  changes_.clear();
}

std::optional<ProxyId> ColliderIndex::Find(Entity entity) const {
  if (entity.slot() >= ids_.size() || entity == Entity()) return std::nullopt;
  const ProxyId id = ids_[entity.slot()];
  return proxies_[id].entity == entity ? std::optional(id) : std::nullopt;
}

Status ColliderIndex::FirstFault(WorldView world) const {
  if (fault_count_ == 0) return {};
  const Proxy* first = nullptr;
  for (const Proxy& proxy : proxies_) {
    if (proxy.mobility == Mobility::kGone || proxy.cached->fault.ok()) continue;
    if (first == nullptr || proxy.entity < first->entity) first = &proxy;
  }
  return first->cached->fault.Within(world.Describe(first->entity));
}

void ColliderIndex::Refresh(WorldView world) {
  dimensions_ = world.settings().dimensions;
  ++refreshes_;
  world.EachWholeChunk<With<Position>, IncludePaused>([&](const EntityChunk& chunk) {
    if (IsIndexed(chunk)) RefreshChunk(world, chunk);
  });
  for (std::vector<ChunkRecord>& table : chunks_) {
    // A table's chunks fill from the first, so those that are gone are the last.
    for (auto record = table.rbegin(); record != table.rend() && record->seen != refreshes_; ++record) {
      doubtful_.insert(doubtful_.end(), record->ids.begin(), record->ids.end());
      record->ids.clear();
      record->shapes = {};
    }
  }
  for (const ProxyId id : doubtful_) {
    if (proxies_[id].seen == refreshes_) continue;
    NoteChange(id);
    Leave(id);
    proxies_[id] = {};
    free_ids_.push_back(id);
  }
  doubtful_.clear();
  for (size_t tree = 0; tree < trees_.size(); ++tree) {
    trees_[tree].Insert(entering_[tree]);
    entering_[tree].clear();
  }
}

void ColliderIndex::RefreshChunk(WorldView world, const EntityChunk& chunk) {
  const ChunkVersion shapes =
      world.VersionOf<Collider, builtin::ColliderPart, builtin::ColliderPoint, builtin::ColliderTriangle,
                      builtin::ColliderHeight, builtin::ColliderTileRow, Obstacle, Parent>(chunk);
  const ChunkVersion poses = world.VersionOf<Position, Facing, RigidBody>(chunk);
  const bool asleep = chunk.Has<builtin::Asleep>();
  const ChunkVersion watched =
      asleep ? world.VersionOf<builtin::SensorVisitor, builtin::Asleep, RigidBody, Velocity>(chunk)
             : world.VersionOf<builtin::SensorVisitor>(chunk);
  if (shapes.table >= chunks_.size()) chunks_.resize(shapes.table + size_t{1});
  std::vector<ChunkRecord>& table = chunks_[shapes.table];
  if (shapes.index >= table.size()) table.resize(shapes.index + size_t{1});
  ChunkRecord& record = table[shapes.index];

  if (!shapes.SameAs(record.shapes)) {
    ReadShapes(world, chunk, record);
  } else if (!poses.SameAs(record.poses)) {
    ReadPoses(chunk, record);
  }
  if (!watched.SameAs(record.watched)) ReadWatched(world, chunk, record);
  record.shapes = shapes;
  record.poses = poses;
  record.watched = watched;
  record.seen = refreshes_;
}

void ColliderIndex::ReadShapes(WorldView world, const EntityChunk& chunk, ChunkRecord& record) {
  doubtful_.insert(doubtful_.end(), record.ids.begin(), record.ids.end());
  record.ids.clear();
  record.watched = {};
  const Mobilities mobilities(chunk, dimensions_);
  const Position* const positions = chunk.Find<Position>();
  const Facing* const facings = FacingsOf(chunk);
  const Parent* const parents = chunk.Find<Parent>();
  for (uint32_t row = 0; row < chunk.size(); ++row) {
    const ProxyId id = record.ids.emplace_back(FindOrAdd(chunk.entities()[row]));
    Proxy& proxy = proxies_[id];
    proxy.seen = refreshes_;
    std::shared_ptr<const CachedShape> shape = ReadShape(world, chunk, row);
    const Entity parent = parents == nullptr ? Entity() : parents[row].entity;
    const Angle facing = facings == nullptr ? Angle() : facings[row].value;
    const Mobility mobility = mobilities[row];
    if (shape == proxy.cached && parent == proxy.parent &&
        (mobility == Mobility::kStatic) == (proxy.mobility == Mobility::kStatic)) {
      SetMobility(id, mobility);
      Move(id, positions[row].value, facing);
      continue;
    }
    NoteChange(id);
    if (proxy.mobility != Mobility::kGone) Leave(id);
    proxy.cached = std::move(shape);
    proxy.parent = parent;
    proxy.mobility = mobility;
    SetPose(proxy, positions[row].value, facing);
    Enter(id);
  }
}

void ColliderIndex::ReadPoses(const EntityChunk& chunk, const ChunkRecord& record) {
  const Mobilities mobilities(chunk, dimensions_);
  const Position* const positions = chunk.Find<Position>();
  const Facing* const facings = FacingsOf(chunk);
  for (uint32_t row = 0; row < chunk.size(); ++row) {
    Prefetch(proxies_[record.ids[std::min(row + 4, chunk.size() - 1)]].cached.get());
    SetMobility(record.ids[row], mobilities[row]);
    Move(record.ids[row], positions[row].value, facings == nullptr ? Angle() : facings[row].value);
  }
}

void ColliderIndex::ReadWatched(WorldView world, const EntityChunk& chunk, const ChunkRecord& record) {
  const builtin::Asleep* const asleep = chunk.Find<builtin::Asleep>();
  const bool has_visitors = chunk.Has<builtin::SensorVisitor>();
  const uint64_t paused = chunk.Has<Paused>() ? 1 : 0;
  for (uint32_t row = 0; row < chunk.size(); ++row) {
    Proxy& proxy = proxies_[record.ids[row]];
    Digest digest;
    if (asleep != nullptr) {
      digest.Add(asleep[row].surroundings);
      if (chunk.Has<RigidBody>()) digest.AddRecord(chunk.Find<RigidBody>()[row]);
      if (chunk.Has<Velocity>()) digest.Add(chunk.Find<Velocity>()[row].value);
    }
    std::span<const builtin::SensorVisitor> visitors;
    if (has_visitors) visitors = world.Items<builtin::SensorVisitor>(proxy.entity);
    for (const builtin::SensorVisitor& visitor : visitors) digest.Add(visitor.entity);
    if (digest.value() + paused == proxy.watched) continue;
    proxy.watched = digest.value() + paused;
    proxy.has_visitors = !visitors.empty();
    if (asleep != nullptr) body_log_.Note(record.ids[row], proxy);
    if (proxy.has_sensor() || proxy.has_visitors) sensor_log_.Note(record.ids[row], proxy);
  }
}

void ColliderIndex::NoteEverything() {
  for (ProxyId id = 0; id < proxies_.size(); ++id) {
    body_log_.Note(id, proxies_[id]);
    sensor_log_.Note(id, proxies_[id]);
  }
}

std::shared_ptr<const CachedShape> ColliderIndex::ReadShape(WorldView world, const EntityChunk& chunk,
                                                            uint32_t row) {
  const Entity entity = chunk.entities()[row];
  if (const Collider* colliders = chunk.Find<Collider>())
    return shapes_.Get(RecordsOf(world, entity, colliders[row]), dimensions_);
  if (const Obstacle* obstacles = chunk.Find<Obstacle>()) return shapes_.Get(obstacles[row], dimensions_);
  static const auto kNoShape = std::make_shared<const CachedShape>();
  return kNoShape;
}

ProxyId ColliderIndex::FindOrAdd(Entity entity) {
  if (const std::optional<ProxyId> id = Find(entity)) return *id;
  if (free_ids_.empty()) {
    free_ids_.push_back(static_cast<ProxyId>(proxies_.size()));
    proxies_.emplace_back();
  }
  const ProxyId id = free_ids_.back();
  free_ids_.pop_back();
  if (entity.slot() >= ids_.size()) ids_.resize(entity.slot() + size_t{1});
  proxies_[id].entity = entity;
  return ids_[entity.slot()] = id;
}

void ColliderIndex::NoteChange(ProxyId id) {
  body_log_.Note(id, proxies_[id]);
  if (sensors_.size() > 0) sensor_log_.Note(id, proxies_[id]);
}

void ColliderIndex::Move(ProxyId id, Vec3 position, Angle facing) {
  Proxy& proxy = proxies_[id];
  if (position == proxy.pose.position && facing == proxy.facing) return;
  if (sensors_.size() > 0) sensor_log_.Note(id, proxy);
  const Vec3 step = position - proxy.pose.position;
  SetPose(proxy, position, facing);
  const Vec3 room{kLeastRoom, kLeastRoom, kLeastRoom};
  const bool fits = proxy.loose_bounds.Contains(proxy.bounds.min - room) &&
                    proxy.loose_bounds.Contains(proxy.bounds.max + room);
  if (!fits || proxy.mobility != Mobility::kAwake) body_log_.Note(id, proxy);
  if (fits) return;
  proxy.loose_bounds = LooseBoundsOf(proxy, step);
  TreeOf(proxy).Move(id, proxy.loose_bounds);
  if (proxy.has_sensor()) sensors_.Move(id, proxy.loose_bounds);
}

void ColliderIndex::SetMobility(ProxyId id, Mobility mobility) {
  Proxy& proxy = proxies_[id];
  if (mobility == proxy.mobility) return;
  NoteChange(id);
  sleeper_count_ -= proxy.mobility == Mobility::kAsleep ? 1 : 0;
  sleeper_count_ += mobility == Mobility::kAsleep ? 1 : 0;
  proxy.mobility = mobility;
}

void ColliderIndex::Enter(ProxyId id) {
  Proxy& proxy = proxies_[id];
  proxy.loose_bounds = LooseBoundsOf(proxy, Vec3());
  entering_[proxy.mobility == Mobility::kStatic ? kStaticTree : kMovableTree].push_back(
      {id, proxy.loose_bounds});
  if (proxy.has_sensor()) {
    sensors_.Insert(id, proxy.loose_bounds);
    sensor_log_.Note(id, proxy);
  }
  sleeper_count_ += proxy.mobility == Mobility::kAsleep ? 1 : 0;
  fault_count_ += proxy.cached->fault.ok() ? 0 : 1;
}

void ColliderIndex::Leave(ProxyId id) {
  const Proxy& proxy = proxies_[id];
  TreeOf(proxy).Remove(id);
  if (proxy.has_sensor()) sensors_.Remove(id);
  sleeper_count_ -= proxy.mobility == Mobility::kAsleep ? 1 : 0;
  fault_count_ -= proxy.cached->fault.ok() ? 0 : 1;
}

}  // namespace tactus::internal
