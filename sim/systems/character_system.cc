#include "sim/systems/character_system.h"

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "sim/base/text.h"
#include "sim/ecs/entity_check.h"
#include "sim/systems/builtin_parts.h"
#include "sim/systems/character/walker.h"
#include "sim/systems/collision_system.h"
#include "sim/systems/movement.h"
#include "sim/systems/physics.h"

namespace tactus {
namespace builtin {
namespace {

namespace walking = internal::walking;

Status CheckCharacter(const EntityValues& entity) {
  const std::optional<Character> character = entity.Find<Character>();
  if (!character) return {};
  const std::optional<Collider> collider = entity.Find<Collider>();
  if (!collider) return InvalidArgument("a Character needs a Collider, which is its shape");
  if (entity.Has<RigidBody>())
    return InvalidArgument("a Character moves by itself, so it cannot have a RigidBody");
  if (collider->sensor)
    return InvalidArgument("a Character's Collider cannot be a sensor: put one in ColliderParts");
  if (collider->shape >= ColliderShape::kChain)
    return InvalidArgument(
        "a Character's Collider must be a circle, a sphere, a box, a capsule, a polygon or a segment");
  if (character->max_slope > Angle::Degrees(85))
    return InvalidArgument("Character: max_slope: must be from 0 to 85 degrees");
  return {};
}

using CharacterLanes = std::array<Lane, internal::Codec<Character>::kLanes>;

CharacterLanes LanesOfCharacter(const Character& character) {
  CharacterLanes lanes;
  TypeOf<Character>().pack(&character, 1, lanes.data());
  return lanes;
}

bool NotifiesClients(WorldView world, Entity entity) {
  const Collider* collider = world.Find<Collider>(entity);
  return collider != nullptr && collider->notify;
}

// Raises an event at its character, and at the other entity too if it is an event of contact.
template <class Event>
void RaiseCharacterEvent(WorldEditor<CharacterSystem> world, Entity other, Event event) {
  const WorldView view(world.state());
  if (NotifiesClients(view, event.entity) || NotifiesClients(view, other)) world.Notify(event);
  if (world.IsAlive(event.entity)) world.Raise(event.entity, Event(event));
  if constexpr (requires { event.other; }) {
    std::swap(event.entity, event.other);
    if constexpr (requires { event.normal; }) event.normal = -event.normal;
    if (world.IsAlive(event.entity)) world.Raise(event.entity, event);
  }
}

}  // namespace

struct CharacterSystem::Scratch {
  struct Member {
    Fixed height;
    Entity entity;
    uint32_t chunk;
    uint32_t row;
  };

