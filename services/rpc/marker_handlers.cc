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

namespace tactus::rpc {
namespace {

absl::StatusOr<MarkerKind> ReadKind(v1::Marker::Kind kind) {
  if (!v1::Marker::Kind_IsValid(kind))
    return absl::InvalidArgumentError(absl::StrCat("kind ", static_cast<int>(kind), " is unknown"));
  return kind == v1::Marker::KIND_FOLLOWED ? MarkerKind::kFollowed : MarkerKind::kSelected;
}

absl::StatusOr<MarkerFilter> ReadFilter(const v1::QueryMarkersRequest& request) {
  MarkerFilter filter{.include_hidden = request.include_hidden()};
  if (request.has_player()) filter.player = request.player();
  if (request.has_target()) filter.target = Entity::FromId(request.target());
  if (request.kind() != v1::Marker::KIND_UNSPECIFIED) {
    ASSIGN_OR_RETURN(filter.kind, ReadKind(request.kind()));
  }
  if (request.has_region()) {
    ASSIGN_OR_RETURN(filter.region, ReadBox("region", request.region()));
  }
  return filter;
}

// Text that sorts as FindMarkers does.
std::string CursorOf(const MarkerInfo& info) {
  return absl::StrCat(absl::Hex(info.marker.player, absl::kZeroPad16), static_cast<int>(info.marker.kind));
}

template <class T>
Call::MakeCommand FromPlayer(PlayerId player, const T& record) {
  return [command = Command{GameCommand{player, ToValue(record)}}](const Content&) { return command; };
}

}  // namespace

absl::Status SetMarker(const Call& call, const v1::SetMarkerRequest& request, v1::Marker& response) {
  ASSIGN_OR_RETURN(const std::string id, ParseWorldName(request.parent()));
  ASSIGN_OR_RETURN(const MarkerKind kind, ReadKind(request.kind()));
  const Marker asked{
      .player = request.player(), .target = Entity::FromId(request.target()), .kind = kind, .shown = false};
  const auto respond = [asked, &response](const WorldState& state, std::span<const Entity>) {
    const auto found =
        FindMarkers(state, {.player = asked.player, .kind = asked.kind, .include_hidden = true});
    // The target can go in the very tick that marked it.
    response = ToProto(found.empty() ? MarkerInfo{.marker = asked} : found.front());
  };
  return call.Apply(id, FromPlayer(asked.player, SetMarkerCommand{asked.target, kind}), respond);
}

absl::Status ClearMarker(const Call& call, const v1::ClearMarkerRequest& request, Empty&) {
  ASSIGN_OR_RETURN(const std::string id, ParseWorldName(request.parent()));
  ASSIGN_OR_RETURN(const MarkerKind kind, ReadKind(request.kind()));
  return call.Apply(id, FromPlayer(request.player(), ClearMarkerCommand{kind}), [](auto&&...) {});
}

absl::Status QueryMarkers(const Call& call, const v1::QueryMarkersRequest& request,
                          v1::QueryMarkersResponse& response) {
  ASSIGN_OR_RETURN(const std::string id, ParseWorldName(request.parent()));
  ASSIGN_OR_RETURN(const MarkerFilter filter, ReadFilter(request));
  ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  return call.Read(id, [filter, page, &response](const WorldState& state) {
    std::vector<MarkerInfo> markers = FindMarkers(state, filter);
    std::erase_if(markers, [&](const MarkerInfo& info) { return CursorOf(info) <= page.cursor(); });
    response.set_next_page_token(page.Trim(markers, CursorOf));
    for (const MarkerInfo& info : markers) *response.add_markers() = ToProto(info);
    response.set_tick(state.tick());
    return absl::OkStatus();
  });
}

}  // namespace tactus::rpc
