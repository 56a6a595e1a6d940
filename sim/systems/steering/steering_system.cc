#include "sim/systems/steering/steering_system.h"

#include "sim/systems/builtin_parts.h"

#include <array>
#include <optional>
#include <span>

namespace tactus {
namespace {

using internal::AgentRun;
using internal::MulShift;
using internal::Neighborhoods;
using internal::NeighborSums;

// Accelerations at weight 1, a second: for each unit of offset, or of difference in velocity.
constexpr Fixed kCohesionRate = 1.75_fx;
constexpr Fixed kSeparationRate = 7;
constexpr Fixed kAlignmentRate = 2;
constexpr Fixed kSeekRate = 4;
// How fast an agent with Alignment makes up what it lacks of MaxSpeed.
constexpr Fixed kCruiseRate = 1;

template <class T>
using Maybe = std::optional<std::span<const T>>;

template <class T>
const T* DataOf(Maybe<T> items) {
  return items ? items->data() : nullptr;
}

// 2^kShareBits / n, to take a mean or a share without dividing.
constexpr int kShareBits = 20;
constexpr auto kShares = [] {
  std::array<int32_t, 9 * internal::kMaxRowCandidates + 1> shares{};
  for (size_t n = 1; n < shares.size(); ++n)
    shares[n] = static_cast<int32_t>(((size_t{1} << kShareBits) + n / 2) / n);
  return shares;
}();

// The part of a behaviour's wish that one tick grants, as raw Fixed: weight * rate * tick length.
class Gain {
 public:
  Gain(Fixed rate, int32_t tick_rate) : per_weight_((rate.raw() << kExtraBits) / tick_rate) {}

  // At most 1, so that a large weight cannot overshoot.
  int64_t operator()(Fixed weight) const {
    const int64_t clamped = std::clamp(weight, Fixed(), kMaxSteeringWeight).raw();
    return std::min(clamped * per_weight_ >> (Fixed::kFractionBits + kExtraBits), limit_);
  }
  Gain Unlimited() const {
    Gain gain = *this;
    gain.limit_ = INT64_MAX;
    return gain;
  }

 private:
  static constexpr int kExtraBits = 16;

  int64_t per_weight_;
  int64_t limit_ = Fixed::kRawOne;
};

template <int kDimensions>
class Steerer {
 public:
  Steerer(const Neighborhoods<kDimensions>& neighborhoods, int32_t tick_rate)
      : neighborhoods_(neighborhoods),
        cohesion_(Gain(kCohesionRate, tick_rate).Unlimited()),
        separation_(Gain(kSeparationRate, tick_rate).Unlimited()),
        alignment_(kAlignmentRate, tick_rate),
        seek_(kSeekRate, tick_rate),
        cruise_(kCruiseRate, tick_rate) {}

  void Steer(const AgentRun run) const {
    for (uint32_t i = 0; i < run.size; ++i) {
      const Vec3 old = run.velocities[i].value;
      const Fixed max_speed = std::max(run.max_speeds ? run.max_speeds[i].value : MaxSpeed().value, Fixed());
      Vec3 velocity = kDimensions == 2 ? ToVec3(old.xy()) : old;
      if (run.flocks()) velocity += Flock(run, i, old);
      if (run.seeks) velocity += SeekChange(run.seeks[i], run.positions[i].value, old, max_speed);
      run.velocities[i].value =
          Paced(velocity, max_speed, run.alignments ? cruise_(run.alignments[i].weight) : 0);
    }
  }

 private:
  Vec3 Flock(const AgentRun& run, uint32_t i, Vec3 velocity) const {
    const NeighborSums<kDimensions>& sums = neighborhoods_.SumsOf(run.first_index + i);
    if (sums.count == 0) return {};
    // Each factor has kFactorBits of fraction. With the sums' limits, no product passes 63 bits.
    constexpr int kFactorBits = 24;
    constexpr int kExcessBits = Fixed::kFractionBits + kShareBits - kFactorBits;
    const int64_t share = kShares[sums.count];
    const int64_t pull = run.cohesions ? cohesion_(run.cohesions[i].weight) * share >> kExcessBits : 0;
    const int64_t align = run.alignments ? alignment_(run.alignments[i].weight) : 0;
    int64_t push = 0;
    if (run.separations) {
      const int32_t squared = neighborhoods_.ReachOf(run, i).push_range_squared;
      push = separation_(run.separations[i].weight) * kShares[squared >> internal::PushShift(squared)] >>
             kExcessBits;
    }
    const auto change = [&](int axis, Fixed own) {
      const int64_t by_position = sums.offset[axis] * pull - sums.push[axis] * push;
      const int64_t mean_velocity =
          MulShift(sums.velocity[axis] * share, int64_t{1} << neighborhoods_.velocity_shift(), kShareBits);
      return Fixed::FromRaw(
                 MulShift(by_position, int64_t{1} << neighborhoods_.position_shift(), kFactorBits)) +
             (Fixed::FromRaw(mean_velocity) - own) * Fixed::FromRaw(align);
    };
    if constexpr (kDimensions == 3)
      return {change(0, velocity.x), change(1, velocity.y), change(2, velocity.z)};
    return {change(0, velocity.x), change(1, velocity.y), 0};
  }

