#include "sim/systems/physics/pair_cache.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "sim/math/spatial_grid.h"

namespace tactus::internal {
namespace {

using collision::kContactMargin;

// The smaller of two bodies has few contacts, however many the larger has.
bool OwnsPair(const Proxy& body, const Proxy& other) {
  if (body.mobility != Mobility::kAwake || other.mobility != Mobility::kAwake)
    return body.mobility == Mobility::kAwake;
  const auto rank = [](const Proxy& proxy) {
    return std::tuple(proxy.shape().mass().reach, proxy.entity.slot());
  };
  return rank(body) < rank(other);
}

Footprint FootprintOf(const Proxy& proxy) {
  Footprint footprint{.entity = proxy.entity, .mobility = proxy.mobility};
  if (proxy.mobility == Mobility::kGone) return footprint;
  const collision::Shape& shape = proxy.shape();
  if (shape.parts().size() == 1 && !shape.SurfaceOf(shape.parts()[0]).one_way) {
    const collision::Surface& surface = shape.SurfaceOf(shape.parts()[0]);
    const collision::Rectangle& core = shape.RectangleOf(shape.parts()[0]);
    footprint.form = FormOf(shape, shape.parts()[0]);
    footprint.simple = true;
    footprint.centered = core.center == Vec2() && core.turn == collision::Unit2();
    footprint.rectangle = {core, shape.parts()[0].radius, proxy.pose};
    footprint.friction_root = FrictionRootOf(surface);
    footprint.restitution = collision::LowBits(surface.restitution);
  }
  footprint.Follow(proxy);
  return footprint;
}

}  // namespace

void Footprint::Follow(const Proxy& proxy) {
  min = proxy.bounds.min.xy();
  max = {SaturatingSum(proxy.bounds.max.x, kContactMargin),
         SaturatingSum(proxy.bounds.max.y, kContactMargin)};
  if (form == collision::Form::kOther) return;
  if (centered) {
    rectangle.x = collision::LowBits(proxy.pose.position.x);
    rectangle.y = collision::LowBits(proxy.pose.position.y);
    if (form != collision::Form::kCircle) rectangle.turn = proxy.pose.turn;
    return;
  }
  const collision::Part& part = proxy.shape().parts()[0];
  rectangle = {proxy.shape().RectangleOf(part), part.radius, proxy.pose};
}

bool AreNear(const Proxy& a, const Proxy& b) {
  return collision::Touch(Grown(a.bounds, kContactMargin), b.bounds);
}

int32_t ShareOf(const Proxy& body, const Proxy& other) {
  if (other.mobility != Mobility::kAwake) return collision::kUnitOne;
  if (body.mobility != Mobility::kAwake) return 0;
  const int64_t others = MassOrOne(other.shape()).raw();
  return static_cast<int32_t>(MulDiv(others, collision::kUnitOne, others + MassOrOne(body.shape()).raw()));
}

void PairCache::Update(ColliderIndex& index, WorkBudget& budget) {
  UpdateFootprints(index);
  for (const ChangeLog::Change& change : index.body_log().changes()) {
    if (!budget.exhausted()) Announce(index, change.id, budget);
  }
}

void PairCache::UpdateFootprints(ColliderIndex& index) {
  footprints_.resize(index.capacity());
  inertias_.resize(index.capacity());
  lists_.resize(index.capacity());
  woken_.clear();
  bool any_left = false;
  for (const ChangeLog::Change& change : index.body_log().changes()) {
    Footprint& footprint = footprints_[change.id];
    const Proxy& proxy = index[change.id];
    const bool was_awake = footprint.mobility == Mobility::kAwake;
    const bool stays = was_awake && proxy.mobility == Mobility::kAwake && proxy.entity == footprint.entity;
    footprint = FootprintOf(proxy);
    if (proxy.is_dynamic()) inertias_[change.id] = {proxy.shape().mass(), Gyration(proxy.shape().mass())};
    if (stays) continue;
    any_left = any_left || was_awake;
    if (proxy.mobility == Mobility::kAwake) woken_.push_back(change.id);
    // It marks those that leave the list, even if they are to enter it again.
    footprint.slot = UINT32_MAX;
  }
  if (any_left) std::erase_if(awake_, [this](ProxyId id) { return footprints_[id].slot == UINT32_MAX; });
  if (woken_.empty()) return;
  for (const ProxyId id : woken_) footprints_[id].slot = 0;
  const auto key = [this](ProxyId id) { return footprints_[id].entity.slot(); };
  std::ranges::sort(woken_, {}, key);
  merged_.clear();
  std::ranges::merge(awake_, woken_, std::back_inserter(merged_), {}, key, key);
  awake_.swap(merged_);
}

void PairCache::Announce(ColliderIndex& index, ProxyId id, WorkBudget& budget) {
  const Proxy& proxy = index[id];
  List& list = lists_[id];
  list.pairs.clear();
  list.has_sleeper = false;
  if (proxy.mobility == Mobility::kGone || (proxy.mobility != Mobility::kAwake && awake_.empty())) return;
  WorkMeter meter(budget);
  const auto meet = [&](ProxyId other_id) {
    const Proxy& other = index[other_id];
    if (other_id == id) return;
    const bool collides = MayCollide(proxy, other);
    const bool owns = OwnsPair(proxy, other);
    if (collides && owns) {
      list.pairs.push_back({other.entity.slot(), other_id, ShareOf(proxy, other)});
      list.has_sleeper = list.has_sleeper || other.mobility == Mobility::kAsleep;
      // The narrow phase counts four times this, so giving up here only brings its failure forward.
      if (AreNear(proxy, other)) meter.Count(kStepsPerPair / 4);
    }
    // One that has changed too makes its own list afresh.
    if (other.mobility != Mobility::kAwake || index.body_log().Has(other_id)) return;
    Relist(index, other_id, id, collides && !owns);
  };
  index.ForEachMovableNear(proxy.loose_bounds, meet);
  if (proxy.mobility != Mobility::kAwake) return;
  index.ForEachStaticNear(proxy.loose_bounds, meet);
  std::ranges::sort(list.pairs, {}, &Pair::key);
}

void PairCache::Relist(const ColliderIndex& index, ProxyId owner, ProxyId other, bool listed) {
  List& list = lists_[owner];
  if (listed && list.pairs.size() == list.pairs.capacity()) {
    std::erase_if(list.pairs, [&](const Pair& pair) {
      return !IsCurrent(pair) || !collision::Touch(index[owner].loose_bounds, index[pair.other].loose_bounds);
    });
  }
  const uint32_t key = index[other].entity.slot();
  auto at = std::ranges::lower_bound(list.pairs, key, {}, &Pair::key);
  const bool found = at != list.pairs.end() && at->key == key;
  if (!listed) {
    if (found) list.pairs.erase(at);
    return;
  }
  if (!found) at = list.pairs.emplace(at);
  *at = {key, other, ShareOf(index[owner], index[other])};
  list.has_sleeper = list.has_sleeper || index[other].mobility == Mobility::kAsleep;
}

}  // namespace tactus::internal
