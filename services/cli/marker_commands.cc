#include <cstdint>
#include <optional>
#include <set>

#include "absl/strings/str_cat.h"
#include "google/protobuf/empty.pb.h"
#include "services/cli/commands.h"
#include "services/cli/resources.h"
#include "services/cli/value_text.h"
#include "tactus/v1/marker_service.pb.h"

namespace tactus::cli {
namespace {

// Gives KIND_UNSPECIFIED if --kind was not given.
v1::Marker::Kind KindNamed(std::string_view word) {
  if (word.empty()) return v1::Marker::KIND_UNSPECIFIED;
  return word == "selected" ? v1::Marker::KIND_SELECTED : v1::Marker::KIND_FOLLOWED;
}

struct SetMarkerFlags {
  int64_t player = 0;
  int64_t entity = 0;
  bool instant = false;

  void Declare(FlagSet& flags) {
    flags.Add("--player P", &player, "The player's number").Required();
    flags.Add("--entity ID", &entity, "The id of the entity to mark").Required();
    flags.Add("--instant", &instant, "Skip the animation");
  }
};

template <v1::Marker::Kind kKind>
absl::Status Set(const Invocation& call, const SetMarkerFlags& flags) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::SetMarkerRequest>(call));
  request.set_player(flags.player);
  request.set_target(flags.entity);
  request.set_kind(kKind);
  request.set_skip_animation(flags.instant);
  return CallAndPrint<v1::Marker>(call, request);
}

struct ClearMarkerFlags {
  int64_t player = 0;
  std::string kind;
  bool instant = false;

  void Declare(FlagSet& flags) {
    flags.Add("--player P", &player, "The player's number").Required();
    flags.Add("--kind selected|followed", &kind, "Only the marker of this kind");
    flags.Add("--instant", &instant, "Skip the animation");
  }
};

absl::Status Clear(const Invocation& call, const ClearMarkerFlags& flags) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::ClearMarkerRequest>(call));
  request.set_player(flags.player);
  request.set_skip_animation(flags.instant);
  Client client(call.connection);
  std::vector<std::string> cleared;
  std::string text;
  for (const std::string_view kind : {"selected", "followed"}) {
    if (!flags.kind.empty() && flags.kind != kind) continue;
    request.set_kind(KindNamed(kind));
    RETURN_IF_ERROR(client.Call<google::protobuf::Empty>(request).status());
    cleared.emplace_back(kind);
    absl::StrAppend(&text, "Player ", flags.player, " has no ", kind, " marker now.\n");
  }
  return call.Print({{"player", flags.player}, {"cleared", cleared}}, text);
}

absl::StatusOr<std::set<int64_t>> PlayersWithMarkers(const Invocation& call, Client& client) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::QueryMarkersRequest>(call));
  request.set_include_hidden(true);
  std::set<int64_t> players;
  RETURN_IF_ERROR(client.ForEachPage<v1::QueryMarkersResponse>(request, [&](const auto& page) {
    for (const v1::Marker& marker : page.markers()) players.insert(marker.player());
    return true;
  }));
  return players;
}

absl::Status Reset(const Invocation& call) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::ClearMarkerRequest>(call));
  request.set_reset_player(true);
  Client client(call.connection);
  ASSIGN_OR_RETURN(const std::set<int64_t> players, PlayersWithMarkers(call, client));
  for (const int64_t player : players) {
    request.set_player(player);
    RETURN_IF_ERROR(client.Call<google::protobuf::Empty>(request).status());
  }
  return call.Print({{"players", players}}, absl::StrCat("Deleted the markers of ", players.size(),
                                                         players.size() == 1 ? " player.\n" : " players.\n"));
}

struct ListMarkersFlags {
  std::optional<int64_t> player;
  std::optional<int64_t> entity;
  std::string kind;
  std::optional<v1::Box> area;
  bool hidden = false;
  std::optional<v1::Vector> camera;
  v1::Vector up;

  void Declare(FlagSet& flags) {
    flags.Add("--player P", &player, "Only this player's");
    flags.Add("--entity ID", &entity, "Only those on this entity");
    flags.Add("--kind selected|followed", &kind, "Only markers of this kind");
    flags.Add("--area MIN:MAX", &area, "Only those in this box: X,Y[,Z]:X,Y[,Z]", ParseBox);
    flags.Add("--hidden", &hidden, "Also list markers that are disappearing or hidden");
    flags.Add("--camera X,Y,Z", &camera, "Stack the markers as seen from this point", ParseVector);
    up.set_z(1);
    flags.Add("--up X,Y,Z", &up, "The direction that is up on its screen; otherwise 0,0,1", ParseVector);
  }
};

absl::Status ListMarkers(const Invocation& call, const ListMarkersFlags& flags) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::QueryMarkersRequest>(call));
  if (flags.player) request.set_player(*flags.player);
  if (flags.entity) request.set_target(*flags.entity);
  if (flags.area) *request.mutable_region() = *flags.area;
  if (flags.camera) {
    *request.mutable_camera()->mutable_position() = *flags.camera;
    *request.mutable_camera()->mutable_up() = flags.up;
  }
  request.set_kind(KindNamed(flags.kind));
  request.set_include_hidden(flags.hidden);
  return ListAndPrint(call, request, &v1::QueryMarkersResponse::markers);
}

}  // namespace

std::vector<Subcommand> MarkerCommands() {
  return CallingServer({
      {"marker select", "NAME", "Mark the entity that a player has selected", Set<v1::Marker::KIND_SELECTED>,
       "The player need not be connected.\n"},
      {"marker follow", "NAME", "Mark the entity that a player follows", Set<v1::Marker::KIND_FOLLOWED>,
       "While a player follows what they have selected, the selected marker does not show.\n"},
      {"marker clear", "NAME", "Remove a player's markers", Clear},
      {"marker reset", "NAME", "Delete every player's markers, with no animation", Reset},
      {"marker list", "NAME", "List the markers that show", ListMarkers},
  });
}

}  // namespace tactus::cli
