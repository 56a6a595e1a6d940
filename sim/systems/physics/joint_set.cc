#include "sim/systems/physics/joint_set.h"

#include <bit>
#include <numeric>
#include <utility>

#include "sim/collision/pose.h"
#include "sim/systems/collision/digest.h"
#include "sim/systems/collision/placement.h"

namespace tactus::internal {
namespace {

using builtin::Joint;

bool IsComplete(const Joint& joint) {
  return joint.body && joint.anchor && joint.to_anchor && joint.rest_angle && joint.length;
}

// Takes the two as being at rest where they are now.
void Complete(WorldView world, Entity holder, Joint& joint) {
  if (!joint.body && !joint.to) joint.to = world.ParentOf(holder);
  if (!joint.body) joint.body = holder;
  const Entity to = joint.to.value_or(Entity());
  const collision::Pose own = PoseOf(world, *joint.body);
  const collision::Pose other = PoseOf(world, to);
  if (joint.kind == builtin::JointKind::kDistance && !joint.to_anchor) joint.to_anchor = Vec2();
  if (!joint.anchor) {
    const bool meets = joint.to_anchor && joint.kind != builtin::JointKind::kDistance;
    joint.anchor = meets ? own.ToLocal(ToVec3(other.ToWorld(*joint.to_anchor))).xy() : Vec2();
  }
  if (!joint.to_anchor) joint.to_anchor = other.ToLocal(ToVec3(own.ToWorld(*joint.anchor))).xy();
  if (!joint.rest_angle) joint.rest_angle = FacingOf(world, *joint.body) - FacingOf(world, to);
  if (!joint.length)
    joint.length = std::min(Distance(own.ToWorld(*joint.anchor), other.ToWorld(*joint.to_anchor)),
                            builtin::kMaxJointLength);
}

}  // namespace

bool JointSet::Refresh(PhysicsWorld world) {
  if (!HasChanged(world)) return false;
  links_.swap(old_links_);
  const bool added = Read(world);
  const auto disturb = [this](const Link& link) {
    disturbed_.insert(disturbed_.end(), {link.body, link.to});
  };
  auto old = old_links_.begin();
  for (const Link& link : links_) {
    while (old != old_links_.end() && old->holder <= link.holder && old->hash != link.hash) disturb(*old++);
    old != old_links_.end() && old->hash == link.hash ? static_cast<void>(++old) : disturb(link);
  }
  std::for_each(old, old_links_.end(), disturb);
  const auto ends = [](const Link& link) { return std::pair(link.body, link.to); };
  if (!std::ranges::equal(links_, old_links_, {}, ends, ends)) IndexEnds();
  return added;
}

bool JointSet::HasChanged(PhysicsWorld world) {
  size_t count = 0;
  bool changed = false;
  world.EachWholeChunk<With<Joint>>([&](const EntityChunk& chunk) {
    if (count == versions_.size()) versions_.emplace_back();
    const ChunkVersion version = world.VersionOf<Joint>(chunk);
    changed = changed || !version.SameAs(versions_[count]);
    versions_[count++] = version;
  });
  changed = changed || count != versions_.size();
  versions_.resize(count);
  return changed;
}

bool JointSet::Read(PhysicsWorld world) {
  bool added = false;
  links_.clear();
  world.Each([&](Entity holder, const Joint& joint, const builtin::JointImpulses* impulses) {
    if (!IsComplete(joint)) Complete(WorldView(world.state()), holder, world.Edit<Joint>(holder));
    added = added || impulses == nullptr;
    if (impulses == nullptr) world.Add<builtin::JointImpulses>(holder);
    links_.push_back({holder, *joint.body, joint.to.value_or(Entity()), joint.collide,
                      Digest().Add(holder).AddRecord(joint).value()});
  });
  if (!std::ranges::is_sorted(links_, {}, &Link::holder)) std::ranges::sort(links_, {}, &Link::holder);
  return added;
}

void JointSet::IndexEnds() {
  mask_ = std::bit_ceil(2 * static_cast<uint32_t>(links_.size())) - 1;
  const auto for_each_end = [this](auto fn) {
    for (uint32_t i = 0; i < links_.size(); ++i) {
      const auto& [holder, body, to, collide, hash] = links_[i];
      fn(BucketOf(body), i);
      if (to != Entity() && BucketOf(to) != BucketOf(body)) fn(BucketOf(to), i);
    }
  };
  starts_.assign(mask_ + size_t{3}, 0);
  for_each_end([&](uint32_t bucket, uint32_t) { ++starts_[bucket + 2]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  by_end_.resize(2 * links_.size());
  for_each_end([&](uint32_t bucket, uint32_t link) { by_end_[starts_[bucket + 1]++] = link; });
}

}  // namespace tactus::internal
