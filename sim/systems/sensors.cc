#include "sim/systems/sensors.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "sim/collision/distance.h"
#include "sim/systems/collision/announce.h"
#include "sim/systems/collision/collider_index.h"
#include "sim/systems/collision/placement.h"
#include "sim/systems/collision_system.h"
#include "sim/systems/movement/over_budget.h"

namespace tactus::builtin {
namespace {

// What comparing two parts counts for in a WorkBudget.
constexpr int64_t kStepsPerOverlap = 50;

bool MaySense(const internal::Proxy& sensor, const internal::Proxy& visitor) {
  return sensor.entity != visitor.entity && !sensor.IsRelatedTo(visitor) &&
         sensor.shape().sensor_layers().Meets(visitor.shape().solid_layers());
}

// Whether the visitor overlaps the sensor at `pose`; or, if it has a step, whether it runs into it from
// there.
bool IsSensed(const internal::Proxy& sensor, const collision::Shape& visitor, const collision::Pose& pose,
              Vec3 step, int dimensions, int64_t& steps) {
  bool found = false;
  for (const collision::Part& part : visitor.parts()) {
    const collision::Surface& solid = visitor.SurfaceOf(part);
    if (solid.sensor || found || steps > internal::kSharedSteps + internal::kFreeSteps) continue;
    const collision::Convex placed = visitor.Place(part, pose);
    sensor.shape().ForEachPartNear(
        sensor.pose, internal::SweptBox(visitor.BoundsAt(part, pose), step), [&](const collision::Part& own) {
          const collision::Surface& surface = sensor.shape().SurfaceOf(own);
          if (found || !surface.sensor || !surface.layers.Meets(solid.layers)) return;
          steps += kStepsPerOverlap;
          const collision::Convex zone = sensor.shape().Place(own, sensor.pose);
          if (step == Vec3()) {
            found = Separate(placed, zone, dimensions).distance < 0;
          } else if (const std::optional<collision::Impact> impact = Cast(placed, step, zone, dimensions)) {
            // One that only comes to touch it at the end will enter in the next tick.
            found = !impact->began_inside && impact->normal.Measure(collision::Scaled(
                                                 step, collision::kUnitOne - impact->fraction)) < -0.001_fx;
          }
        });
  }
  return found;
}

}  // namespace

void SensorSystem::Initialize() {
  Subscribe<&SensorSystem::OnReportEvent>();
  Subscribe<&SensorSystem::OnComponentShutdownEvent>();
}

void SensorSystem::Update() {
  bool any = false;
  world().EachWholeChunk<With<Collider>>([&](const EntityChunk&) { any = true; });
  if (!any) return;
  world().SealWrites();
  internal::ColliderIndex& index = world().System<CollisionSystem>().FreshIndex();
  FindSuspects(index);
  exits_.clear();
  entries_.clear();
  for (const internal::ProxyId id : suspects_) {
    if (index[id].mobility == internal::Mobility::kGone || world().IsPaused(index[id].entity)) continue;
    costs_[id] = std::max<int64_t>(FindVisitors(index, id) - internal::kFreeSteps, 0);
    total_cost_ += costs_[id];
    if (total_cost_ > internal::kSharedSteps) break;
    // The index has not seen the new visitors, so it would miss a rewind to the old ones.
    if (StoreVisitors(index[id].entity)) index.sensor_log().Note(id, index[id]);
  }
  if (total_cost_ + FindCrossings(index) > internal::kSharedSteps) {
    // A rewind can bring the world back, and the rest must then be checked.
    index.NoteEverything();
    return internal::FailOverBudget(
        world(), "finding what overlaps sensors",
        "too many sensors overlap too many colliders. Use layers to narrow what each one sees");
  }
  if (!exits_.empty() || !entries_.empty() || !crossings_.empty()) world().Broadcast(ReportEvent());
}

int64_t SensorSystem::FindCrossings(const internal::ColliderIndex& index) {
  crossings_.clear();
  int64_t cost = 0;
  for (const auto& [body, from, step] : world().System<CollisionSystem>().fast_moves()) {
    const std::optional<internal::ProxyId> id = index.Find(body);
    if (!id || step == Vec3() || cost > internal::kSharedSteps) continue;
    const internal::Proxy& visitor = index[*id];
    const collision::Pose start{from, visitor.pose.turn};
    const Box swept = internal::SweptBox(visitor.shape().BoundsAt(start), step);
    int64_t steps = 0;
    index.ForEachSensorNear(swept, [&](internal::ProxyId sensor_id) {
      const internal::Proxy& sensor = index[sensor_id];
      if (!collision::Touch(swept, sensor.bounds) || !MaySense(sensor, visitor) ||
          world().IsPaused(sensor.entity))
        return;
      const auto is_this = [&](const SensorExitEvent& exit) { return std::pair(exit.sensor, exit.visitor); };
      if (std::ranges::binary_search(world().Items<SensorVisitor>(sensor.entity), visitor.entity, {},
                                     &SensorVisitor::entity) ||
          std::ranges::binary_search(exits_, std::pair(sensor.entity, visitor.entity), {}, is_this))
        return;
      if (IsSensed(sensor, visitor.shape(), start, step, index.dimensions(), steps))
        crossings_.emplace_back(sensor.entity, visitor.entity);
    });
    cost += std::max<int64_t>(steps - internal::kFreeSteps, 0);
  }
  world().System<CollisionSystem>().fast_moves().clear();
  std::ranges::sort(crossings_);
  return cost;
}

void SensorSystem::FindSuspects(internal::ColliderIndex& index) {
  using internal::Mobility;
  suspects_.clear();
  if (index.sensor_log().changes().empty()) return;
  costs_.resize(index.capacity());
  is_suspect_.resize(index.capacity());
  const auto suspect = [&](internal::ProxyId id) {
    if (is_suspect_[id] == 0) suspects_.push_back(id);
    is_suspect_[id] = 1;
  };
  for (const auto& [id, mobility, bounds] : index.sensor_log().changes()) {
    const internal::Proxy& proxy = index[id];
    const bool gone = proxy.mobility == Mobility::kGone;
    if (costs_[id] > 0 || (!gone && (proxy.has_sensor() || proxy.has_visitors))) suspect(id);
    if (mobility > Mobility::kStatic) index.ForEachSensorNear(bounds, suspect);
    if (proxy.mobility > Mobility::kStatic && (mobility <= Mobility::kStatic || proxy.loose_bounds != bounds))
      index.ForEachSensorNear(proxy.loose_bounds, suspect);
  }
  index.sensor_log().Clear();
  for (const internal::ProxyId id : suspects_) {
    is_suspect_[id] = 0;
    total_cost_ -= std::exchange(costs_[id], 0);
  }
  std::ranges::sort(suspects_, {}, [&](internal::ProxyId id) { return std::pair(index[id].entity, id); });
}

int64_t SensorSystem::FindVisitors(const internal::ColliderIndex& index, uint32_t sensor) {
  visitors_.clear();
  const internal::Proxy& own = index[sensor];
  int64_t steps = 0;
  index.ForEachMovableNear(own.bounds, [&](internal::ProxyId id) {
    const internal::Proxy& other = index[id];
    if (!collision::Touch(own.bounds, other.bounds) || !MaySense(own, other)) return;
    if (IsSensed(own, other.shape(), other.pose, Vec3(), index.dimensions(), steps))
      visitors_.push_back(other.entity);
  });
  std::ranges::sort(visitors_);
  return steps;
}

bool SensorSystem::StoreVisitors(Entity sensor) {
  const std::span<const SensorVisitor> old = world().Items<SensorVisitor>(sensor);
  if (std::ranges::equal(old, visitors_, {}, &SensorVisitor::entity)) return false;
  for (const SensorVisitor& visitor : old) {
    if (!std::ranges::binary_search(visitors_, visitor.entity)) exits_.push_back({sensor, visitor.entity});
  }
  for (const Entity visitor : visitors_) {
    if (!std::ranges::binary_search(old, visitor, {}, &SensorVisitor::entity))
      entries_.push_back({sensor, visitor});
  }
  if (!world().Has<SensorVisitor>(sensor)) world().AddBuffer<SensorVisitor>(sensor);
  const Buffer<SensorVisitor> buffer = world().EditItems<SensorVisitor>(sensor);
  buffer.Clear();
  for (const Entity visitor : visitors_) buffer.Append({visitor});
  return true;
}

void SensorSystem::OnReportEvent(const ReportEvent&) {
  for (const SensorExitEvent& exit : exits_)
    internal::Announce(world(), exit.sensor, exit.visitor, exit, exit);
  for (const SensorEnterEvent& entry : entries_)
    internal::Announce(world(), entry.sensor, entry.visitor, entry, entry);
  for (const auto& [sensor, visitor] : crossings_) {
    internal::Announce(world(), sensor, visitor, SensorEnterEvent{sensor, visitor}, {sensor, visitor});
    internal::Announce(world(), sensor, visitor, SensorExitEvent{sensor, visitor}, {sensor, visitor});
  }
}

void SensorSystem::OnComponentShutdownEvent(Entity entity, const Collider&, const ComponentShutdownEvent&) {
  for (const SensorVisitor& visitor : world().Items<SensorVisitor>(entity)) {
    const SensorExitEvent exit{entity, visitor.entity};
    internal::Announce(world(), entity, visitor.entity, exit, exit);
  }
  if (!world().IsDespawning(entity)) world().Remove<SensorVisitor>(entity);
}

}  // namespace tactus::builtin
