#include <array>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/rpc/handlers.h"
#include "services/rpc/names.h"
#include "services/rpc/page.h"
#include "services/rpc/resources.h"
#include "services/rpc/value_reader.h"
#include "sim/ecs/schema/reflect.h"
#include "sim/systems/markers.h"
#include "sim/systems/play_rules.h"

namespace tactus::rpc {
namespace {

// By MarkerPhase.
constexpr std::array kPhases = {v1::Marker::PHASE_APPEARING, v1::Marker::PHASE_SHOWN,
                                v1::Marker::PHASE_DISAPPEARING, v1::Marker::PHASE_HIDDEN};

absl::StatusOr<MarkerKind> ReadKind(v1::Marker::Kind kind) {
  if (!v1::Marker::Kind_IsValid(kind))
    return absl::InvalidArgumentError(absl::StrCat("kind ", static_cast<int>(kind), " is unknown"));
  return kind == v1::Marker::KIND_FOLLOWED ? MarkerKind::kFollowed : MarkerKind::kSelected;
}

absl::StatusOr<MarkerCamera> ReadCamera(const v1::Camera& given) {
  MarkerCamera camera;
  ASSIGN_OR_RETURN(camera.position, ReadVector("camera.position", given.position()));
  if (!given.has_up()) return camera;
  ASSIGN_OR_RETURN(camera.up, ReadVector("camera.up", given.up()));
  if (camera.up == Vec3()) return absl::InvalidArgumentError("camera.up must not be zero");
  return camera;
}

absl::StatusOr<MarkerQuery> ReadQuery(const v1::QueryMarkersRequest& request) {
  MarkerQuery query{.include_hidden = request.include_hidden()};
  if (request.has_player()) query.player = request.player();
  if (request.has_target()) query.target = Entity::FromId(request.target());
  if (request.kind() != v1::Marker::KIND_UNSPECIFIED) {
    ASSIGN_OR_RETURN(query.kind, ReadKind(request.kind()));
  }
  if (request.has_region()) {
    ASSIGN_OR_RETURN(query.region, ReadBox("region", request.region()));
  }
  if (request.has_camera()) {
    ASSIGN_OR_RETURN(query.camera, ReadCamera(request.camera()));
  }
  return query;
}

v1::Marker MarkerOf(const MarkerInfo& info) {
  v1::Marker marker;
  marker.set_id(info.entity.id());
  marker.set_player(info.marker.player);
  marker.set_kind(info.marker.kind == MarkerKind::kFollowed ? v1::Marker::KIND_FOLLOWED
                                                            : v1::Marker::KIND_SELECTED);
  marker.set_target(info.marker.target.id());
  *marker.mutable_position() = ToProto(info.position);
  marker.set_shown(info.marker.shown);
  *marker.mutable_stacked_position() = ToProto(info.stacked_position);
  marker.set_phase(kPhases[static_cast<size_t>(info.phase)]);
  marker.set_progress(info.progress.ToDouble());
  marker.set_ended(info.marker.ended);
  marker.set_icon(info.icon.image.view());
  return marker;
}

// Text that sorts as FindMarkers does.
std::string CursorOf(const MarkerInfo& info) {
  return absl::StrCat(absl::Hex(info.marker.player, absl::kZeroPad16), static_cast<int>(info.marker.kind));
}

template <class T>
Call::MakeCommand FromPlayer(PlayerId player, const T& record) {
  return [command = Command{GameCommand{player, ToValue(record)}}](const WorldState&) { return command; };
}

}  // namespace

absl::Status SetMarker(const Call& call, const v1::SetMarkerRequest& request, v1::Marker& response) {
  ASSIGN_OR_RETURN(const std::string id, ParseWorldName(request.parent()));
  ASSIGN_OR_RETURN(const MarkerKind kind, ReadKind(request.kind()));
  const Marker asked{
      .player = request.player(), .target = Entity::FromId(request.target()), .kind = kind, .ended = true};
  const auto respond = [asked, &response](const WorldState& state, std::span<const Entity>) {
    const auto found =
        FindMarkers(state, {.player = asked.player, .kind = asked.kind, .include_hidden = true});
    // The target can go in the very tick that marked it.
    response = MarkerOf(found.empty() ? MarkerInfo{.marker = asked} : found.front());
  };
  const CommandSender sender{asked.player, call.caller->is_admin() || call.caller->whole_world};
  const SetMarkerCommand set{asked.target, kind, request.skip_animation()};
  const auto make = [sender, set](const WorldState& state) -> absl::StatusOr<Command> {
    GameCommand command{sender.player, ToValue(set)};
    RETURN_IF_ERROR(ToAbsl(PlayRules::Screen(state, sender, command.value)));
    return Command{std::move(command)};
  };
  return call.Apply(id, make, respond);
}

absl::Status ClearMarker(const Call& call, const v1::ClearMarkerRequest& request, Empty&) {
  ASSIGN_OR_RETURN(const std::string id, ParseWorldName(request.parent()));
  ASSIGN_OR_RETURN(const MarkerKind kind, ReadKind(request.kind()));
  return call.Apply(id,
                    request.reset_player()
                        ? FromPlayer(request.player(), ResetMarkersCommand())
                        : FromPlayer(request.player(), ClearMarkerCommand{kind, request.skip_animation()}),
                    [](auto&&...) {});
}

absl::Status QueryMarkers(const Call& call, const v1::QueryMarkersRequest& request,
                          v1::QueryMarkersResponse& response) {
  ASSIGN_OR_RETURN(const std::string id, ParseWorldName(request.parent()));
  ASSIGN_OR_RETURN(const MarkerQuery query, ReadQuery(request));
  ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  return call.Read(id, [query, page, &response](const WorldState& state) {
    std::vector<MarkerInfo> markers = FindMarkers(state, query);
    std::erase_if(markers, [&](const MarkerInfo& info) { return CursorOf(info) <= page.cursor(); });
    response.set_next_page_token(page.Trim(markers, CursorOf));
    for (const MarkerInfo& info : markers) *response.add_markers() = MarkerOf(info);
    response.set_tick(state.tick());
    return absl::OkStatus();
  });
}

}  // namespace tactus::rpc
