#include "sim/systems/movement.h"

#include <algorithm>
#include <vector>

#include "sim/base/inlining.h"
#include "sim/base/text.h"
#include "sim/systems/builtin_parts.h"
#include "sim/systems/character.h"
#include "sim/systems/collider.h"
#include "sim/systems/movement/anchors.h"
#include "sim/systems/movement/over_budget.h"
#include "sim/systems/movement/rules1.h"
#include "sim/systems/movement/slide.h"
#include "sim/systems/movement/split_work.h"
#include "sim/systems/obstacle.h"
#include "sim/systems/per_tick.h"
#include "sim/systems/rigid_body.h"

namespace tactus {
namespace {

bool HasObstacles(const EntityChunk& chunk) { return chunk.Has<Obstacle>(); }

// Moves the entities of any chunk, for one tick.
class Mover {
 public:
  Mover(WorldEditor<MovementSystem> world, const internal::ObstacleIndex& obstacles)
      : world_(world),
        obstacles_(obstacles),
        bounds_(world.settings().bounds.value_or(kEverywhere)),
        flat_(world.settings().dimensions == 2),
        under_rules1_(world.rules_version() == 1),
        per_tick_(under_rules1_ ? internal::rules1::EveryTick(world.state()) : PerTick(world.state())) {}

