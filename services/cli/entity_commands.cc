#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "services/cli/commands.h"
#include "services/cli/resources.h"
#include "services/cli/shared_flags.h"
#include "services/cli/value_text.h"
#include "tactus/v1/world_service.pb.h"

ABSL_FLAG(std::string, prototype, "", "Only those spawned from this prototype");
ABSL_FLAG(std::vector<std::string>, with, {}, "Only those with all of these components");
ABSL_FLAG(std::optional<int64_t>, limit, std::nullopt, "Only the first N");
ABSL_FLAG(std::string, at, "", "Put them all at this point");
ABSL_FLAG(std::string, speed, "0", "Start each at this speed, in a random direction");
ABSL_FLAG(std::vector<std::string>, remove, {}, "Remove these components");
ABSL_FLAG(bool, pause, false, "Make systems and timers skip it");
ABSL_FLAG(bool, resume, false, "End its pause");

namespace tactus::cli {
namespace {

absl::StatusOr<std::string> EntityName(const Invocation& call) {
  ASSIGN_OR_RETURN(const std::string world, WorldName(call));
  ASSIGN_OR_RETURN(const int64_t id, ParseWholeNumber("ID", call.arguments[1]));
  return absl::StrCat(world, "/entities/", id);
}

absl::Status CallAndDescribe(const Invocation& call, const google::protobuf::Message& request) {
  ASSIGN_OR_RETURN(const auto entity, Client().Call<v1::Entity>(request));
  Table components;
  for (const auto* entry : SortedByKey(entity.components()))
    components.AddRow({entry->first, ToText(entry->second)});
  const std::string title = absl::StrCat(entity.display_name(), " (", entity.prototype(),
                                         entity.prototype().empty() ? "" : ", ", entity.id(), ")");
  return call.Print(ToJson(entity), absl::StrCat(Printable(title), "\n", components.ToString("  ")));
}

template <class Ids>
absl::Status PrintIds(const Invocation& call, const Ids& ids, int64_t tick, std::string_view text) {
  Json array = Json::Array();
  for (const int64_t id : ids) array.Add(id);
  return call.Print(Json::Object({{"ids", array}, {"tick", tick}}), text);
}

absl::Status ListEntities(const Invocation& call) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::ListEntitiesRequest>(call));
  request.set_prototype(absl::GetFlag(FLAGS_prototype));
  for (const std::string& component : absl::GetFlag(FLAGS_with)) request.add_components(component);
  if (const std::string area = absl::GetFlag(FLAGS_area); !area.empty()) {
    ASSIGN_OR_RETURN(*request.mutable_region(), ParseBox("--area", area));
  }
  const int64_t limit = absl::GetFlag(FLAGS_limit).value_or(INT64_MAX);
  RETURN_IF_ERROR(CheckRange("--limit", limit, 1));
  return ListAndPrint(call, request, &v1::ListEntitiesResponse::entities, limit);
}

absl::Status Get(const Invocation& call) {
  v1::GetEntityRequest request;
  ASSIGN_OR_RETURN(*request.mutable_name(), EntityName(call));
  return CallAndDescribe(call, request);
}

absl::Status SetPlace(v1::SpawnEntitiesRequest& request) {
  const std::string at = absl::GetFlag(FLAGS_at);
  const std::string area = absl::GetFlag(FLAGS_area);
  if (!at.empty() && !area.empty()) return UsageError("give --at or --area, not both");
  if (!at.empty()) {
    ASSIGN_OR_RETURN(*request.mutable_at(), ParseVector("--at", at));
  } else if (!area.empty()) {
    ASSIGN_OR_RETURN(*request.mutable_area(), ParseBox("--area", area));
  }
  return absl::OkStatus();
}

absl::Status Spawn(const Invocation& call) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::SpawnEntitiesRequest>(call));
  request.set_prototype(call.arguments[1]);
  const int64_t count = absl::GetFlag(FLAGS_count).value_or(1);
  RETURN_IF_ERROR(CheckRange("--count", count, 1, INT32_MAX));
  request.set_count(static_cast<int32_t>(count));
  RETURN_IF_ERROR(SetPlace(request));
  ASSIGN_OR_RETURN(const double speed, ParseNumber("--speed", absl::GetFlag(FLAGS_speed)));
  request.set_speed(speed);
  ASSIGN_OR_RETURN(*request.mutable_components(), ParseChanges(std::span(call.arguments).subspan(2)));
  ASSIGN_OR_RETURN(const auto spawned, Client().Call<v1::SpawnEntitiesResponse>(request));
  return PrintIds(call, spawned.ids(), spawned.tick(), absl::StrJoin(spawned.ids(), "\n") + "\n");
}

absl::Status Update(const Invocation& call) {
  v1::UpdateEntityRequest request;
  v1::Entity& entity = *request.mutable_entity();
  ASSIGN_OR_RETURN(*entity.mutable_name(), EntityName(call));
  ASSIGN_OR_RETURN(*entity.mutable_components(), ParseChanges(std::span(call.arguments).subspan(2)));
  for (const std::string& component : absl::GetFlag(FLAGS_remove)) request.add_remove_components(component);
  const bool pause = absl::GetFlag(FLAGS_pause);
  const bool resume = absl::GetFlag(FLAGS_resume);
  if (pause && resume) return UsageError("give --pause or --resume, not both");
  if (pause || resume) entity.set_paused(pause);
  if (entity.components().empty() && request.remove_components().empty() && !entity.has_paused()) {
    return UsageError("nothing to change: give a CHANGE, --remove, --pause or --resume");
  }
  return CallAndDescribe(call, request);
}

absl::Status Despawn(const Invocation& call) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::DespawnEntitiesRequest>(call));
  for (const std::string& text : std::span(call.arguments).subspan(1)) {
    ASSIGN_OR_RETURN(const int64_t id, ParseWholeNumber("ID", text));
    request.add_ids(id);
  }
  ASSIGN_OR_RETURN(const auto despawned, Client().Call<v1::DespawnEntitiesResponse>(request));
  return PrintIds(call, request.ids(), despawned.tick(),
                  absl::StrCat("Despawned ", absl::StrJoin(request.ids(), ", "), ".\n"));
}

}  // namespace

std::vector<Subcommand> EntityCommands() {
  const std::vector<Option> filters = {
      {"prototype", "ID"}, {"with", "A,B"}, {"area", "MIN:MAX"}, {"limit", "N"}, kServerOption};
  const std::vector<Option> spawn_options = {
      {.name = "count", .value = "N", .help = "How many (default 1)"},
      {"at", "X,Y[,Z]"},
      {.name = "area", .value = "MIN:MAX", .help = "Put each at a random point of this box: X,Y[,Z]:X,Y[,Z]"},
      {"speed", "S"},
      kServerOption};
  const std::vector<Option> update_options = {{"remove", "A,B"}, {"pause"}, {"resume"}, kServerOption};
  return {
      {"entity list", "NAME", "List a world's entities", filters, ListEntities},
      {"entity get", "NAME ID", "Print an entity's components", {kServerOption}, Get},
      {"entity spawn", "NAME PROTOTYPE [CHANGE...]", "Make entities, and print their ids", spawn_options,
       Spawn, kChangesHelp},
      {"entity update", "NAME ID [CHANGE...]", "Change an entity's components", update_options, Update,
       kChangesHelp},
      {"entity despawn",
       "NAME ID...",
       "Remove entities and their children",
       {kServerOption},
       Despawn,
       "If one of them is missing, none is removed.\n"},
  };
}

}  // namespace tactus::cli
