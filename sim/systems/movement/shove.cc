#include "sim/systems/movement/shove.h"

#include <optional>

#include "sim/systems/movement/half_spaces.h"

namespace tactus::internal {
namespace {

// The most surfaces that take part in one shove.
constexpr int kMaxShoveSurfaces = 8;

// Where a body that takes `step` first meets a solid that takes its own step in the same time. The hit's
// travel is as that solid sees it.
std::optional<Hit> FirstMeeting(const Space& space, const Body& body, Vec3 step, bool only_still) {
  std::optional<Hit> first;
  space.obstacles.ForEachNear(Probe::Of(body).Reach(step), body.groups, [&](const Solid& solid) {
    if (only_still && solid.is_moving()) return;
    Probe probe = Probe::Of(body);
    probe.position += solid.travel();
    KeepEarlier(first, probe.HitOn(solid, step - solid.travel()));
  });
  return first;
}

}  // namespace

Vec3 Shove(const Space& space, const Body& body) {
  HalfSpaces limits;
  Vec3 step;
  for (int surfaces = 0; surfaces < kMaxShoveSurfaces; ++surfaces) {
    bool is_outside = false;
    space.ForEachFaceNear(body.position + step, -kSlop, [&](const Clearance& face) {
      limits.Add({face.normal, face.normal.Measure(step) - face.gap});
      is_outside = true;
    });
    if (!is_outside) {
      step = space.bounds.Clamp(body.position + step) - body.position;
      const std::optional<Hit> hit = FirstMeeting(space, body, step, false);
      if (!hit) return step;
      limits.Add({hit->normal, hit->normal.Measure(hit->solid->travel() + hit->travel)});
    }
    const std::optional<Vec3> next = limits.Nearest({});
    if (!next || !WithinDistance(*next, {}, kMaxStep)) break;
    step = *next;
  }
  step = space.bounds.Clamp(body.position + step) - body.position;
  const std::optional<Hit> hit = FirstMeeting(space, body, step, true);
  return hit ? hit->travel : step;
}

}  // namespace tactus::internal
