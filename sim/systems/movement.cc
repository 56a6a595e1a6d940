#include "sim/systems/movement.h"

#include "sim/systems/builtin_parts.h"
#include "sim/systems/per_tick.h"

namespace tactus {
namespace {

void MoveAxis(Fixed& position, Fixed& velocity, Fixed step, Fixed min, Fixed max) {
  position += step;
  if (position < min) [[unlikely]] {
    position = min;
    velocity = Abs(velocity);
  } else if (position > max) [[unlikely]] {
    position = max;
    velocity = -Abs(velocity);
  }
}

}  // namespace

void MovementSystem::Update() {
  world().settings().dimensions == 2 ? Move<2>() : Move<3>();
  world().Each([](Facing& facing, const Velocity& velocity) {
    if (velocity.value.xy() != Vec2()) facing.value = Heading(velocity.value.xy());
  });
}

template <int kDimensions>
void MovementSystem::Move() {
  constexpr Box kEverywhere = {{Fixed::Min(), Fixed::Min(), Fixed::Min()},
                               {Fixed::Max(), Fixed::Max(), Fixed::Max()}};
  const Box bounds = world().settings().bounds.value_or(kEverywhere);
  const internal::PerTick per_tick(world().settings().tick_rate);
  world().Each([bounds, per_tick](Position& position, Velocity& velocity, const MaxSpeed* max_speed) {
    Vec3& p = position.value;
    Vec3& v = velocity.value;
    if (max_speed != nullptr &&
        !WithinDistance(kDimensions == 2 ? ToVec3(v.xy()) : v, Vec3(), max_speed->value)) {
      v = ClampLength(v, max_speed->value);
    }
    MoveAxis(p.x, v.x, per_tick(v.x), bounds.min.x, bounds.max.x);
    MoveAxis(p.y, v.y, per_tick(v.y), bounds.min.y, bounds.max.y);
    if constexpr (kDimensions == 3) MoveAxis(p.z, v.z, per_tick(v.z), bounds.min.z, bounds.max.z);
  });
}

void AttachmentSystem::Update() {
  world().Each([this](Position& position, const Attached& attached, const Parent& parent) {
    // Up to the first ancestor that moves by itself, so that the order of iteration does not matter.
    Vec3 offset = attached.offset;
    Entity anchor = parent.entity;
    while (world().Has<Attached>(anchor) && world().Has<Parent>(anchor)) {
      offset += world().Get<Attached>(anchor).offset;
      anchor = *world().ParentOf(anchor);
    }
    position.value = world().Position(anchor) + offset;
  });
}

void internal::AddMovement(GameBuilder& game) {
  game.Add<Radius, MaxSpeed, Facing, Attached, MovementSystem, AttachmentSystem>();
}

}  // namespace tactus
