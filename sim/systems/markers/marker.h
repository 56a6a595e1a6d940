// Markers show what a player has selected or follows. Each is an entity in Domain::kMarker, so markers never
// change the ids or the order of the game's entities. docs/markers.md has the rules.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/field_types.h"
#include "sim/ecs/schema/spec.h"
#include "sim/math/time_span.h"
#include "sim/math/vector.h"

namespace tactus {

class MarkerSystem;

// A player has at most one marker of each kind.
enum class MarkerKind : uint8_t { kSelected, kFollowed };
constexpr auto EnumNames(MarkerKind) { return std::array{"selected", "followed"}; }

enum class MarkerPhase : uint8_t { kAppearing, kShown, kDisappearing, kHidden };

// How the markers of one kind look.
struct MarkerStyle {
  // What they are made from. It cannot have children. Without an Icon, they get one that is named for the
  // kind.
  std::optional<EntityProtoId> prototype;
  TimeSpan appear = TimeSpan::Milliseconds(200);
  TimeSpan disappear = TimeSpan::Milliseconds(150);

  static constexpr auto Spec() {
    using S = MarkerStyle;
    return PartSpec("MarkerStyle", Field("prototype", &S::prototype),
                    Field("appear", &S::appear).Between(TimeSpan(), TimeSpan::Minutes(1)),
                    Field("disappear", &S::disappear).Between(TimeSpan(), TimeSpan::Minutes(1)));
  }
};

struct MarkerSettings {
  MarkerStyle selected;
  MarkerStyle followed;
  bool enabled = true;

  const MarkerStyle& StyleOf(MarkerKind kind) const {
    return kind == MarkerKind::kSelected ? selected : followed;
  }

  static constexpr auto Spec() {
    using S = MarkerSettings;
    return SingletonSpec("tactus.MarkerSettings", Field("enabled", &S::enabled),
                         Field("selected", &S::selected), Field("followed", &S::followed));
  }
};

struct Marker {
  PlayerId player = 0;
  Entity target;
  // The target's, until the marker ends.
  Vec3 position;
  // When its latest animation is over, and how long that takes if it runs the whole way.
  TimeSpan settles_at;
  TimeSpan animation_length;
  MarkerKind kind = MarkerKind::kSelected;
  // It is appearing, or has appeared. False once it has ended, and for a selected marker while its player
  // also follows the same target.
  bool shown = false;
  // It was cleared or lost its target, and is deleted once it has disappeared.
  bool ended = false;

  MarkerPhase PhaseAt(TimeSpan now) const {
    if (now < settles_at && animation_length > TimeSpan())
      return shown ? MarkerPhase::kAppearing : MarkerPhase::kDisappearing;
    return shown ? MarkerPhase::kShown : MarkerPhase::kHidden;
  }
  // How much of it shows: from 0 to 1 as it appears, and back as it disappears.
  Fixed ProgressAt(TimeSpan now) const {
    const TimeSpan left = std::min(settles_at - now, animation_length);
    const Fixed share_left = left > TimeSpan() ? Fixed::Ratio(left.raw(), animation_length.raw()) : Fixed();
    return shown ? 1 - share_left : share_left;
  }

  using Readers = ReadBy<MarkerSystem>;
  using Writers = WrittenBy<MarkerSystem>;
  static constexpr auto Spec() {
    using S = Marker;
    return ComponentSpec("tactus.Marker", Field("player", &S::player), Field("target", &S::target),
                         Field("position", &S::position).Quantize(256).Interpolate(),
                         Field("settles_at", &S::settles_at).Deadline(),
                         Field("animation_length", &S::animation_length), Field("kind", &S::kind),
                         Field("shown", &S::shown), Field("ended", &S::ended))
        .Managed();
  }
};

// Marks a target for the command's player, who need not have joined. A marker that exists is retargeted and
// keeps its id. The target must be a game entity that the player may see (else kNotFound), with a Position
// (else kFailedPrecondition).
struct SetMarkerCommand {
  Entity target;
  MarkerKind kind = MarkerKind::kSelected;
  bool skip_animation = false;

  static constexpr auto Spec() {
    using S = SetMarkerCommand;
    return CommandSpec("tactus.SetMarker", Field("target", &S::target), Field("kind", &S::kind),
                       Field("skip_animation", &S::skip_animation))
        .MayAlwaysBeRefused();  // A scene can turn markers off, or have nothing to mark.
  }
};

// Succeeds whether or not the player has such a marker.
struct ClearMarkerCommand {
  MarkerKind kind = MarkerKind::kSelected;
  bool skip_animation = false;

  static constexpr auto Spec() {
    using S = ClearMarkerCommand;
    return CommandSpec("tactus.ClearMarker", Field("kind", &S::kind),
                       Field("skip_animation", &S::skip_animation));
  }
};

// Deletes both of the player's markers at once.
struct ResetMarkersCommand {
  static constexpr auto Spec() { return CommandSpec("tactus.ResetMarkers"); }
};

}  // namespace tactus
