#include "sim/systems/collision_system.h"

#include "sim/systems/builtin_parts.h"
#include "sim/systems/collision/collider_index.h"
#include "sim/systems/contact_events.h"
#include "sim/systems/sensors.h"

namespace tactus {
namespace builtin {

CollisionSystem::CollisionSystem() = default;
CollisionSystem::~CollisionSystem() = default;

internal::ColliderIndex& CollisionSystem::FreshIndex() {
  if (index_ == nullptr) index_ = std::make_unique<internal::ColliderIndex>();
  const WorldView view(world().state());
  index_->Refresh(view);
  if (const Status fault = index_->FirstFault(view); !fault.ok()) world().Fail(fault.message());
  return *index_;
}

internal::ColliderIndex& CollisionSystem::IndexForRun() {
  if (run_ == world().activity_serial()) return *index_;
  run_ = world().activity_serial();
  return FreshIndex();
}

internal::ColliderIndex& CollisionSystem::IndexForClients() const {
  if (client_run_ == world().activity_serial()) return *client_index_;
  client_run_ = world().activity_serial();
  if (client_index_ == nullptr) client_index_ = std::make_unique<internal::ColliderIndex>();
  client_index_->Refresh(WorldView(world().state()));
  return *client_index_;
}

}  // namespace builtin

void internal::AddCollision(GameBuilder& game) {
  using builtin::ColliderHeight, builtin::ColliderPart, builtin::ColliderPoint, builtin::ColliderTileRow,
      builtin::ColliderTriangle;
  game.Add<builtin::Collider, ColliderPart, ColliderPoint, ColliderTriangle, ColliderHeight,
           ColliderTileRow>();
  game.Add<builtin::CollisionSystem, builtin::SensorVisitor, builtin::SensorSystem>();
  game.Add<builtin::TouchEvent, builtin::TouchEndEvent, builtin::HitEvent, builtin::SensorEnterEvent,
           builtin::SensorExitEvent>();
}

}  // namespace tactus
