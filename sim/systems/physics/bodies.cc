#include "sim/systems/physics/bodies.h"

#include <algorithm>

#include "sim/systems/character.h"
#include "sim/systems/collision/placement.h"
#include "sim/systems/movement.h"
#include "sim/systems/movement/anchors.h"
#include "sim/systems/movement/space.h"
#include "sim/systems/per_tick.h"

namespace tactus::internal {
namespace {

using builtin::kMaxBodySpeed;
using builtin::RigidBody;
using collision::Precise;

constexpr Precise kRadiansPerDegree = Precise::TwoPi() / 360;
constexpr Precise kDegreesPerRadian = Precise(360) / Precise::TwoPi();
constexpr Precise kSpeedLimit(kMaxBodySpeed);

// A body is still while no point of it moves faster than this, in units a second.
constexpr Fixed kStillSpeed = 0.05_fx;

int32_t SpeedOf(Precise speed) { return Narrowed<kSpeedBits>(speed, kSpeedLimit); }
int32_t SpeedOf(Fixed speed) { return SpeedOf(Within(speed, kMaxBodySpeed)); }

// Rounds ties away from zero, so that mirrored bodies stay mirrored.
template <int kBits>
Fixed FixedOf(int32_t value) {
  constexpr int kShift = kBits - Fixed::kFractionBits;
  if constexpr (kShift == 0) {
    return Fixed::FromRaw(value);
  } else {
    return Fixed::FromRaw((int64_t{value} + (1 << (kShift - 1)) - (value < 0 ? 1 : 0)) >> kShift);
  }
}

// The speed that a force gives in a substep. The division saturates, and the limit keeps the rest in range.
Precise SpeedFrom(Fixed force, Precise mass, const Substeps& substeps) {
  if (force == 0) return 0;
  const Precise acceleration = Precise::FromBits(MulDiv(force.raw(), int64_t{1} << 48, mass.raw()));
  return Within(acceleration * substeps.length, kSpeedLimit);
}

int32_t RetentionOf(Fixed damping, const Substeps& substeps) {
  if (damping <= 0) return collision::kUnitOne;
  return Narrowed<collision::kUnitBits>(Precise(1) / (Within(damping, 1'000'000) * substeps.length + 1), 1);
}

// The columns of a chunk of bodies, which are marked only if they change.
class BodyChunk {
 public:
  BodyChunk(PhysicsWorld world, const EntityChunk& chunk)
      : positions(world.EditUnmarked<Position>(chunk)),
        velocities(world.EditUnmarked<Velocity>(chunk)),
        facings(world.EditUnmarked<Facing>(chunk)),
        bodies(world.EditUnmarked<RigidBody>(chunk)),
        world_(world),
        chunk_(chunk) {}
  BodyChunk(const BodyChunk&) = delete;
  BodyChunk& operator=(const BodyChunk&) = delete;
  ~BodyChunk() {
    if (moved_) world_.MarkEdited<Position>(chunk_);
    if (turned_) world_.MarkEdited<Facing>(chunk_);
    if (accelerated_) world_.MarkEdited<Velocity>(chunk_);
    if (body_changed_) world_.MarkEdited<RigidBody>(chunk_);
  }

  void SetMotion(uint32_t row, Vec3 position, Angle facing, Vec3 velocity) {
    Set(positions[row].value, position, moved_);
    Set(facings[row].value, facing, turned_);
    Set(velocities[row].value, velocity, accelerated_);
  }
  // It also clears the forces.
  void SetBody(uint32_t row, Fixed spin, uint32_t still_ticks) {
    Set(bodies[row].spin, spin, body_changed_);
    Set(bodies[row].still_ticks, still_ticks, body_changed_);
    Set(bodies[row].force, Vec2(), body_changed_);
    Set(bodies[row].torque, Fixed(), body_changed_);
  }

  Position* const positions;
  Velocity* const velocities;
  Facing* const facings;
  RigidBody* const bodies;

 private:
  template <class T>
  static void Set(T& value, const T& to, bool& changed) {
    changed = changed || value != to;
    value = to;
  }