  Vec3 SeekChange(const Seek& seek, Vec3 position, Vec3 velocity, Fixed max_speed) const {
    const Fixed gain = Fixed::FromRaw(seek_(seek.weight));
    if constexpr (kDimensions == 3) return (WithLength(seek.target - position, max_speed) - velocity) * gain;
    return ToVec3((WithLength(seek.target.xy() - position.xy(), max_speed) - velocity.xy()) * gain);
  }

  // Limits the speed, and makes up the share `cruise` of what it lacks.
  static Vec3 Paced(Vec3 velocity, Fixed max_speed, int64_t cruise) {
    const Fixed speed = Length(velocity);
    if (speed == 0 || (cruise == 0 && speed < max_speed)) return velocity;
    const Fixed wanted = std::min(speed + (max_speed - speed) * Fixed::FromRaw(cruise), max_speed);
    if ((speed.raw() | wanted.raw()) >> 31 != 0) [[unlikely]]
      return WithLength(velocity, wanted);
    // Rounds towards zero at each step, so the result is never over the limit.
    const int64_t scale = (wanted.raw() << 30) / (speed.raw() + 1);
    const auto scaled = [&](Fixed axis) { return Fixed::FromRaw(axis.raw() * scale / (int64_t{1} << 30)); };
    return {scaled(velocity.x), scaled(velocity.y), kDimensions == 3 ? scaled(velocity.z) : Fixed()};
  }

  const Neighborhoods<kDimensions>& neighborhoods_;
  Gain cohesion_;
  Gain separation_;
  Gain alignment_;
  Gain seek_;
  Gain cruise_;
};

}  // namespace

void SteeringSystem::Update() {
  Gather();
  if (runs_.empty()) return;
  world().settings().dimensions == 2 ? Steer(in_plane_) : Steer(in_space_);
}

void SteeringSystem::Gather() {
  runs_.clear();
  agent_count_ = flocking_count_ = 0;
  world().EachChunk([this](std::span<const Position> positions, std::span<Velocity> velocities,
                           Maybe<MaxSpeed> max_speeds, Maybe<Neighbors> neighbors,
                           Maybe<Separation> separations, Maybe<Alignment> alignments,
                           Maybe<Cohesion> cohesions, Maybe<Seek> seeks) {
    const AgentRun run{static_cast<uint32_t>(positions.size()),
                       positions.data(),
                       velocities.data(),
                       DataOf(max_speeds),
                       DataOf(neighbors),
                       DataOf(separations),
                       DataOf(alignments),
                       DataOf(cohesions),
                       DataOf(seeks),
                       flocking_count_};
    if (!run.flocks() && !seeks) return;
    runs_.push_back(run);
    agent_count_ += run.size;
    if (run.flocks()) flocking_count_ += run.size;
  });
}

template <int kDimensions>
void SteeringSystem::Steer(Neighborhoods<kDimensions>& neighborhoods) {
  const WorldOptions& options = world().options();
  if (flocking_count_ > 0) neighborhoods.Compute(runs_, flocking_count_, options);
  const Steerer<kDimensions> steerer(neighborhoods, world().settings().tick_rate);
  internal::SplitWork(options.executor, runs_.size(), agent_count_, [&](size_t begin, size_t end) {
    for (size_t run = begin; run < end; ++run) steerer.Steer(runs_[run]);
  });
}

void internal::AddSteering(GameBuilder& game) {
  game.Add<Neighbors, Separation, Alignment, Cohesion, Seek, SteeringSystem>();
}

}  // namespace tactus
