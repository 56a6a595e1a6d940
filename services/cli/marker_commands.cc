#include <cstdint>
#include <set>

#include "absl/strings/str_cat.h"
#include "google/protobuf/empty.pb.h"
#include "services/cli/commands.h"
#include "services/cli/resources.h"
#include "services/cli/shared_flags.h"
#include "services/cli/value_text.h"
#include "tactus/v1/marker_service.pb.h"

ABSL_FLAG(std::optional<int64_t>, entity, std::nullopt, "The id of the entity to mark");
ABSL_FLAG(std::string, kind, "", "Only markers of this kind");
ABSL_FLAG(bool, hidden, false, "Also list markers that are disappearing or hidden");
ABSL_FLAG(bool, instant, false, "Skip the animation");
ABSL_FLAG(std::string, camera, "", "Stack the markers as seen from this point");
ABSL_FLAG(std::string, up, "0,0,1", "The direction that is up on the camera's screen");

namespace tactus::cli {
namespace {

v1::Marker::Kind ChosenKind() {
  const std::string kind = absl::GetFlag(FLAGS_kind);
  if (kind.empty()) return v1::Marker::KIND_UNSPECIFIED;
  return kind == "selected" ? v1::Marker::KIND_SELECTED : v1::Marker::KIND_FOLLOWED;
}

template <v1::Marker::Kind kKind>
absl::Status Set(const Invocation& call) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::SetMarkerRequest>(call));
  request.set_player(*absl::GetFlag(FLAGS_player));
  request.set_target(*absl::GetFlag(FLAGS_entity));
  request.set_kind(kKind);
  request.set_skip_animation(absl::GetFlag(FLAGS_instant));
  return CallAndPrint<v1::Marker>(call, request);
}

absl::Status Clear(const Invocation& call) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::ClearMarkerRequest>(call));
  request.set_player(*absl::GetFlag(FLAGS_player));
  request.set_skip_animation(absl::GetFlag(FLAGS_instant));
  Client client;
  Json kinds = Json::Array();
  std::string text;
  for (const v1::Marker::Kind kind : {v1::Marker::KIND_SELECTED, v1::Marker::KIND_FOLLOWED}) {
    if (ChosenKind() != kind && ChosenKind() != v1::Marker::KIND_UNSPECIFIED) continue;
    request.set_kind(kind);
    RETURN_IF_ERROR(client.Call<google::protobuf::Empty>(request).status());
    const std::string word = EnumWord(*v1::Marker::Kind_descriptor(), kind);
    kinds.Add(word);
    absl::StrAppend(&text, "Player ", request.player(), " has no ", word, " marker now.\n");
  }
  return call.Print(Json::Object({{"player", request.player()}, {"cleared", kinds}}), text);
}

absl::StatusOr<std::set<int64_t>> PlayersWithMarkers(const Invocation& call, Client& client) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::QueryMarkersRequest>(call));
  request.set_include_hidden(true);
  std::set<int64_t> players;
  do {
    ASSIGN_OR_RETURN(const auto page, client.Call<v1::QueryMarkersResponse>(request));
    for (const v1::Marker& marker : page.markers()) players.insert(marker.player());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return players;
}

absl::Status Reset(const Invocation& call) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::ClearMarkerRequest>(call));
  request.set_reset_player(true);
  Client client;
  ASSIGN_OR_RETURN(const std::set<int64_t> players, PlayersWithMarkers(call, client));
  Json reset = Json::Array();
  for (const int64_t player : players) {
    request.set_player(player);
    RETURN_IF_ERROR(client.Call<google::protobuf::Empty>(request).status());
    reset.Add(player);
  }
  return call.Print(Json::Object({{"players", reset}}),
                    absl::StrCat("Deleted the markers of ", players.size(),
                                 players.size() == 1 ? " player.\n" : " players.\n"));
}

absl::Status ListMarkers(const Invocation& call) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::QueryMarkersRequest>(call));
  if (const std::optional<int64_t> player = absl::GetFlag(FLAGS_player)) request.set_player(*player);
  if (const std::optional<int64_t> target = absl::GetFlag(FLAGS_entity)) request.set_target(*target);
  if (const std::string area = absl::GetFlag(FLAGS_area); !area.empty()) {
    ASSIGN_OR_RETURN(*request.mutable_region(), ParseBox("--area", area));
  }
  if (const std::string camera = absl::GetFlag(FLAGS_camera); !camera.empty()) {
    ASSIGN_OR_RETURN(*request.mutable_camera()->mutable_position(), ParseVector("--camera", camera));
    ASSIGN_OR_RETURN(*request.mutable_camera()->mutable_up(), ParseVector("--up", absl::GetFlag(FLAGS_up)));
  }
  request.set_kind(ChosenKind());
  request.set_include_hidden(absl::GetFlag(FLAGS_hidden));
  return ListAndPrint(call, request, &v1::QueryMarkersResponse::markers);
}

}  // namespace

std::vector<Subcommand> MarkerCommands() {
  constexpr Option kPlayer = {.name = "player", .value = "P", .required = true};
  constexpr Option kKind = {"kind", "selected|followed"};
  const std::vector<Option> set_options = {
      kPlayer, {.name = "entity", .value = "ID", .required = true}, {"instant"}, kServerOption};
  const std::vector<Option> filters = {{.name = "player", .value = "P", .help = "Only this player's"},
                                       {.name = "entity", .value = "ID", .help = "Only those on this entity"},
                                       kKind,
                                       {"area", "MIN:MAX"},
                                       {"hidden"},
                                       {"camera", "X,Y,Z"},
                                       {"up", "X,Y,Z"},
                                       kServerOption};
  return {
      {"marker select", "NAME", "Mark the entity that a player has selected", set_options,
       Set<v1::Marker::KIND_SELECTED>, "The player need not be connected.\n"},
      {"marker follow", "NAME", "Mark the entity that a player follows", set_options,
       Set<v1::Marker::KIND_FOLLOWED>,
       "While a player follows what they have selected, the selected marker does not show.\n"},
      {"marker clear",
       "NAME",
       "Remove a player's markers",
       {kPlayer, kKind, {"instant"}, kServerOption},
       Clear},
      {"marker reset", "NAME", "Delete every player's markers, with no animation", {kServerOption}, Reset},
      {"marker list", "NAME", "List the markers that show", filters, ListMarkers},
  };
}

}  // namespace tactus::cli
