#include "sim/systems/physics/contact_log.h"

#include <algorithm>

#include "sim/systems/character.h"
#include "sim/systems/collision/announce.h"

namespace tactus::internal {

using builtin::BodyContact;

void ContactLog::Forget(PhysicsWorld world, Entity body) {
  ForEachTouched(world.Items<BodyContact>(body), [&](Entity other) { NoteParting(body, other); });
  world.EditItems<BodyContact>(body).Clear();
}

bool ContactLog::Judge(PhysicsWorld world, const Proxy& owner, Entity other,
                       std::span<const SolverContact> contacts, int32_t hit_speed) {
  const SolverContact& hardest = *std::ranges::max_element(contacts, {}, &SolverContact::closing_speed);
  const collision::Manifold& manifold = hardest.manifold;
  if (hardest.closing_speed > hit_speed) [[unlikely]] {
    const Vec3 near = owner.pose.position;
    // Between the two points if they hit alike, and otherwise at the nearer.
    const int32_t lean = std::clamp(manifold.first_gap - manifold.second_gap, -64, 64);
    const Vec2 point = Vec2{collision::NearestWithLowBits(manifold.x, near.x),
                            collision::NearestWithLowBits(manifold.y, near.y)} +
                       manifold.normal.Left() * (Fixed::FromRaw(manifold.spread) * (64 + lean) / 128);
    hits_.push_back({owner.entity, other, ToVec3(point), ToVec3(-manifold.normal * 1),
                     collision::Precise::FromBits<kSpeedBits>(hardest.closing_speed).ToFixed()});
  }
  if (hardest.was_touching) return true;
  // A character keeps a little way off what it pushes.
  const bool is_character =
      hardest.other_mobility == Mobility::kMoving && world.Has<builtin::Character>(other);
  const int64_t widest = is_character ? collision::kContactMargin.raw() : 0;
  const bool touching =
      hardest.closing_speed >= 0 || std::ranges::any_of(contacts, [&](const SolverContact& contact) {
        return std::min(contact.manifold.first_gap, contact.manifold.second_gap) <= widest;
      });
  if (touching) touches_.emplace_back(owner.entity, other);
  return touching;
}

void ContactLog::Store(PhysicsWorld world, const ColliderIndex& index, const PairCache& pairs,
                       std::span<const AwakeBody> bodies, uint32_t begin, uint32_t end,
                       std::span<const SolverContact> contacts) {
  const Fixed slowest_hit =
      std::clamp(world.Singleton<builtin::Physics>().hit_speed, Fixed(), builtin::kMaxBodySpeed);
  const int32_t hit_speed = Narrowed<kSpeedBits>(collision::Precise(slowest_hit), 2'000);
  size_t next = 0;
  for (uint32_t slot = begin; slot < end; ++slot) {
    const size_t first = next;
    while (next < contacts.size() && contacts[next].slot == slot) ++next;
    const std::span<const SolverContact> own = contacts.subspan(first, next - first);
    if (own.empty() && bodies[slot].old_contacts.empty()) continue;
    const ProxyId id = pairs.awake()[slot];
    const Buffer<BodyContact> buffer = world.EditItems<BodyContact>(pairs[id].entity);
    if (buffer.size() != own.size()) buffer.Resize(own.size());
    if (buffer.size() != own.size()) return;  // The world has failed.
    BodyContact* const stored = buffer.begin();
    for (size_t from = 0, to = 0; from < own.size(); from = to) {
      for (to = from + 1; to < own.size() && own[to].other == own[from].other;) ++to;
      const Entity other = pairs[own[from].other].entity;
      const bool resting = to == from + 1 && own[from].was_touching && own[from].closing_speed <= hit_speed;
      const bool touching =
          resting || Judge(world, index[id], other, own.subspan(from, to - from), hit_speed);
      for (size_t i = from; i < to; ++i)
        stored[i] = {other,
                     own[i].parts,
                     touching,
                     own[i].first_impulse,
                     own[i].second_impulse,
                     own[i].friction_impulse};
    }
  }
}

void ContactLog::CancelHandovers() {
  if (partings_.empty() || touches_.empty()) return;
  sorted_ = partings_;
  std::ranges::sort(sorted_);
  handovers_.clear();
  for (const auto& [owner, other] : touches_) {
    if (std::ranges::binary_search(sorted_, std::pair(other, owner)))
      handovers_.emplace_back(std::minmax(owner, other));
  }
  std::ranges::sort(handovers_);
  const auto is_handed_over = [this](const std::pair<Entity, Entity>& pair) {
    return std::ranges::binary_search(handovers_,
                                      std::pair<Entity, Entity>(std::minmax(pair.first, pair.second)));
  };
  std::erase_if(partings_, is_handed_over);
  std::erase_if(touches_, is_handed_over);
}

void ContactLog::Announce(PhysicsWorld world) {
  for (const auto& [owner, other] : partings_) AnnounceTouch<builtin::TouchEndEvent>(world, owner, other);
  for (const auto& [owner, other] : touches_) AnnounceTouch<builtin::TouchEvent>(world, owner, other);
  for (const builtin::HitEvent& hit : hits_)
    internal::Announce(world, hit.entity, hit.other, hit,
                       {hit.other, hit.entity, hit.point, -hit.normal, hit.speed});
  Clear();
}

void ContactLog::Clear() {
  partings_.clear();
  touches_.clear();
  hits_.clear();
}

}  // namespace tactus::internal
