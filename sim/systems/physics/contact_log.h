#pragma once

#include <span>
#include <utility>
#include <vector>

#include "sim/systems/physics/bodies.h"
#include "sim/systems/physics/contact.h"

namespace tactus::internal {

// Writes a tick's contacts into the world, and holds the events that they make until they can be raised.
class ContactLog {
 public:
  void NoteParting(Entity owner, Entity other) { partings_.emplace_back(owner, other); }
  // Ends the touches of a body that is dynamic no more.
  void Forget(PhysicsWorld world, Entity body);
  // `contacts` are all those of the awake bodies from slot `begin` up to `end`.
  void Store(PhysicsWorld world, const ColliderIndex& index, const PairCache& pairs,
             std::span<const AwakeBody> bodies, uint32_t begin, uint32_t end,
             std::span<const SolverContact> contacts);

  // Drops the end and the start of a touch that has only passed from one of its bodies to the other.
  void CancelHandovers();

  bool empty() const { return partings_.empty() && touches_.empty() && hits_.empty(); }
  // Raises the partings, then the touches, then the hits, and forgets them.
  void Announce(PhysicsWorld world);
  void Clear();

 private:
  // Takes the contacts between two entities, and returns whether those touch.
  bool Judge(PhysicsWorld world, const Proxy& owner, Entity other, std::span<const SolverContact> contacts,
             int32_t hit_speed);

  std::vector<std::pair<Entity, Entity>> partings_;
  std::vector<std::pair<Entity, Entity>> touches_;
  std::vector<builtin::HitEvent> hits_;
  std::vector<std::pair<Entity, Entity>> sorted_, handovers_;
};

// Calls fn(other) once for each entity that a body's contacts say it is touching.
template <class Fn>
void ForEachTouched(std::span<const builtin::BodyContact> contacts, Fn fn) {
  for (size_t i = 0; i < contacts.size(); ++i) {
    if (contacts[i].touching && (i == 0 || contacts[i - 1].other != contacts[i].other)) fn(contacts[i].other);
  }
}

}  // namespace tactus::internal
