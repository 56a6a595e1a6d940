#include <map>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "services/cli/commands.h"
#include "services/cli/escape.h"
#include "services/cli/resources.h"
#include "services/cli/value_text.h"
#include "services/content/scene_loader.h"
#include "services/host/limits.h"
#include "tactus/v1/world_service.pb.h"

namespace tactus::cli {
namespace {

struct CreateWorldFlags {
  bool paused = false;

  void Declare(FlagSet& flags) { flags.Add("--paused", &paused, "Start paused, at tick 0"); }
};

absl::Status CreateWorld(const Invocation& call, const CreateWorldFlags& flags) {
  ASSIGN_OR_RETURN(const SceneSource source, ReadSceneSource(call.arguments[1]));
  v1::CreateWorldRequest request;
  request.set_world_id(call.arguments[0]);
  request.set_scene(source.scene.text);
  request.set_scene_path(Printable(source.scene.path));
  for (const SourceFile& file : source.included) {
    v1::SourceFile& message = *request.add_included_files();
    message.set_path(Printable(file.path));
    message.set_text(file.text);
  }
  request.set_paused(flags.paused);
  return CallAndPrint<v1::World>(call, request);
}

// For the calls that take only a name, and return the world.
template <class Request>
absl::Status CallOnWorld(const Invocation& call) {
  ASSIGN_OR_RETURN(const Request request, RequestFor<Request>(call));
  return CallAndPrint<v1::World>(call, request);
}

absl::Status ListWorlds(const Invocation& call) {
  Listing<v1::World> listing(call);
  std::map<std::string, Client> others;
  const auto add_page = [&](const v1::ListWorldsResponse& page) {
    for (v1::World world : page.worlds()) {
      // A world whose server does not answer is listed with what is known.
      if (const auto server = page.servers().find(world.name());
          server != page.servers().end() && !server->second.empty()) {
        v1::GetWorldRequest get;
        get.set_name(world.name());
        ConnectionFlags connection = call.connection;
        connection.server = server->second;
        Client& owner = others.try_emplace(server->second, connection).first->second;
        world = owner.Call<v1::World>(get, Client::kConnectTimeout).value_or(world);
      }
      listing.Add(world);
    }
    return true;
  };
  RETURN_IF_ERROR(
      Client(call.connection).ForEachPage<v1::ListWorldsResponse>(v1::ListWorldsRequest(), add_page));
  return listing.Print();
}

struct ForkFlags {
  std::optional<int64_t> tick;

  void Declare(FlagSet& flags) {
    flags.Add("--tick T", &tick, "The tick to go back to; by default, the newest");
  }
};

absl::Status Fork(const Invocation& call, const ForkFlags& flags) {
  ASSIGN_OR_RETURN(auto request, RequestFor<v1::ForkWorldRequest>(call));
  request.set_world_id(call.arguments[1]);
  if (flags.tick) request.set_tick(*flags.tick);
  return CallAndPrint<v1::World>(call, request);
}

struct RecoverFlags {
  int64_t drop_frames = 0;

