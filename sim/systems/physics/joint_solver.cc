#include "sim/systems/physics/joint_solver.h"

#include <algorithm>
#include <array>
#include <optional>

#include "sim/math/spatial_grid.h"
#include "sim/systems/collision/placement.h"

namespace tactus::internal {
namespace {

// A rigid joint is a spring that is too stiff and too damped to show.
constexpr int kJointHertz = 60;
constexpr int kJointDamping = 2;

// Within the reach of a joint, whatever a system has set.
collision::Precise2 WithinReach(Vec2 v) {
  return collision::Precise2(Grown(Box(), 4 * builtin::kMaxJointLength).Clamp(ToVec3(v)).xy());
}

}  // namespace

void JointSolver::Prepare(PhysicsWorld world, const ColliderIndex& index, const PairCache& pairs,
                          const JointSet& joints, Bodies& bodies, const Substeps& substeps) {
  using collision::Precise;
  holders_.clear();
  constraints_.clear();
  if (joints.links().empty()) return;
  softness_ = {std::min(Precise(kJointHertz), Precise(substeps.rate) / 4), kJointDamping, substeps.length};
  links_.clear();
  for (const ProxyId id : pairs.awake())
    joints.ForEachOf(pairs[id].entity, [this](const JointSet::Link& link) { links_.push_back(&link); });
  // They point into one array, which is in order of holder.
  std::ranges::sort(links_);
  links_.erase(std::ranges::unique(links_).begin(), links_.end());

  for (const JointSet::Link* link : links_) {
    if (link->body == link->to || !world.IsAlive(link->body) ||
        (link->to != Entity() && !world.IsAlive(link->to)))
      continue;
    const auto& joint = world.Get<builtin::Joint>(link->holder);
    const std::array entities = {link->to, link->body};
    const std::array anchors = {*joint.to_anchor, *joint.anchor};
    std::array<JointConstraint::End, 2> ends;
    std::array<const Proxy*, 2> dynamic = {};
    std::array<Vec2, 2> points;
    for (size_t i = 0; i < 2; ++i) {
      const std::optional<ProxyId> id = index.Find(entities[i]);
      if (id && index[*id].mobility == Mobility::kAwake) {
        const Proxy& proxy = *(dynamic[i] = &index[*id]);
        const uint32_t slot = pairs[*id].slot;
        points[i] = proxy.pose.ToWorld(anchors[i]);
        ends[i] = {slot, 1, Precise::FromBits<kInverseRadiusBits>(bodies.awake()[slot].gyration.inverse),
                   WithinReach(proxy.pose.turn.Turn(anchors[i] - proxy.shape().mass().center)), proxy.facing};
        continue;
      }
      const collision::Pose pose = PoseOf(world, entities[i]);
      points[i] = pose.ToWorld(anchors[i]);
      const Drift drift(WorldView(world.state()), entities[i]);
      ends[i] = {bodies.AddStandIn(drift, pose.position.xy(), points[i], 1 << kInverseRadiusBits),
                 0,
                 1,
                 {},
                 FacingOf(world, entities[i])};
    }
    if (dynamic[0] != nullptr && dynamic[1] != nullptr) {
      ends[0].share = Precise::FromBits<collision::kUnitBits>(ShareOf(*dynamic[0], *dynamic[1]));
      ends[1].share = Precise(1) - ends[0].share;
    }
    const size_t lighter = ends[0].share > ends[1].share ? 0 : 1;
    holders_.push_back(link->holder);
    constraints_.emplace_back(joint, world.Get<builtin::JointImpulses>(link->holder), ends,
                              WithinReach(points[1] - points[0]),
                              MassOrOne(dynamic[lighter]->shape()) * ends[lighter].share, substeps);
    constraints_.back().Measure(bodies.solver());
  }
}

void JointSolver::WarmStart(SolverBodies& bodies) const {
  for (const JointConstraint& constraint : constraints_) constraint.WarmStart(bodies);
}

void JointSolver::Solve(SolverBodies& bodies) {
  for (JointConstraint& constraint : constraints_) constraint.Solve(bodies, &softness_);
}

void JointSolver::Relax(SolverBodies& bodies) {
  for (JointConstraint& constraint : constraints_) {
    constraint.Measure(bodies);
    constraint.Solve(bodies, nullptr);
  }
}

void JointSolver::Finish(PhysicsWorld world) const {
  for (size_t i = 0; i < holders_.size(); ++i)
    world.Edit<builtin::JointImpulses>(holders_[i]) = constraints_[i].impulses();
}

}  // namespace tactus::internal
