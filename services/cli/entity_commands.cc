#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "services/cli/commands.h"
#include "services/cli/escape.h"
#include "services/cli/resources.h"
#include "services/cli/value_text.h"
#include "tactus/v1/world_service.pb.h"

namespace tactus::cli {
namespace {

absl::StatusOr<std::string> EntityName(const Invocation& call) {
  ASSIGN_OR_RETURN(const std::string world, WorldName(call));
  ASSIGN_OR_RETURN(const int64_t id, ParseWholeNumber("ID", call.arguments[1]));
  return absl::StrCat(world, "/entities/", id);
}

absl::Status CallAndDescribe(const Invocation& call, const google::protobuf::Message& request) {
  ASSIGN_OR_RETURN(const auto entity, Client(call.connection).Call<v1::Entity>(request));
  Table components;
  for (const auto* entry : SortedByKey(entity.components()))
    components.AddRow({entry->first, ToText(entry->second)});
  const std::string title = absl::StrCat(entity.display_name(), " (", entity.prototype(),
                                         entity.prototype().empty() ? "" : ", ", entity.id(), ")");
  return call.Print(ToJson(entity), absl::StrCat(Printable(title), "\n", components.ToString("  ")));
}

struct ListEntitiesFlags {
  std::string prototype;
  std::vector<std::string> with;
  std::optional<v1::Box> area;
  std::optional<int64_t> limit;

  void Declare(FlagSet& flags) {
    flags.Add("--prototype ID", &prototype, "Only those spawned from this prototype");
    flags.Add("--with A,B", &with, "Only those with all of these components");
    flags.Add("--area MIN:MAX", &area, "Only those in this box: X,Y[,Z]:X,Y[,Z]", ParseBox);
    flags.Add("--limit N", &limit, "Only the first N").InRange(1);
  }
};

absl::Status ListEntities(const Invocation& call, const ListEntitiesFlags& flags) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::ListEntitiesRequest>(call));
  request.set_prototype(flags.prototype);
  for (const std::string& component : flags.with) request.add_components(component);
  if (flags.area) *request.mutable_region() = *flags.area;
  return ListAndPrint(call, request, &v1::ListEntitiesResponse::entities, flags.limit.value_or(INT64_MAX));
}

absl::Status Get(const Invocation& call) {
  v1::GetEntityRequest request;
  ASSIGN_OR_RETURN(*request.mutable_name(), EntityName(call));
  return CallAndDescribe(call, request);
}

struct SpawnFlags {
  int32_t count = 1;
  std::optional<v1::Vector> at;
  std::optional<v1::Box> area;
  double speed = 0;

  void Declare(FlagSet& flags) {
    flags.Add("--count N", &count, "How many").InRange(1, INT32_MAX);
    flags.Add("--at X,Y[,Z]", &at, "Put them all at this point", ParseVector);
    flags.Add("--area MIN:MAX", &area, "Put each at a random point of this box: X,Y[,Z]:X,Y[,Z]", ParseBox);
    flags.Add("--speed S", &speed, "Start each at this speed, in a random direction", ParseNumber);
  }
};

absl::Status Spawn(const Invocation& call, const SpawnFlags& flags) {
  if (flags.at && flags.area) return UsageError("give --at or --area, not both");
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::SpawnEntitiesRequest>(call));
  request.set_prototype(call.arguments[1]);
  request.set_count(flags.count);
  if (flags.at) *request.mutable_at() = *flags.at;
  if (flags.area) *request.mutable_area() = *flags.area;
  request.set_speed(flags.speed);
  ASSIGN_OR_RETURN(*request.mutable_components(), ParseChanges(std::span(call.arguments).subspan(2)));
  ASSIGN_OR_RETURN(const auto spawned, Client(call.connection).Call<v1::SpawnEntitiesResponse>(request));
  return call.Print({{"ids", spawned.ids()}, {"tick", spawned.tick()}},
                    absl::StrJoin(spawned.ids(), "\n") + "\n");
}

struct UpdateFlags {
  std::vector<std::string> remove;
  bool pause = false;
  bool resume = false;

  void Declare(FlagSet& flags) {
    flags.Add("--remove A,B", &remove, "Remove these components");
    flags.Add("--pause", &pause, "Make systems and timers skip it");
    flags.Add("--resume", &resume, "End its pause");
  }
};

absl::Status Update(const Invocation& call, const UpdateFlags& flags) {
  v1::UpdateEntityRequest request;
  v1::Entity& entity = *request.mutable_entity();
  ASSIGN_OR_RETURN(*entity.mutable_name(), EntityName(call));
  ASSIGN_OR_RETURN(*entity.mutable_components(), ParseChanges(std::span(call.arguments).subspan(2)));
  for (const std::string& component : flags.remove) request.add_remove_components(component);
  if (flags.pause && flags.resume) return UsageError("give --pause or --resume, not both");
  if (flags.pause || flags.resume) entity.set_paused(flags.pause);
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
  ASSIGN_OR_RETURN(const auto despawned, Client(call.connection).Call<v1::DespawnEntitiesResponse>(request));
  return call.Print({{"ids", request.ids()}, {"tick", despawned.tick()}},
                    absl::StrCat("Despawned ", absl::StrJoin(request.ids(), ", "), ".\n"));
}

}  // namespace

std::vector<Subcommand> EntityCommands() {
  return CallingServer({
      {"entity list", "NAME", "List a world's entities", ListEntities},
      {"entity get", "NAME ID", "Print an entity's components", Get},
      {"entity spawn", "NAME PROTOTYPE [CHANGE...]", "Make entities, and print their ids", Spawn,
       kChangesHelp},
      {"entity update", "NAME ID [CHANGE...]", "Change an entity's components", Update, kChangesHelp},
      {"entity despawn", "NAME ID...", "Remove entities and their children", Despawn,
       "If one of them is missing, none is removed.\n"},
  });
}

}  // namespace tactus::cli
