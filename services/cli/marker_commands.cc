#include "absl/strings/str_cat.h"
#include "google/protobuf/empty.pb.h"
#include "services/cli/commands.h"
#include "services/cli/resources.h"
#include "services/cli/shared_flags.h"
#include "services/cli/value_text.h"
#include "tactus/v1/marker_service.pb.h"

ABSL_FLAG(std::optional<int64_t>, entity, std::nullopt, "The id of the entity to mark");
ABSL_FLAG(std::string, kind, "", "Only markers of this kind");
ABSL_FLAG(bool, hidden, false, "Also list markers that do not show");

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
  return CallAndPrint<v1::Marker>(call, request);
}

absl::Status Clear(const Invocation& call) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::ClearMarkerRequest>(call));
  request.set_player(*absl::GetFlag(FLAGS_player));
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

absl::Status List(const Invocation& call) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::QueryMarkersRequest>(call));
  if (const std::optional<int64_t> player = absl::GetFlag(FLAGS_player)) request.set_player(*player);
  if (const std::optional<int64_t> target = absl::GetFlag(FLAGS_entity)) request.set_target(*target);
  if (const std::string area = absl::GetFlag(FLAGS_area); !area.empty()) {
    ASSIGN_OR_RETURN(*request.mutable_region(), ParseBox("--area", area));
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
      kPlayer, {.name = "entity", .value = "ID", .required = true}, kServerOption};
  const std::vector<Option> filters = {{.name = "player", .value = "P", .help = "Only this player's"},
                                       {.name = "entity", .value = "ID", .help = "Only those on this entity"},
                                       kKind,
                                       {"area", "MIN:MAX"},
                                       {"hidden"},
                                       kServerOption};
  return {
      {"marker select", "NAME", "Mark the entity that a player has selected", set_options,
       Set<v1::Marker::KIND_SELECTED>, "The player need not be connected.\n"},
      {"marker follow", "NAME", "Mark the entity that a player follows", set_options,
       Set<v1::Marker::KIND_FOLLOWED>,
       "While a player follows what they have selected, the selected marker does not show.\n"},
      {"marker clear", "NAME", "Remove a player's markers", {kPlayer, kKind, kServerOption}, Clear},
      {"marker list", "NAME", "List the markers that show", filters, List},
  };
}

}  // namespace tactus::cli
