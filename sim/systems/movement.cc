#include "sim/systems/movement.h"

#include <algorithm>
#include <vector>

#include "sim/systems/builtin_parts.h"
#include "sim/systems/movement/chunks.h"
#include "sim/systems/movement/sweep.h"
#include "sim/systems/obstacle.h"
#include "sim/systems/per_tick.h"

namespace tactus {
namespace {

using internal::ChunkRef;

// Moves the entities of any chunk, for one tick.
class Mover {
 public:
  Mover(const WorldSettings& settings, const internal::ObstacleIndex& obstacles, internal::WriteMark mark)
      : flat_(settings.dimensions == 2),
        bounds_(settings.bounds.value_or(kEverywhere)),
        per_tick_(settings.tick_rate),
        obstacles_(obstacles),
        mark_(mark) {}

  void Move(const ChunkRef& chunk) const {
    if (!obstacles_.empty() && !internal::TableHas<Obstacle>(*chunk.table)) {
      flat_ ? Advance<2, true>(chunk) : Advance<3, true>(chunk);
    } else {
      flat_ ? Advance<2, false>(chunk) : Advance<3, false>(chunk);
    }
    Follow<Facing>(chunk, [](Vec3 v, Angle old) { return v.xy() == Vec2() ? old : Heading(v.xy()); });
    Follow<Pitch>(chunk, [](Vec3 v, Angle old) { return v == Vec3() ? old : Atan2(v.z, Length(v.xy())); });
  }

 private:
  static constexpr Box kEverywhere = {{Fixed::Min(), Fixed::Min(), Fixed::Min()},
                                      {Fixed::Max(), Fixed::Max(), Fixed::Max()}};

  template <int kDimensions, bool kAmongObstacles>
  void Advance(const ChunkRef chunk) const {
    Position* const positions = chunk.Write<Position>();
    Velocity* const velocities = chunk.Write<Velocity>();
    const MaxSpeed* const max_speeds = chunk.Read<MaxSpeed>();
    const Radius* const radii = chunk.Read<Radius>();
    const SteeringGroups* const groups = chunk.Read<SteeringGroups>();
    // Copies, which the stores below cannot alias.
    const Box bounds = bounds_;
    const internal::PerTick per_tick = per_tick_;
    bool moved = false;
    bool deflected = false;
    for (uint32_t i = 0; i < chunk.size; ++i) {
      Vec3& p = positions[i].value;
      Vec3& v = velocities[i].value;
      if (max_speeds && !WithinDistance(kDimensions == 2 ? ToVec3(v.xy()) : v, Vec3(), max_speeds[i].value)) {
        v = ClampLength(v, max_speeds[i].value);
        deflected = true;
      }
      const Vec3 step{per_tick(v.x), per_tick(v.y), kDimensions == 2 ? Fixed() : per_tick(v.z)};
      Vec3 next = p + step;
      const auto bounce = [&](Fixed Vec3::* axis) {
        if (next.*axis >= bounds.min.*axis && next.*axis <= bounds.max.*axis) [[likely]]
          return;
        const bool low = next.*axis < bounds.min.*axis;
        next.*axis = low ? bounds.min.*axis : bounds.max.*axis;
        v.*axis = low ? Abs(v.*axis) : -Abs(v.*axis);
        deflected = true;
      };
      bounce(&Vec3::x);
      bounce(&Vec3::y);
      if constexpr (kDimensions == 3) bounce(&Vec3::z);
      if constexpr (kAmongObstacles) {
        const internal::Body body{p, radii ? std::clamp(radii[i].value, Fixed(), kMaxObstacleSize) : Fixed(),
                                  groups ? groups[i].bits : SteeringGroups().bits};
        const Vec3 before = v;
        next = internal::Slide(obstacles_, bounds, body, step, v);
        deflected = deflected || v != before;
      }
      moved = moved || next != p;
      p = next;
    }
    if (moved) chunk.Touch<Position>(mark_);
    if (deflected) chunk.Touch<Velocity>(mark_);
  }

  // Sets each T to angle_of(velocity, its value).
  template <class T, class AngleOf>
  void Follow(const ChunkRef chunk, AngleOf angle_of) const {
    T* const angles = chunk.Write<T>();
    if (angles == nullptr) return;
    const Velocity* const velocities = chunk.Read<Velocity>();
    bool turned = false;
    for (uint32_t i = 0; i < chunk.size; ++i) {
      const Angle next = angle_of(velocities[i].value, angles[i].value);
      turned = turned || next != angles[i].value;
      angles[i].value = next;
    }
    if (turned) chunk.Touch<T>(mark_);
  }

  bool flat_;
  Box bounds_;
  internal::PerTick per_tick_;
  const internal::ObstacleIndex& obstacles_;
  internal::WriteMark mark_;
};

}  // namespace

struct MovementSystem::Scratch {
  std::vector<ChunkRef> chunks;
  internal::ObstacleIndex obstacles;
};

MovementSystem::MovementSystem() : scratch_(std::make_unique<Scratch>()) {}
MovementSystem::~MovementSystem() = default;

void MovementSystem::Update() {
  std::vector<ChunkRef>& chunks = scratch_->chunks;
  chunks.clear();
  size_t count = 0;
  internal::ForEachMovingTable(core().storage(), [&](internal::Table& table) {
    count += table.visible_size();
    internal::ForEachChunk(table, [&](const ChunkRef& chunk) { chunks.push_back(chunk); });
  });
  if (count == 0) return;
  scratch_->obstacles.Refresh(WorldView(world().state()));
  const Mover mover(world().settings(), scratch_->obstacles, core().storage().mark());
  internal::SplitItems(world().options().executor, chunks, count,
                       [&](const ChunkRef& chunk) { mover.Move(chunk); });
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
  game.Add<Obstacle, SteeringGroups>();
  game.Add<Radius, MaxSpeed, Facing, Pitch, tactus::Scale, Attached, MovementSystem, AttachmentSystem>();
}

}  // namespace tactus