  void Move(const EntityChunk& chunk) const {
    if (!obstacles_.empty() && !HasObstacles(chunk)) {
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
  TACTUS_FLATTEN void Advance(const EntityChunk chunk) const {
    Position* const positions = world_.EditUnmarked<Position>(chunk);
    Velocity* const velocities = world_.EditUnmarked<Velocity>(chunk);
    const MaxSpeed* const max_speeds = chunk.Find<MaxSpeed>();
    const Radius* const radii = chunk.Find<Radius>();
    const SteeringGroups* const groups = chunk.Find<SteeringGroups>();
    // A piece of the level that moves, such as a lift, passes through the rest.
    const bool is_platform = kAmongObstacles && radii == nullptr && chunk.Has<builtin::Collider>();
    // Copies, which the stores below cannot alias.
    const Box bounds = bounds_;
    const PerTick per_tick = per_tick_;
    bool moved = false;
    bool deflected = false;
    for (uint32_t i = 0; i < chunk.size(); ++i) {
      Vec3& p = positions[i].value;
      Vec3& v = velocities[i].value;
      if (max_speeds && !WithinDistance(kDimensions == 2 ? ToVec3(v.xy()) : v, Vec3(), max_speeds[i].value)) {
        v = ClampLength(v, max_speeds[i].value);
        deflected = true;
      }
      const Vec3 step{per_tick(v.x), per_tick(v.y), kDimensions == 2 ? Fixed() : per_tick(v.z)};
      Vec3 next = p + step;
      if constexpr (kAmongObstacles) {
        const internal::Body body{p, radii ? std::clamp(radii[i].value, Fixed(), kMaxObstacleSize) : Fixed(),
                                  groups ? groups[i].bits : SteeringGroups().bits};
        auto obstacles = is_platform ? internal::ObstacleSearch::OfObstaclesAlone(obstacles_)
                                     : internal::ObstacleSearch(obstacles_);
        const internal::Space space{obstacles, bounds, kDimensions == 2};
        const Vec3 before = v;
        next = under_rules1_ ? internal::rules1::Slide(space, body, step, v)
                             : internal::Slide(space, per_tick, body, v);
        deflected = deflected || v != before;
      } else if (internal::Bounce(bounds, kDimensions == 2, next, v)) {
        deflected = true;
      }
      moved = moved || next != p;
      p = next;
    }
    if (moved) world_.MarkEdited<Position>(chunk);
    if (deflected) world_.MarkEdited<Velocity>(chunk);
  }

  // Sets each T to angle_of(velocity, its value).
  template <class T, class AngleOf>
  void Follow(const EntityChunk chunk, AngleOf angle_of) const {
    T* const angles = world_.EditUnmarked<T>(chunk);
    if (angles == nullptr) return;
    const Velocity* const velocities = chunk.Find<Velocity>();
    bool turned = false;
    for (uint32_t i = 0; i < chunk.size(); ++i) {
      const Angle next = angle_of(velocities[i].value, angles[i].value);
      turned = turned || next != angles[i].value;
      angles[i].value = next;
    }
    if (turned) world_.MarkEdited<T>(chunk);
  }

  WorldEditor<MovementSystem> world_;
  const internal::ObstacleIndex& obstacles_;
  Box bounds_;
  bool flat_;
  bool under_rules1_;
  PerTick per_tick_;
};

}  // namespace

struct MovementSystem::Scratch {
  std::vector<EntityChunk> chunks;
  internal::ObstacleIndex obstacles;
};

MovementSystem::MovementSystem() : scratch_(std::make_unique<Scratch>()) {}
MovementSystem::~MovementSystem() = default;

void MovementSystem::Update() {
  auto& [chunks, obstacles] = *scratch_;
  const WorldView view(world().state());
  const Mover mover(world(), obstacles);
  chunks.clear();
  size_t count = 0;
  view.EachWholeChunk<With<Velocity>, With<Position>, Without<builtin::RigidBody>,
                      Without<builtin::Character>>([&](const EntityChunk& chunk) {
    count += chunk.size();
    chunks.push_back(chunk);
  });
  // Obstacles move first, and the rest meet them where they end. Under rules 1 it was where they started.
  if (view.rules_version() != 1 && std::ranges::any_of(chunks, HasObstacles)) {
    CarryObstacles();
    obstacles.NoteStarts(view);
    for (const EntityChunk& chunk : chunks) {
      if (HasObstacles(chunk)) mover.Move(chunk);
    }
    CarryObstacles();
    std::erase_if(chunks, HasObstacles);
  }
  if (count == 0) return;
  obstacles.Refresh(view);
  obstacles.MergeTiles();
  internal::ParallelFor(world().options().executor, chunks.size(), count,
                        [&](uint32_t chunk) { mover.Move(scratch_->chunks[chunk]); });
  if (obstacles.budget().exhausted()) {
    internal::FailOverBudget(
        world(), "moving entities among obstacles",
        "too many obstacles overlap each other or the entities that move. Merge or spread out "
        "the obstacles, start the movers outside them, or reduce the movers' Radius, speed or number");
  }
}

void MovementSystem::CarryObstacles() {
  const WorldView view(world().state());
  internal::Anchors anchors(view);
  world().Each<With<Obstacle>>([&](Position& position, const Attached& attached, const Parent& parent) {
    const auto [anchor, offset] = anchors.Of(attached, parent);
    if (view.Has<Obstacle>(anchor) && view.Has<Velocity>(anchor))
      position.value = view.Position(anchor) + offset;
  });
}

void AttachmentSystem::Initialize() { Subscribe<&AttachmentSystem::OnEditAttemptEvent>(); }

void AttachmentSystem::Update() {
  const WorldView view(world().state());
  internal::Anchors anchors(view);
  world().Each([&](Position& position, const Attached& attached, const Parent& parent) {
    const auto [anchor, offset] = anchors.Of(attached, parent);
    position.value = view.Position(anchor) + offset;
  });
}

void AttachmentSystem::OnEditAttemptEvent(EditAttemptEvent& event) {
  const Entity entity = event.update.entity;
  if (&event.type != &TypeOf<Position>() || event.Removes(event.type) || event.Removes(TypeOf<Attached>()))
    return;
  if (world().Has<Position>(entity) && world().Has<Attached>(entity) && world().Has<Parent>(entity)) {
    event.refusal = FailedPrecondition(Concat("the Position of ", world().Describe(entity),
                                              " follows its parent: set Attached.offset instead"));
  }
}

void internal::AddMovement(GameBuilder& game) {
  game.Add<Obstacle, SteeringGroups>();
  game.Add<Radius, MaxSpeed, Facing, Pitch, tactus::Scale, Attached, MovementSystem, AttachmentSystem>();
}

}  // namespace tactus
