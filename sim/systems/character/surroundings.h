// What is around one character, and the casts of its shape against that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/collision/distance.h"
#include "sim/systems/character/vertical.h"
#include "sim/systems/collision/collider_index.h"

namespace tactus::internal::walking {

// A character stops this far from what it meets, and nothing blocks it until it is within half of that. So
// it clears the seams of any surface that it moves along.
inline constexpr Fixed kSkin = Fixed::Ratio(1, 128);
// Shorter moves are taken for the rounding of casts.
inline constexpr Fixed kRounding = Fixed::FromRaw(4);

enum class SolidKind : uint8_t { kStatic, kPlatform, kBody, kCharacter };

// Where a character meets something.
struct Contact {
  // Null for the world's bounds.
  const Proxy* proxy = nullptr;
  SolidKind kind = SolidKind::kStatic;
  // Towards the character.
  Unit3 normal;
  Vec3 point;
  // Of a sweep: how far the character may go.
  Vec3 travel;
  // Of an overlap or a shove: how far along the normal it must go to be clear.
  Fixed depth;
};

// What a sweep passes through.
struct Ignored {
  bool bodies_and_characters = false;
  const Proxy* proxy = nullptr;
  // All that the character is already deep inside.
  bool what_buries_it = false;
};

// The characters among an index's proxies, which move while the index stands still.
class Crowd {
 public:
  void Reset(size_t capacity);
  void Add(ProxyId id);
  void Move(ProxyId id, Vec3 shift);

  bool Has(ProxyId id) const { return shifts_[id].has_value(); }
  Vec3 ShiftOf(ProxyId id) const { return shifts_[id].value_or(Vec3()); }
  // No character has moved farther along any axis.
  Fixed reach() const { return reach_; }

 private:
  std::vector<std::optional<Vec3>> shifts_;
  std::vector<ProxyId> members_;
  Fixed reach_;
};

// Each query takes the character's Position. Results depend only on the shapes and ids of what is near.
class Surroundings {
 public:
  // The most convex parts that may be near one character, and the most of them, of dynamic bodies and other
  // characters, that it looks at.
  static constexpr size_t kMaxParts = 4096;
  static constexpr size_t kMaxLooseParts = 32;

  // Starts on another character. `self` is null if it has no shape. The arguments must outlive the queries.
  void Begin(const ColliderIndex& index, const Crowd& crowd, const Proxy* self, const Vertical& vertical,
             const std::optional<Box>& bounds);
  // One-way platforms block nothing from now on.
  void DropThrough() { drops_ = true; }

  // The box of its shape, around its Position.
  const Box& extent() const { return extent_; }
  // Whether more than kMaxParts were near it. Results then mean nothing.
  bool overflowed() const { return overflowed_; }

  // The first thing in the way of a step.
  std::optional<Contact> Sweep(Vec3 position, Vec3 step, const Ignored& ignored = {});
  // The deepest overlap that `accept` takes. A one-way platform counts only if it is just under the feet.
  std::optional<Contact> Deepest(Vec3 position, FunctionRef<bool(const Contact&, bool one_way)> accept);
  // The deepest shove by a platform that has just moved into or through the character, by step_of(proxy).
  std::optional<Contact> Shove(Vec3 position, FunctionRef<Vec3(const Proxy&)> step_of);
  // Whether the contact is on the edge of a floor, whatever its own normal.
  bool IsAtLedge(const Contact& contact) const;
  bool Touches(Vec3 position, Entity other);

 private:
  // One convex part of something else.
  struct Solid {
    const Proxy* proxy;
    const collision::Part* part;
    Vec3 position;
    Box bounds;
    SolidKind kind;
    bool one_way;

    // In a frame that has `origin` at zero.
    collision::Convex PlacedAround(Vec3 origin) const;
  };
  // One part of the character, around zero, and thicker by half its skin.
  struct Probe {
    collision::Convex convex;
    collision::Layers layers;
  };

  // Makes solids_ hold all that touches the box. False if that is too much.
  bool Gather(const Box& box);
  void AddSolidsOf(ProxyId id);
  void KeepNearestLooseSolids();
  Box BoxAt(Vec3 position, Fixed margin) const;
  // Calls fn(probe, the solid around `position`) for each probe that the solid could meet within `step`.
  template <class Fn>
  void ForEachProbe(const Solid& solid, Vec3 position, Vec3 step, Fn fn) const;
  std::optional<Contact> SweepToBounds(Vec3 position, Vec3 step) const;

  const ColliderIndex* index_ = nullptr;
  const Crowd* crowd_ = nullptr;
  const Proxy* self_ = nullptr;
  const Vertical* vertical_ = nullptr;
  std::optional<Box> bounds_;
  bool drops_ = false;
  bool overflowed_ = false;
  Box extent_;
  std::vector<Probe> probes_;
  // What touches region_, in order of entity and part.
  std::optional<Box> region_;
  std::vector<Solid> solids_;
};

}  // namespace tactus::internal::walking
