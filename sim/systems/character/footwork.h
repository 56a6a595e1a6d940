// Moves a character's shape among its surroundings: the geometry of walking, with no velocities.
#pragma once

#include <optional>
#include <vector>

#include "sim/systems/character/surroundings.h"

namespace tactus::internal::walking {

// Every move is swept, so none passes through anything that the character was not already inside.
class Footwork {
 public:
  // What blocks Fly and Walk is appended to `blockers`.
  Footwork(Surroundings& around, const Vertical& vertical, Fixed step_height, Vec3 position,
           std::vector<Contact>& blockers);

  Vec3 position() const { return position_; }
  // The middle of the bottom of its box.
  Vec3 feet() const { return position_ + to_feet_; }

  // Goes along whatever is in the way, in any direction.
  void Slide(Vec3 step, const Ignored& ignored);
  // A step through the air. Returns the ground that it has landed on.
  std::optional<Contact> Fly(Vec3 step);
  // A level step from the ground, over slopes and stairs. Returns the ground that it ends on.
  std::optional<Contact> Walk(Vec3 level);

  // Moves out of what it overlaps. Returns what it is still deep inside, which something else holds it in.
  // While `rising` it does not step up onto one-way platforms.
  std::optional<Contact> Recover(bool rising);
  // Moves level, out of other characters.
  void MakeRoom(Entity self);
  // Leaves static colliders that bury it, by the shortest of a few ways. False if there is none.
  bool DigOut(int dimensions);

 private:
  // Goes as far as it can, and leaves in `step` what remains.
  std::optional<Contact> Advance(Vec3& step, const Ignored& ignored = {});
  // Follows floors up, and walls along. Returns whether a wall was in the way.
  bool Stride(Vec3 level);
  std::optional<Contact> StepUp(Vec3 level);
  // Moves down to ground that is within `reach`, or else stays. `or_wedged` lets steep slopes hold it.
  std::optional<Contact> Settle(Fixed reach, bool or_wedged);
  // What keeps it from sliding down a steep slope that a sweep from here has met.
  std::optional<Contact> WedgeBelow(const Contact& slope);
  // Whether it can stand on what a sweep from here has met.
  bool Supports(const Contact& contact) const;
  // How far below the end of a level step the ground can be.
  Fixed DropAfter(Vec3 level) const;

  Surroundings& around_;
  const Vertical& vertical_;
  Fixed step_height_;
  Vec3 position_;
  Vec3 to_feet_;
  std::vector<Contact>& blockers_;
};

}  // namespace tactus::internal::walking
