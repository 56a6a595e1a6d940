// A steering behaviour is a component and a function that says what an agent with that component wants:
//
//   Wish SteerOrbit(const BehaviorParams& params, uint32_t agent, const Orbit& orbit) {
//     const Vec3 out = params.transforms[agent].position - orbit.center;
//     return {.direction = {-out.y, out.x, 0}, .speed = params.max_speeds[agent], .desire = 1};
//   }
//
//   AddBehavior<SteerOrbit>(game);
//
// The function runs on any thread, for agents in any order, and sees the world as it was before steering. It
// must change nothing: let a system of your own keep any state.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "sim/ecs/game.h"
#include "sim/ecs/world_view.h"
#include "sim/math/angle.h"
#include "sim/math/random.h"

namespace tactus {

// What one behaviour wants of one agent in one tick.
struct Wish {
  // Of any length. Zero wishes to stop.
  Vec3 direction;
  // 0 to the agent's maximum.
  Fixed speed;
  // 0 to 1: the share of the agent that it asks for.
  Fixed desire;
  // Higher ones take their share first. Equal ones go in order of their components' names.
  int32_t priority = 0;
  // The place that it is making for, if there is one. AvoidObstacles then takes the shorter way round what
  // stands before it, rather than going up to that and following it.
  std::optional<Vec3> goal;
};

struct AgentTransform {
  Vec3 position;
  // The rotation: Facing and Pitch, or for an agent without them the direction of its velocity.
  Angle yaw;
  Angle pitch;
  Fixed scale = 1;

  Vec3 Forward() const { return ToVec3(Direction(yaw) * Cos(pitch), Sin(pitch)); }
};

// Where an agent is stored. Chunks are not part of the state, so use these only to look things up.
struct AgentIndex {
  uint32_t chunk;
  uint32_t in_chunk;
  uint32_t in_query;
};

// What an agent sees of the others that flock. It is all zero for one that does not flock itself.
struct Neighborhood {
  // How many it sees as Cohesion would, itself included, and the offset to their centre.
  int32_t count = 0;
  Vec3 to_center;
  // Of those that it sees as Alignment would.
  Vec3 mean_velocity;
  // 0 if nobody is within its Separation range. Each neighbour adds 3/4 at half that range, and 5 on top of
  // it.
  Fixed crowding;
};

namespace internal {

class Flocking;
class Goals;
class ObstacleIndex;
class TargetIndex;

}  // namespace internal

// Agents that have the same components.
using AgentChunk = EntityChunk;

// The part of a WorldView that is safe on any thread, with the rights of a shared system.
class BehaviorWorld : WorldReader<internal::AnySharedSystem> {
 public:
  explicit BehaviorWorld(const WorldState& state) : WorldReader(state) {}

  using WorldReader::content, WorldReader::settings, WorldReader::tick, WorldReader::now;
  using WorldReader::Find, WorldReader::Has, WorldReader::Items, WorldReader::Singleton;
  using WorldReader::IsAlive, WorldReader::IsEnabled;
  using WorldReader::rules_version;
};

// Bits that name arrays of BehaviorParams.
enum BehaviorArrays : uint32_t {
  kTransformArray = 1 << 0,
  kVelocityArray = 1 << 1,
  kSpeedArray = 1 << 2,
  kMaxSpeedArray = 1 << 3,
  kRadiusArray = 1 << 4,
  kAllBehaviorArrays = (1 << 5) - 1,
};

// One for all behaviours and agents in a tick. An `agent` is an index in the query, below `count`.
struct BehaviorParams {
  BehaviorWorld world;
  uint32_t count = 0;
  TimeSpan tick_length;

  // By agent. The first five are empty unless a behaviour that is in use asks for them.
  std::span<const AgentTransform> transforms;
  std::span<const Vec3> velocities;
  std::span<const Fixed> speeds;
  // 5 for an agent without MaxSpeed, and 0 for one without Radius.
  std::span<const Fixed> max_speeds;
  std::span<const Fixed> radii;
  std::span<const AgentIndex> indexes;

  // By chunk. A base index is that of the chunk's first agent.
  std::span<const AgentChunk> chunks;
  std::span<const uint32_t> base_indexes;

  // For the built-in behaviours.
  const internal::Flocking* flocking = nullptr;
  const internal::TargetIndex* targets = nullptr;
  const internal::ObstacleIndex* obstacles = nullptr;
  // Null under version 1 of the built-in rules.
  const internal::Goals* goals = nullptr;

  Entity EntityOf(uint32_t agent) const {
    return chunks[indexes[agent].chunk].entities()[indexes[agent].in_chunk];
  }
  // Null if the agent lacks it.
  template <class T>
  const T* Find(uint32_t agent) const {
    const std::span<const T> column = chunks[indexes[agent].chunk].Read<T>();
    return column.empty() ? nullptr : &column[indexes[agent].in_chunk];
  }
  Neighborhood NeighborsOf(uint32_t agent) const;
  // Numbers that depend only on the world's seed, the agent's entity and `key`, such as the tick.
  Random RandomFor(uint32_t agent, uint64_t key) const;
};

namespace internal {

struct BehaviorType {
  const RecordType* component;
  // Null for the flocking behaviours, which are fused.
  Wish (*steer)(const BehaviorParams& params, uint32_t agent, const std::byte* component);
  uint32_t arrays;
};

void AddBehaviorType(GameBuilder& game, const BehaviorType& type);

template <class Component>
Component ComponentOfBehavior(Wish (*)(const BehaviorParams&, uint32_t, const Component&));

}  // namespace internal

// Of a game, the built-in ones included.
inline constexpr size_t kMaxBehaviors = 64;

// Adds a behaviour and its component, which may be enableable. Name the BehaviorArrays that it reads, to save
// filling the others.
template <auto kSteer>
void AddBehavior(GameBuilder& game, uint32_t arrays = kAllBehaviorArrays) {
  using Component = decltype(internal::ComponentOfBehavior(kSteer));
  static_assert(internal::kOptions<Component>.role == RecordRole::kComponent &&
                    internal::kOptions<Component>.side == Side::kShared,
                "a behaviour needs a shared record with a ComponentSpec");
  const auto steer = [](const BehaviorParams& params, uint32_t agent, const std::byte* component) {
    return kSteer(params, agent, *reinterpret_cast<const Component*>(component));
  };
  game.Add<Component>();
  internal::AddBehaviorType(game, {&TypeOf<Component>(), steer, arrays});
}

}  // namespace tactus