  std::vector<EntityChunk> chunks;
  // In the order in which they move, so that one which rides another follows it in the same tick.
  std::vector<Member> members;
  walking::Crowd crowd;
  walking::Surroundings around;
  walking::Effects effects;
  std::vector<walking::Contact> blockers;
};

CharacterSystem::CharacterSystem() = default;
CharacterSystem::~CharacterSystem() = default;

void CharacterSystem::Initialize() { Subscribe<&CharacterSystem::OnComponentShutdownEvent>(); }

void CharacterSystem::Update() {
  if (world().Count<With<Character>>() == 0) return;
  if (scratch_ == nullptr) scratch_ = std::make_unique<Scratch>();
  world().Each<With<Character>, Without<Velocity>>([this](Entity entity) { world().Add<Velocity>(entity); });
  world().SealWrites();
  ListCharacters();
  MoveCharacters();
  ApplyEffects();
}

void CharacterSystem::OnComponentShutdownEvent(Entity entity, const Character& character,
                                               const ComponentShutdownEvent&) {
  for (const Entity other : Character::Touching(character.touching))
    RaiseCharacterEvent(world(), other, TouchEndEvent{entity, other});
}

void CharacterSystem::ListCharacters() {
  Scratch& s = *scratch_;
  s.chunks.clear();
  s.members.clear();
  const bool flat = world().settings().dimensions == 2;
  WorldView(world().state())
      .EachWholeChunk<With<Character>, With<Position>, With<Velocity>, Without<RigidBody>>(
          [&](const EntityChunk& chunk) {
            // It is a passenger, which Attachment moves.
            if (chunk.Has<Attached>() && chunk.Has<Parent>()) return;
            for (uint32_t row = 0; row < chunk.size(); ++row) {
              const Vec3 at = chunk.Find<Position>()[row].value;
              s.members.push_back(
                  {flat ? at.y : at.z, chunk.entities()[row], static_cast<uint32_t>(s.chunks.size()), row});
            }
            s.chunks.push_back(chunk);
          });
  std::ranges::sort(s.members, std::less(),
                    [](const Scratch::Member& m) { return std::pair(m.height, m.entity); });
}

void CharacterSystem::MoveCharacters() {
  Scratch& s = *scratch_;
  const WorldView view(world().state());
  const internal::ColliderIndex& index = world().System<CollisionSystem>().FreshIndex();
  s.effects.pushes.clear();
  s.effects.reports.clear();
  s.crowd.Reset(index.capacity());
  for (const Scratch::Member& member : s.members) {
    if (const auto id = index.Find(member.entity)) s.crowd.Add(*id);
  }
  const Physics physics = world().Singleton<Physics>();
  const bool flat = index.dimensions() == 2;
  const std::optional<Box>& bounds = view.settings().bounds;
  const walking::Stage stage{view, index, PerTick(world().state()), physics.hit_speed, s.effects, s.blockers};
  for (const Scratch::Member& member : s.members) {
    const EntityChunk& chunk = s.chunks[member.chunk];
    Character& character = world().EditUnmarked<Character>(chunk)[member.row];
    Vec3& position = world().EditUnmarked<Position>(chunk)[member.row].value;
    Vec3& velocity = world().EditUnmarked<Velocity>(chunk)[member.row].value;
    const MaxSpeed* const speeds = chunk.Find<MaxSpeed>();
    const std::optional<internal::ProxyId> id = index.Find(member.entity);
    const CharacterLanes before = LanesOfCharacter(character);

    const Fixed gravity = (flat ? physics.gravity.y : physics.gravity.z) * character.gravity_scale;
    const walking::Vertical vertical(index.dimensions(), gravity, character.max_slope);
    s.around.Begin(index, s.crowd, id ? &index[*id] : nullptr, vertical, bounds);
    walking::Walker walker(stage, s.around, vertical, Abs(gravity), member.entity, character,
                           bounds ? bounds->Clamp(position) : position,
                           flat ? ToVec3(velocity.xy()) : velocity);
    walker.Tick(speeds == nullptr ? character.speed : speeds[member.row].value);

    if (id) s.crowd.Move(*id, walker.position() - position);
    if (LanesOfCharacter(character) != before) world().MarkEdited<Character>(chunk);
    if (walker.position() != position) world().MarkEdited<Position>(chunk);
    if (walker.velocity() != velocity) world().MarkEdited<Velocity>(chunk);
    position = walker.position();
    velocity = walker.velocity();
    if (s.around.overflowed()) {
      return world().Fail(Concat("more than ", walking::Surroundings::kMaxParts, " convex parts are near ",
                                 world().Describe(member.entity),
                                 ": use coarser colliders, spread them out, or make it smaller or slower"));
    }
  }
}

void CharacterSystem::ApplyEffects() {
  auto& [pushes, reports] = scratch_->effects;
  for (const walking::Effects::Push& push : pushes)
    world().System<PhysicsSystem>().ApplyImpulse(push.body, push.impulse, push.point);
  std::ranges::sort(reports, std::less(), [](const walking::Effects::Report& report) {
    return std::tuple(report.character, report.event.index(), report.other);
  });
  for (const walking::Effects::Report& report : reports)
    std::visit([&](const auto& event) { RaiseCharacterEvent(world(), report.other, event); }, report.event);
}

}  // namespace builtin

void internal::AddCharacters(GameBuilder& game) {
  using builtin::Character;
  game.Add<Character, builtin::CharacterSystem, builtin::JumpEvent, builtin::LandEvent,
           builtin::SqueezeEvent>();
  game.AddEntityCheck<Character, builtin::Collider, builtin::RigidBody>(builtin::CheckCharacter);
}

}  // namespace tactus