  void Declare(FlagSet& flags) {
    flags.Add("--drop-frames N", &drop_frames,
              "The most frames to give up, if the journal cannot be replayed");
  }
};

absl::Status Recover(const Invocation& call, const RecoverFlags& flags) {
  ASSIGN_OR_RETURN(auto request, RequestFor<v1::RecoverWorldRequest>(call));
  request.set_drop_frames(flags.drop_frames);
  return CallAndPrint<v1::World>(call, request);
}

absl::Status Step(const Invocation& call) {
  ASSIGN_OR_RETURN(int64_t left, ParseWholeNumber("N", call.arguments[1]));
  if (left == 0) return CallOnWorld<v1::GetWorldRequest>(call);
  ASSIGN_OR_RETURN(auto request, RequestFor<v1::StepWorldRequest>(call));
  Client client(call.connection);
  for (int64_t most = Limits().max_step_ticks;;) {
    request.set_ticks(std::min(left, most));
    const absl::StatusOr<v1::World> world = client.Call<v1::World>(request, absl::InfiniteDuration());
    // This server's limit may be lower. A call that it refuses changes nothing.
    if (absl::IsInvalidArgument(world.status()) && request.ticks() > 1) {
      most = request.ticks() / 2;
      continue;
    }
    RETURN_IF_ERROR(world.status());
    left -= request.ticks();
    if (left == 0) return PrintResource(call, *world);
  }
}

absl::Status DeleteWorld(const Invocation& call) {
  ASSIGN_OR_RETURN(const auto request, RequestFor<v1::DeleteWorldRequest>(call));
  return DeleteAndPrint(call, request, request.name());
}

std::string SchemaText(const v1::Schema& schema) {
  Table types;
  types.AddRow({"TYPE", "ROLE", "FIELDS"});
  for (const v1::RecordType& type : schema.types()) {
    const auto append = [](std::string* out, const v1::Field& field) {
      absl::StrAppend(out, field.name(), ": ", field.type(),
                      field.required() ? "" : " = " + ToText(field.default_value()));
    };
    types.AddRow({type.name(), EnumWord(*v1::RecordType::Role_descriptor(), type.role()),
                  absl::StrJoin(type.fields(), "; ", append)});
  }
  Table prototypes;
  prototypes.AddRow({"PROTOTYPE", "KIND", "COMPONENTS"});
  for (const v1::Prototype& prototype : schema.prototypes()) {
    prototypes.AddRow({prototype.id(), prototype.kind(), ComponentNames(prototype.components())});
  }
  return absl::StrCat(types.ToString(), "\n", prototypes.ToString());
}

absl::Status PrintSchema(const Invocation& call) {
  ASSIGN_OR_RETURN(const auto request, RequestFor<v1::GetSchemaRequest>(call));
  ASSIGN_OR_RETURN(const auto schema, Client(call.connection).Call<v1::Schema>(request));
  return call.Print(ToJson(schema), SchemaText(schema));
}

struct AdminLogFlags {
  std::string category;

  void Declare(FlagSet& flags) { flags.Add("--category TEXT", &category, "Only entries of this category"); }
};

absl::Status PrintLog(const Invocation& call, const AdminLogFlags& flags) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::ListLogEntriesRequest>(call));
  request.set_category(flags.category);
  return ListAndPrint(call, request, &v1::ListLogEntriesResponse::log_entries);
}

}  // namespace

std::vector<Subcommand> WorldCommands() {
  return CallingServer({
      {"world create", "NAME SCENE", "Make a world from a scene file", CreateWorld,
       "NAME is 1 to 63 lower-case letters, digits and hyphens. The server shortens a long list of\n"
       "faults; `tactus check SCENE` prints them all.\n"},
      {"world get", "NAME", "Print a world's tick, hash and entity count", CallOnWorld<v1::GetWorldRequest>},
      {"world list", "", "List worlds", ListWorlds},
      {"world pause", "NAME", "Stop a world's time", CallOnWorld<v1::PauseWorldRequest>},
      {"world resume", "NAME", "Let a world's time pass", CallOnWorld<v1::ResumeWorldRequest>},
      {"world step", "NAME N", "Run N ticks of a paused world", Step,
       "If it is interrupted, the ticks that ran stay.\n"},
      {"world fork", "NAME NEW", "Make a world from another's present or past", Fork,
       "NEW is paused if NAME is. By default a server retains ten minutes of ticks.\n"},
      {"world recover", "NAME", "Load a failed world from the store again", Recover,
       "If a crash left its journal under other game rules, it says how many frames an upgrade would "
       "drop.\n"},
      {"world delete", "NAME", "Remove a world, and keep its saves", DeleteWorld},
      {"world schema", "NAME", "Print a world's types and prototypes", PrintSchema},
      {"world log", "NAME", "Print who did what to a world", PrintLog},
  });
}

}  // namespace tactus::cli
