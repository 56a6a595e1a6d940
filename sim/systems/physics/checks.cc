#include "sim/systems/physics/checks.h"

#include <algorithm>
#include <optional>

#include "sim/base/text.h"
#include "sim/math/text.h"
#include "sim/systems/collision/collider_shape.h"
#include "sim/systems/joint.h"
#include "sim/systems/rigid_body.h"

namespace tactus::internal {

Status CheckBody(const EntityValues& entity) {
  using namespace builtin;  // NOLINT(google-build-using-namespace)
  const std::optional<RigidBody> body = entity.Find<RigidBody>();
  const bool dynamic = body && body->motion == Motion::kDynamic;
  if (dynamic && entity.dimensions() != 2)
    return InvalidArgument(
        "RigidBody: a dynamic body needs a world of 2 dimensions; in 3 it can be kinematic");
  const std::optional<Collider> collider = entity.Find<Collider>();
  if (!collider) {
    if (dynamic) return InvalidArgument("RigidBody: a dynamic body has no mass without a Collider");
    for (const RecordType* type :
         {&TypeOf<ColliderPart>(), &TypeOf<ColliderPoint>(), &TypeOf<ColliderTriangle>(),
          &TypeOf<ColliderHeight>(), &TypeOf<ColliderTileRow>()}) {
      if (entity.Has(*type)) return InvalidArgument(type->name + " needs a Collider beside it");
    }
    return {};
  }
  TACTUS_ASSIGN_OR_RETURN(const collision::Shape shape,
                          ShapeOf({*collider, entity.Items<ColliderPart>(), entity.Items<ColliderPoint>(),
                                   entity.Items<ColliderTriangle>(), entity.Items<ColliderHeight>(),
                                   entity.Items<ColliderTileRow>()},
                                  entity.dimensions()));
  if (!dynamic || shape.mass().total > 0) return {};
  if (!IsWithinMassReach(shape))
    return InvalidArgument(Concat("Collider: is out of range: a dynamic body reaches at most ",
                                  ToString(collision::kMaxMassReach), " units from its Position"));
  return InvalidArgument(
      "RigidBody: a dynamic body has no mass: it needs a collider that has an area and a density, and is no "
      "sensor");
}

Status CheckJoint(const EntityValues& entity) {
  using builtin::JointKind;
  const builtin::Joint joint = *entity.Find<builtin::Joint>();
  if (entity.dimensions() != 2) return InvalidArgument("Joint: needs a world of 2 dimensions");
  if (!joint.body && !entity.Has<builtin::RigidBody>())
    return InvalidArgument("Joint: needs a RigidBody beside it, or a body to join");
  if (joint.body && joint.body == joint.to) return InvalidArgument("Joint: body and to are the same entity");
  if (joint.min && joint.max && *joint.min > *joint.max) return InvalidArgument("Joint: min is above max");
  if (!WithinDistance(joint.anchor.value_or(Vec2()), Vec2(), builtin::kMaxJointLength))
    return InvalidArgument(
        Concat("Joint: anchor: is out of range; the limit is ", ToString(builtin::kMaxJointLength)));
  if (joint.kind == JointKind::kWeld && (joint.min || joint.max || joint.motor_force > 0))
    return InvalidArgument("Joint: a weld has no limits and no motor");
  if (joint.kind == JointKind::kRevolute &&
      std::max(Abs(joint.min.value_or(0)), Abs(joint.max.value_or(0))) > 179)
    return InvalidArgument("Joint: the limits of a hinge are within 179 degrees of its rest");
  return {};
}

}  // namespace tactus::internal
