#include "sim/systems/character/walker.h"

#include <algorithm>
#include <utility>

#include "sim/ecs/components.h"
#include "sim/math/spatial_grid.h"
#include "sim/systems/rigid_body.h"

namespace tactus::internal::walking {
namespace {

using builtin::Character;
using builtin::kMaxBodySpeed;

// A character weighs on a body as at most this many of that body, which it would otherwise fire away.
constexpr int kMaxWeightRatio = 4;

Entity EntityOf(const Contact& contact) {
  return contact.proxy == nullptr ? Entity() : contact.proxy->entity;
}

Fixed MassOfBody(const Contact& body) { return body.proxy->shape().mass().total.ToFixed(); }

}  // namespace

Walker::Walker(const Stage& stage, Surroundings& around, const Vertical& vertical, Fixed gravity,
               Entity entity, Character& character, Vec3 position, Vec3 velocity)
    : stage_(stage),
      around_(around),
      vertical_(vertical),
      gravity_(gravity),
      entity_(entity),
      character_(character),
      footwork_(around, vertical, std::clamp(character.step_height, Fixed(), Fixed(1'000)), position,
                stage.blockers),
      velocity_(ClampLength(velocity, kMaxBodySpeed)),
      began_grounded_(character.grounded),
      drops_(vertical.HeightOf(character.move) < -0.5_fx) {}

void Walker::Tick(Fixed speed) {
  stage_.blockers.clear();
  if (drops_) around_.DropThrough();
  FollowGround();
  Yield();
  walks_ = began_grounded_ && vertical_.exists() && vertical_.HeightOf(velocity_) <= 0;
  Jump();
  Accelerate(speed);
  const std::optional<Contact> ground = Move();
  const Vec3 arrival = velocity_ + ground_velocity_;
  for (const Contact& blocker : stage_.blockers) Meet(blocker);
  if (ground) {
    Stand(*ground);
  } else if (began_grounded_) {
    LeaveGround();
  }
  UpdateTouches(ground, arrival);
}

void Walker::FollowGround() {
  const std::optional<ProxyId> id =
      began_grounded_ && character_.ground ? stage_.index.Find(*character_.ground) : std::nullopt;
  if (!id) return;
  const Proxy& ground = stage_.index[*id];
  Vec3 step = stage_.world.Position(ground.entity) - character_.ground_position;
  if (ground.facing != character_.ground_facing) {
    const Vec2 arm = (footwork_.feet() - character_.ground_position).xy();
    step += ToVec3(Rotate(arm, ground.facing - character_.ground_facing) - arm);
  }
  // Ground that was put somewhere else takes nobody along.
  const int32_t tick_rate = stage_.world.settings().tick_rate;
  if (!WithinDistance(step, Vec3(), kMaxBodySpeed / tick_rate)) return;
  footwork_.Slide(step, {.bodies_and_characters = true, .proxy = &ground});
  ground_velocity_ = step * tick_rate;
}

void Walker::Yield() {
  const bool rising = vertical_.HeightOf(velocity_) > 0;
  shover_ = around_.Shove(position(), [&](const Proxy& platform) {
    const Velocity* velocity = stage_.world.Find<Velocity>(platform.entity);
    const bool moved_alone = velocity != nullptr &&
                             !(began_grounded_ && character_.ground == platform.entity) &&
                             !stage_.world.IsPaused(platform.entity);
    return moved_alone ? stage_.per_tick(ClampLength(velocity->value, kMaxBodySpeed)) : Vec3();
  });
  if (shover_) {
    footwork_.Slide(shover_->normal * shover_->depth,
                    {.bodies_and_characters = true, .proxy = shover_->proxy});
  }
  std::optional<Contact> squeezer = footwork_.Recover(rising);
  // One that was put inside the level gets out. One that stands is being crushed, and must not pass through.
  if (squeezer && squeezer->kind == SolidKind::kStatic && !began_grounded_ &&
      footwork_.DigOut(stage_.index.dimensions()))
    squeezer = footwork_.Recover(rising);
  footwork_.MakeRoom(entity_);
  if (squeezer && !character_.squeezed)
    Report(EntityOf(*squeezer), builtin::SqueezeEvent{entity_, EntityOf(*squeezer)});
  character_.squeezed = squeezer.has_value();
}

void Walker::Jump() {
  Character& c = character_;
  const bool pressed = c.jump && !c.jump_was_held;
  c.jump_was_held = c.jump;
  Fixed rise = vertical_.HeightOf(velocity_);
  const bool may_jump =
      vertical_.exists() && c.jump_height > 0 && (walks_ || (c.coyote_ticks > 0 && rise <= 0));
  if (c.coyote_ticks > 0) --c.coyote_ticks;
  if ((pressed || c.buffer_ticks > 0) && may_jump) {
    rise = Sqrt(2 * gravity_ * c.jump_height);
    c.buffer_ticks = c.coyote_ticks = 0;
    c.jumping = true;
    walks_ = false;
    Report(Entity(), builtin::JumpEvent{entity_});
  } else {
    c.buffer_ticks =
        pressed ? TicksIn(c.jump_buffer) : static_cast<uint16_t>(std::max(c.buffer_ticks - 1, 0));
    if (c.jumping && !c.jump && rise > 0) rise /= 2;
    c.jumping = c.jumping && c.jump && rise > 0;
  }
  velocity_ = vertical_.Level(velocity_) + vertical_.Up(walks_ ? Fixed() : rise);
}

void Walker::Accelerate(Fixed speed) {
  const Character& c = character_;
  const bool has_grip = began_grounded_ || !vertical_.exists();
  const Vec3 move = vertical_.Level(stage_.index.dimensions() == 2 ? ToVec3(c.move.xy()) : c.move);
  const Vec3 wish = ClampLength(move, 1) * speed + (has_grip ? Vec3() : ToVec3(c.drift));
  const Fixed most = stage_.per_tick(has_grip ? c.acceleration : c.acceleration * c.air_control);
  velocity_ = ClampLength(velocity_ + ClampLength(wish - vertical_.Level(velocity_), most), kMaxBodySpeed);
}

std::optional<Contact> Walker::Move() {
  if (walks_) {
    const std::optional<Contact> ground = footwork_.Walk(stage_.per_tick(velocity_));
    // This takes its feet below the top of the platform, however briefly `move` points down.
    if (!ground && drops_) footwork_.Slide(vertical_.Up(-4 * kSkin), {});
    return ground;
  }
  const Fixed room = std::max(vertical_.HeightOf(velocity_) + character_.max_fall_speed, Fixed());
  const Vec3 gain = vertical_.Up(-std::min(stage_.per_tick(gravity_), room));
  // The mean velocity gives the same arc at every tick rate.
  const Vec3 step = stage_.per_tick(velocity_ + gain / 2);
  velocity_ += gain;
  return footwork_.Fly(step);
}

void Walker::Meet(const Contact& blocker) {
  if (vertical_.IsFloor(blocker.normal)) return;
  // A steep slope slows no fall, and on the ground nothing adds to one.
  const bool as_wall = walks_ || vertical_.FacesUp(blocker.normal);
  const Unit3 normal = as_wall ? vertical_.Upright(blocker.normal) : blocker.normal;
  const Fixed speed = -normal.Measure(velocity_);
  Fixed receding = -normal.Measure(VelocityOf(blocker) - ground_velocity_);
  if (speed <= 0 || speed <= receding) return;
  if (blocker.kind == SolidKind::kBody) receding += Push(blocker, normal, speed - receding);
  velocity_ += normal * (speed - std::clamp(receding, Fixed(), speed));
}

Fixed Walker::Push(const Contact& body, Unit3 normal, Fixed closing_speed) {
  const Fixed mass = MassOfBody(body);
  const Fixed impulse = std::min(mass * closing_speed, stage_.per_tick(character_.push_force));
  if (impulse <= 0) return 0;
  // It pushes as near to the body's middle as it can reach, so a crate slides and does not tumble.
  const Box box{position() + around_.extent().min, position() + around_.extent().max};
  stage_.effects.pushes.push_back(
      {EntityOf(body), (normal * -impulse).xy(), box.Clamp(body.proxy->pose.position).xy()});
  return impulse / mass;
}

void Walker::Stand(const Contact& ground) {
  Character& c = character_;
  const std::optional<Entity> entity =
      ground.proxy == nullptr ? std::nullopt : std::optional(EntityOf(ground));
  Fixed fall_speed;
  if (!walks_) {
    velocity_ += ground_velocity_ - VelocityOf(ground);
    fall_speed = std::max(-vertical_.HeightOf(velocity_), Fixed());
    if (!began_grounded_) Report(Entity(), builtin::LandEvent{entity_, entity, fall_speed});
  }
  if (ground.kind == SolidKind::kBody && c.mass > 0) {
    const Fixed mass = std::min(c.mass, MassOfBody(ground) * kMaxWeightRatio);
    // A landing shares its momentum with the body.
    const Fixed impulse = stage_.per_tick(mass * gravity_) +
                          fall_speed * mass * MassOfBody(ground) / (mass + MassOfBody(ground));
    stage_.effects.pushes.push_back({*entity, vertical_.Up(-impulse).xy(), footwork_.feet().xy()});
  }
  velocity_ = vertical_.Level(velocity_);
  c.grounded = true;
  c.jumping = false;
  c.coyote_ticks = 0;
  c.drift = Vec2();
  c.ground = entity;
  c.ground_position = entity ? stage_.world.Position(*entity) : Vec3();
  c.ground_facing = entity ? ground.proxy->facing : Angle();
}

void Walker::LeaveGround() {
  Character& c = character_;
  // A sinking platform takes nothing from a jump.
  const bool sinks = vertical_.HeightOf(ground_velocity_) < 0;
  velocity_ += sinks && !walks_ ? vertical_.Level(ground_velocity_) : ground_velocity_;
  c.drift = vertical_.Level(ground_velocity_).xy();
  c.grounded = false;
  c.ground.reset();
  c.ground_position = Vec3();
  c.ground_facing = Angle();
  if (walks_ && !drops_) c.coyote_ticks = TicksIn(c.coyote_time);
}

void Walker::UpdateTouches(const std::optional<Contact>& ground, Vec3 arrival) {
  const auto for_each_met = [&](auto fn) {
    if (ground) fn(*ground);
    if (shover_) fn(*shover_);
    for (const Contact& blocker : stage_.blockers) fn(blocker);
  };
  Character::Touching touching;
  for (const Entity other : character_.touching) {
    bool met = false;
    for_each_met([&](const Contact& contact) { met |= EntityOf(contact) == other; });
    const bool stays = met || around_.Touches(position(), other);
    if (!stays) Report(other, builtin::TouchEndEvent{entity_, other});
    if (stays) (void)touching.Append(other);
  }
  for_each_met([&](const Contact& contact) {
    const Entity other = EntityOf(contact);
    if (contact.proxy == nullptr || contact.kind == SolidKind::kBody ||
        touching.size() == Character::kMaxTouching || std::ranges::count(touching, other) > 0)
      return;
    const Character* peer = stage_.world.Find<Character>(other);
    if (peer != nullptr && std::ranges::count(peer->touching, entity_) > 0) return;
    (void)touching.Append(other);
    Report(other, builtin::TouchEvent{entity_, other});
    const Fixed speed = contact.normal.Measure(VelocityOf(contact) - arrival);
    if (speed > stage_.hit_speed)
      Report(other, builtin::HitEvent{entity_, other, contact.point, contact.normal * 1, speed});
  });
  character_.touching = touching;
}

Vec3 Walker::VelocityOf(const Contact& contact) const {
  const Entity entity = EntityOf(contact);
  const Velocity* velocity =
      contact.kind == SolidKind::kStatic ? nullptr : stage_.world.Find<Velocity>(entity);
  return velocity == nullptr || stage_.world.IsPaused(entity) ? Vec3() : velocity->value;
}

uint16_t Walker::TicksIn(TimeSpan time) const {
  const Fixed seconds = std::clamp(time, TimeSpan(), TimeSpan::Seconds(1)).ToSeconds();
  return static_cast<uint16_t>((seconds * stage_.world.settings().tick_rate).RoundToInt());
}

void Walker::Report(Entity other, const Effects::Event& event) {
  stage_.effects.reports.push_back({entity_, other, event});
}

}  // namespace tactus::internal::walking
