#include "sim/systems/steering/flock_rules.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>

#include "sim/systems/steering/agents.h"

namespace tactus::internal {
namespace {

// At weight 1, alignment's desire is 1 over this, and so is cohesion's for a centre at the end of its range.
// Alignment is all that damps the spring of separation: with less of it, a flock trembles.
constexpr int kAlignmentDivisor = 2;
constexpr int kCohesionDivisor = 6;
// A range that is narrower than this in lane units is zoomed.
constexpr int kLeastRangeBits = kRangeBits - 2;

template <class T>
bool AllEqual(const T* column, uint32_t size) {
  static_assert(std::has_unique_object_representations_v<T>, "padding must not be compared");
  return column == nullptr || std::memcmp(column, column + 1, (size - 1) * sizeof(T)) == 0;
}

int16_t ConeOf(int field_of_view) {
  if (field_of_view >= 360) return kAllRound;
  const Fixed cosine = Cos(Angle::Degrees(Fixed(std::max(field_of_view, 1)) / 2));
  return static_cast<int16_t>(std::clamp<int64_t>((cosine * Abs(cosine)).raw() / 2, -INT16_MAX, INT16_MAX));
}

}  // namespace

FlockColumns::FlockColumns(const EntityChunk& chunk)
    : size_(chunk.size()),
      neighbors_(chunk.Find<Neighbors>()),
      separations_(chunk.Find<Separation>()),
      alignments_(chunk.Find<Alignment>()),
      cohesions_(chunk.Find<Cohesion>()),
      groups_(chunk.Find<SteeringGroups>()) {}

bool FlockColumns::Uniform() const {
  return AllEqual(neighbors_, size_) && AllEqual(separations_, size_) && AllEqual(alignments_, size_) &&
         AllEqual(cohesions_, size_) && AllEqual(groups_, size_);
}

FlockColumns::Views FlockColumns::ViewsOf(uint32_t row) const {
  const Fixed fallback = ClampedRange(neighbors_ ? neighbors_[row].range : Neighbors().range);
  const auto view_of = [&](const auto& behavior) {
    return View{behavior.range > 0 ? ClampedRange(behavior.range) : fallback, behavior.field_of_view,
                behavior.groups};
  };
  const View separation = separations_ ? view_of(separations_[row]) : View();
  if (!alignments_ && !cohesions_) {
    const View around{neighbors_ ? fallback : separation.range};
    return {separation, around, around};
  }
  return {separation, alignments_ ? view_of(alignments_[row]) : view_of(cohesions_[row]),
          cohesions_ ? view_of(cohesions_[row]) : view_of(alignments_[row])};
}

Fixed FlockColumns::LongestRange(uint32_t row) const {
  const Views views = ViewsOf(row);
  return std::max({views.separation.range, views.alignment.range, views.cohesion.range});
}

void FlockColumns::Convert(uint32_t row, int position_shift, Sight& sight, FlockGains& gains) const {
  // Returns the range in zoomed lane units.
  const auto convert = [&](const View& view, Sense& sense) {
    const auto bits =
        static_cast<int>(std::bit_width(static_cast<uint64_t>(view.range.raw() >> position_shift)));
    const int zoom = bits > 0 && bits < kLeastRangeBits ? kRangeBits - bits : 0;
    const int64_t range = view.range.raw() << zoom >> position_shift;
    sense = {static_cast<int16_t>(zoom), static_cast<int16_t>(range * range >> 16),
             ConeOf(view.field_of_view), view.groups};
    return std::max<int64_t>(range, 1);
  };
  const auto is_plain = [](const Sense& sense) {
    return sense == Sense{.range_squared = sense.range_squared};
  };
  const Views views = ViewsOf(row);
  const int64_t push_range = convert(views.separation, sight.separation);
  const int64_t pull_range = convert(views.cohesion, sight.cohesion);
  convert(views.alignment, sight.alignment);
  const int squared = std::max<int>(sight.separation.range_squared, 1);
  sight.push_shift = static_cast<int16_t>(
      std::max(static_cast<int>(std::bit_width(static_cast<uint32_t>(squared - 1))) - kPushBits, 0));
  sight.simple = is_plain(sight.separation) && is_plain(sight.cohesion) && sight.alignment == sight.cohesion;

  gains = {.unit_pressure = squared >> sight.push_shift};
  gains.unit_push = static_cast<int32_t>(push_range * gains.unit_pressure);
  gains.sees_itself = (GroupsOf(row) & sight.separation.groups) != 0 ? 1 : 0;
  if (separations_) {
    gains.separation =
        (ClampedWeight(separations_[row].weight).raw() << FlockGains::kSeparationBits) / gains.unit_push;
    gains.separation_priority = separations_[row].priority;
  }
  if (alignments_) {
    gains.alignment_desire =
        static_cast<int32_t>(ClampedWeight(alignments_[row].weight).raw() / kAlignmentDivisor);
    gains.alignment_priority = alignments_[row].priority;
  }
  if (cohesions_) {
    gains.cohesion = (ClampedWeight(cohesions_[row].weight).raw() << FlockGains::kCohesionBits) /
                     (kCohesionDivisor * pull_range);
    gains.cohesion_priority = cohesions_[row].priority;
  }
}

}  // namespace tactus::internal
