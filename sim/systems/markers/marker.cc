#include "sim/systems/markers/marker.h"

#include <algorithm>

namespace tactus {

MarkerPhase Marker::PhaseAt(TimeSpan now) const {
  if (now < settles_at && animation_length > TimeSpan())
    return shown ? MarkerPhase::kAppearing : MarkerPhase::kDisappearing;
  return shown ? MarkerPhase::kShown : MarkerPhase::kHidden;
}

Fixed Marker::ProgressAt(TimeSpan now) const {
  const TimeSpan left = std::min(settles_at - now, animation_length);
  const Fixed share_left = left > TimeSpan() ? Fixed::Ratio(left.raw(), animation_length.raw()) : Fixed();
  return shown ? 1 - share_left : share_left;
}

}  // namespace tactus
