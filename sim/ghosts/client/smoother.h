#pragma once

#include <map>

#include "sim/ecs/content.h"
#include "sim/ghosts/client/ghost_options.h"
#include "sim/math/vector.h"

namespace tactus::internal {

// With its fraction. The time must be within a few hours.
Fixed InTicks(TimeSpan time, const Content& content);

// How far from its Position each ghost is drawn, so that jumps are spread over time.
class Smoother {
 public:
  Smoother(const GhostWorldOptions& options, const Content& content);

  void BeginFrame(const Timelines& timelines);
  // Each takes where the ghost was, less where it is.
  void Correct(Entity ghost, Vec3 error);
  void Blend(Entity ghost, Vec3 error) { Add(ghost, error, blend_); }
  // How far it moved in the last predicted tick.
  void SetStep(Entity ghost, Vec3 step);

  void Rename(Entity from, Entity to);
  void Forget(Entity ghost) { entries_.erase(ghost); }
  void Clear() { entries_.clear(); }

  Vec3 OffsetOf(Entity ghost) const;
  // These two cover every entity whose offset is not zero.
  size_t size() const { return entries_.size(); }
  template <class Fn>
  void ForEachEntity(Fn fn) const {
    for (const auto& [entity, entry] : entries_) fn(entity);
  }

 private:
  struct Entry {
    // It shrinks evenly to nothing over `length` ticks, which end at `end`.
    Vec3 error;
    Fixed length;
    Fixed end;
    Vec3 step;
  };

  Vec3 ErrorNow(const Entry& entry) const;
  void Add(Entity ghost, Vec3 error, Fixed length);

  // In ticks.
  Fixed smoothing_;
  Fixed blend_;
  Fixed snap_distance_;
  Fixed now_;
  Fixed predicted_fraction_;
  std::map<Entity, Entry> entries_;
};

}  // namespace tactus::internal
