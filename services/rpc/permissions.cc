#include "services/rpc/permissions.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "google/protobuf/descriptor.h"
#include "services/base/status.h"
#include "tactus/v1/marker_service.pb.h"
#include "tactus/v1/world_service.pb.h"

namespace tactus::rpc {
namespace {

using google::protobuf::DynamicCastMessage;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Where a request names what it acts on.
enum class Scope : uint8_t {
  kNothing,
  kName,
  kParent,
  kWorldId,
  kEntityName,
  kParentAndPlayer,
  kHello,   // FitHello checks it.
  kServer,  // It reaches beyond any one world.
};

struct Rule {
  std::string_view method;
  Role least;
  Scope scope;
};

using enum Role;
using enum Scope;

constexpr auto kRules = std::to_array<Rule>({
    {"GetCaller", kSpectator, kNothing},
    {"GetWorld", kSpectator, kName},
    {"GetSchema", kSpectator, kName},
    {"Play", kSpectator, kHello},
    {"StreamSnapshots", kSpectator, kHello},

    {"SetMarker", kPlayer, kParentAndPlayer},
    {"ClearMarker", kPlayer, kParentAndPlayer},
    {"QueryMarkers", kPlayer, kParentAndPlayer},

    {"CreateWorld", kAdmin, kWorldId},
    {"ListWorlds", kAdmin, kServer},
    {"ForkWorld", kAdmin, kServer},
    {"DeleteWorld", kAdmin, kName},
    {"PauseWorld", kAdmin, kName},
    {"ResumeWorld", kAdmin, kName},
    {"StepWorld", kAdmin, kName},
    {"RecoverWorld", kAdmin, kName},
    {"GetPastSnapshot", kAdmin, kName},
    {"ListLogEntries", kAdmin, kParent},
    {"SpawnEntities", kAdmin, kParent},
    {"UpdateEntity", kAdmin, kEntityName},
    {"DespawnEntities", kAdmin, kParent},
    {"GetEntity", kAdmin, kName},
    {"ListEntities", kAdmin, kParent},
    {"CreateSave", kAdmin, kParent},
    {"ListSaves", kAdmin, kParent},
    {"RestoreSave", kAdmin, kName},
    {"DeleteSave", kAdmin, kName},
    {"ExportSave", kAdmin, kName},
    {"ImportSave", kAdmin, kName},
    {"ExportReplay", kAdmin, kName},
});

template <class... Parts>
absl::Status Denied(const Parts&... parts) {
  return absl::PermissionDeniedError(absl::StrCat(parts...));
}

absl::StatusOr<Scope> ScopeOf(const Caller& caller, std::string_view method) {
  const auto rule = std::ranges::find(kRules, method, &Rule::method);
  if (rule == kRules.end()) return Denied("nobody may call ", method);
  if (caller.role < rule->least) return Denied("a ", NameOf(caller.role), " may not call ", method);
  if (rule->scope == kServer && !caller.world.empty())
    return Denied(method, " needs a token for every world");
  return rule->scope;
}

absl::Status CheckWorld(const Caller& caller, std::string_view world) {
  if (caller.world.empty() || caller.world == world) return absl::OkStatus();
  return Denied("the token is only for world '", caller.world, "'");
}

// Of `worlds/NAME`, or of anything under it.
absl::Status CheckName(const Caller& caller, std::string_view name) {
  return CheckWorld(caller, absl::ConsumePrefix(&name, "worlds/") ? name.substr(0, name.find('/')) : "");
}

// Empty if it has no such field.
std::string TextOf(const Message& request, std::string_view name) {
  const FieldDescriptor* const field = request.GetDescriptor()->FindFieldByName(name);
  return field == nullptr ? "" : request.GetReflection()->GetString(request, field);
}

absl::Status CheckPlayer(const Caller& caller, std::optional<int64_t> player) {
  if (caller.is_admin() || player == caller.player) return absl::OkStatus();
  return caller.player ? Denied("the token is only for player ", *caller.player)
                       : Denied("a spectator may not name a player");
}

absl::Status CheckMarkerRequest(const Caller& caller, const Message& request) {
  const auto* const query = DynamicCastMessage<v1::QueryMarkersRequest>(&request);
  if (query == nullptr) {
    const FieldDescriptor* const field = request.GetDescriptor()->FindFieldByName("player");
    return CheckPlayer(caller, request.GetReflection()->GetInt64(request, field));
  }
  if (query->has_camera() && !caller.is_admin())
    return Denied("a player may not give a camera, since markers stack on icons that it may not see");
  return CheckPlayer(caller, query->has_player() ? std::optional(query->player()) : std::nullopt);
}

}  // namespace

absl::Status CheckMethod(const Caller& caller, std::string_view method) {
  return ScopeOf(caller, method).status();
}

absl::Status CheckRequest(const Caller& caller, std::string_view method, const Message& request) {
  ASSIGN_OR_RETURN(const Scope scope, ScopeOf(caller, method));
  switch (scope) {
    case kNothing:
    case kServer:
      return absl::OkStatus();
    case kName:
      return CheckName(caller, TextOf(request, "name"));
    case kParent:
      return CheckName(caller, TextOf(request, "parent"));
    case kWorldId:
      return CheckWorld(caller, TextOf(request, "world_id"));
    case kEntityName:
      return CheckName(caller, DynamicCastMessage<v1::UpdateEntityRequest>(request).entity().name());
    case kParentAndPlayer:
      RETURN_IF_ERROR(CheckName(caller, TextOf(request, "parent")));
      return CheckMarkerRequest(caller, request);
    case kHello:
      break;
  }
  return Denied(method, " is a stream");
}

absl::Status FitHello(const Caller& caller, netplay::Hello& hello) {
  RETURN_IF_ERROR(CheckWorld(caller, hello.world));
  if (caller.is_admin()) return absl::OkStatus();
  if (hello.player) RETURN_IF_ERROR(CheckPlayer(caller, hello.player));
  // A team sees its own ghosts, so choosing one is seeing them.
  if (hello.team && hello.team != caller.team)
    return caller.team ? Denied("the token is only for team ", *caller.team)
                       : Denied("the token has no team");
  hello.player = caller.player;
  hello.team = caller.team;
  hello.may_see_everything = caller.whole_world;
  hello.owns_seat = caller.player.has_value();
  return absl::OkStatus();
}

}  // namespace tactus::rpc