  PhysicsWorld world_;
  const EntityChunk& chunk_;
  bool moved_ = false, turned_ = false, accelerated_ = false, body_changed_ = false;
};

}  // namespace

Drift::Drift(WorldView world, Entity entity) {
  if (world.Has<builtin::Character>(entity) || world.IsPaused(entity)) return;
  if (const Velocity* own = world.Find<Velocity>(entity))
    velocity = ClampLength(own->value.xy(), kMaxBodySpeed);
  if (const RigidBody* body = world.Find<RigidBody>(entity))
    spin = Within(body->spin, 50'000) * kRadiansPerDegree;
}

bool Bodies::IsStill(const RigidBody& body, Vec2 velocity, const collision::Mass& mass) {
  if (!body.can_sleep || body.force != Vec2() || body.torque != 0) return false;
  const Fixed rim_speed = (Within(Abs(body.spin), 1'000'000) * kRadiansPerDegree).ToFixed() * mass.reach;
  return rim_speed <= kStillSpeed && WithinDistance(velocity, Vec2(), kStillSpeed - rim_speed);
}

bool Bodies::Adopt(PhysicsWorld world) {
  new_bodies_.clear();
  world.EachWholeChunk<With<RigidBody>>([&](const EntityChunk& chunk) {
    if (chunk.Has<Position>() && chunk.Has<Velocity>() && chunk.Has<Facing>() &&
        chunk.Has<builtin::BodyContact>())
      return;
    new_bodies_.insert(new_bodies_.end(), chunk.entities().begin(), chunk.entities().end());
  });
  if (new_bodies_.empty()) return false;
  // The parts of a prototype are placed by their offsets once, and then the dynamic ones go their own ways.
  Anchors anchors{WorldView(world.state())};
  world.Each<Without<builtin::BodyContact>>(
      [&](Entity entity, const RigidBody& body, const Attached& attached, const Parent& parent) {
        const auto [anchor, offset] = anchors.Of(attached, parent);
        if (body.motion != builtin::Motion::kDynamic) return;
        world.Add(entity, Position{PoseOf(world, anchor).ToWorld(offset)});
        world.Add(entity, Facing{FacingOf(world, anchor) + FacingOf(world, entity)});
        world.Remove<Attached>(entity);
      });
  for (const Entity entity : new_bodies_) {
    if (!world.Has<Position>(entity)) world.Add<Position>(entity);
    if (!world.Has<Velocity>(entity)) world.Add<Velocity>(entity);
    if (!world.Has<Facing>(entity)) world.Add<Facing>(entity);
    if (!world.Has<builtin::BodyContact>(entity)) world.AddBuffer<builtin::BodyContact>(entity);
  }
  return true;
}

void Bodies::Load(PhysicsWorld world, const ColliderIndex& index, PairCache& pairs,
                  const Substeps& substeps) {
  const size_t count = pairs.awake().size();
  for (uint32_t slot = 0; slot < count; ++slot) pairs[pairs.awake()[slot]].slot = slot;
  awake_.resize(count);
  released_.clear();
  world.EachWholeChunk<With<RigidBody>, With<Paused>, IncludePaused>([&](const EntityChunk& chunk) {
    for (const Entity entity : chunk.entities()) {
      if (!world.Items<builtin::BodyContact>(entity).empty()) released_.push_back(entity);
    }
  });
  solver_.Resize(count);
  const Vec3 gravity = world.Singleton<builtin::Physics>().gravity;
  const collision::Precise2 fall =
      collision::Precise2(Within(gravity.x, 1'000'000), Within(gravity.y, 1'000'000)) * substeps.length;
  const Freedoms plain_fall{SpeedOf(fall.x), SpeedOf(fall.y)};
  world.EachWholeChunk<With<RigidBody>, Without<builtin::Asleep>>([&](const EntityChunk& chunk) {
    const std::span<const ProxyId> ids = index.IdsOf(world.VersionOf<RigidBody>(chunk));
    const Velocity* const velocities = chunk.Find<Velocity>();
    const RigidBody* const bodies = chunk.Find<RigidBody>();
    const MaxSpeed* const max_speeds = chunk.Find<MaxSpeed>();
    for (uint32_t row = 0; row < chunk.size(); ++row) {
      const Proxy& proxy = index[ids[row]];
      if (proxy.mobility != Mobility::kAwake) {
        if (!world.Items<builtin::BodyContact>(proxy.entity).empty()) released_.push_back(proxy.entity);
        continue;
      }
      Footprint& footprint = pairs[ids[row]];
      footprint.Follow(proxy);
      const uint32_t slot = footprint.slot;
      const RigidBody& body = bodies[row];
      const collision::Mass& mass = pairs.InertiaOf(ids[row]).mass;
      const Gyration gyration = body.fixed_rotation ? Gyration() : pairs.InertiaOf(ids[row]).gyration;
      awake_[slot] = {world.Items<builtin::BodyContact>(proxy.entity), gyration, {}, body.bullet};

      const Vec2 center = mass.center == Vec2() ? proxy.pose.position.xy() : proxy.pose.ToWorld(mass.center);
      solver_.frames[slot] = {collision::LowBits(center.x), collision::LowBits(center.y), gyration.inverse};
      const Vec2 velocity =
          ClampLength(velocities[row].value.xy(),
                      max_speeds ? std::min(max_speeds[row].value, kMaxBodySpeed) : kMaxBodySpeed);
      solver_.velocities[slot] = {
          SpeedOf(velocity.x), SpeedOf(velocity.y),
          SpeedOf(Within(body.spin, 10'000'000) * kRadiansPerDegree * gyration.radius)};
      solver_.travels[slot] = {};
      const int32_t retention = RetentionOf(body.linear_damping, substeps);
      solver_.retentions[slot] = {retention, retention, RetentionOf(body.angular_damping, substeps)};
      solver_.accelerations[slot] = plain_fall;
      if (body.gravity_scale == 1 && body.force == Vec2() && body.torque == 0) continue;
      const Precise total = MassOrOne(proxy.shape());
      const Precise scale = Within(body.gravity_scale, 100);
      solver_.accelerations[slot] = {
          SpeedOf(fall.x * scale + SpeedFrom(body.force.x, total, substeps)),
          SpeedOf(fall.y * scale + SpeedFrom(body.force.y, total, substeps)),
          gyration.inverse == 0 ? 0 : SpeedOf(SpeedFrom(body.torque, total * gyration.radius, substeps))};
    }
  });
  solver_.free_velocities = solver_.velocities;
}

uint32_t Bodies::AddStandIn(const Drift& drift, Vec2 origin, Vec2 point, int32_t inverse_radius) {
  const auto slot = static_cast<uint32_t>(solver_.size());
  solver_.Resize(slot + size_t{1});
  const collision::Precise2 arm(Within(point.x - origin.x, 2'000'000), Within(point.y - origin.y, 2'000'000));
  const collision::Precise2 velocity = collision::Precise2(drift.velocity) + arm.Left() * drift.spin;
  solver_.frames[slot] = {collision::LowBits(point.x), collision::LowBits(point.y), inverse_radius};
  solver_.velocities[slot] = solver_.free_velocities[slot] = {
      SpeedOf(velocity.x), SpeedOf(velocity.y),
      SpeedOf(drift.spin / Precise::FromBits<kInverseRadiusBits>(inverse_radius))};
  return slot;
}

void Bodies::Store(PhysicsWorld world, const ColliderIndex& index, const PairCache& pairs,
                   const Substeps& substeps) {
  fast_.clear();
  const PerTick per_tick(world.state());
  const std::optional<Box> bounds = world.settings().bounds;
  const bool flat = index.dimensions() == 2;
  const uint32_t ticks_to_sleep = TicksToSleep(substeps.tick_rate);
  world.EachWholeChunk<With<RigidBody>, Without<builtin::Asleep>>([&](const EntityChunk& chunk) {
    const std::span<const ProxyId> ids = index.IdsOf(world.VersionOf<RigidBody>(chunk));
    BodyChunk columns(world, chunk);
    for (uint32_t row = 0; row < chunk.size(); ++row) {
      const Proxy& proxy = index[ids[row]];
      const RigidBody& body = columns.bodies[row];
      Vec3 position = proxy.pose.position;
      Vec3 velocity = columns.velocities[row].value;
      Angle facing = columns.facings[row].value;
      if (proxy.mobility != Mobility::kAwake) {
        position += per_tick(velocity);
        // Whole turns add up exactly, as whole distances do.
        facing += Angle::FromRaw(static_cast<uint32_t>(per_tick(body.spin * Fixed::kRawOne / 360).raw()));
        columns.SetBody(row, body.spin, 0);
      } else {
        const uint32_t slot = pairs[ids[row]].slot;
        const Freedoms& travel = solver_.travels[slot];
        const Freedoms& speed = solver_.velocities[slot];
        AwakeBody& awake = awake_[slot];
        const collision::Mass& mass = pairs.InertiaOf(ids[row]).mass;
        const Precise inverse = Precise::FromBits<kInverseRadiusBits>(awake.gyration.inverse);
        const Precise turn = Precise::FromBits<kTravelBits>(travel.turn) * inverse;
        awake.step = {FixedOf<kTravelBits>(travel.x), FixedOf<kTravelBits>(travel.y)};
        facing += turn.ToAngle();
        position += ToVec3(awake.step);
        if (mass.center != Vec2())
          position +=
              ToVec3(proxy.pose.turn.Turn(mass.center) - collision::Unit2::At(facing).Turn(mass.center));
        const Fixed limit =
            awake.in_heap ? std::clamp(Length(velocity), Fixed(kMaxPushSpeed), kMaxBodySpeed) : kMaxBodySpeed;
        velocity =
            ToVec3(ClampLength(Vec2{FixedOf<kSpeedBits>(speed.x), FixedOf<kSpeedBits>(speed.y)}, limit));
        const Precise spin = Within(Precise::FromBits<kSpeedBits>(speed.turn), Precise(limit)) * inverse;

        const Fixed moved = Abs(awake.step.x) + Abs(awake.step.y);
        if (moved * 2 > mass.thinnest && mass.total > 0) fast_.push_back(slot);
        // The step counts too, since an overlap is pushed out with no velocity.
        const bool still = IsStill(body, velocity.xy(), mass) && moved * substeps.tick_rate < kStillSpeed;
        columns.SetBody(row, (spin * kDegreesPerRadian).ToFixed(),
                        still ? std::min(body.still_ticks, ticks_to_sleep - 1) + 1 : 0);
      }
      if (bounds) Bounce(*bounds, flat, position, velocity);
      columns.SetMotion(row, position, facing, velocity);
    }
  });
}

}  // namespace tactus::internal
