// The C API's functions for what a player sends: inputs, commands, views and markers.
#include <algorithm>
#include <cmath>
#include <optional>
#include "clients/c/core/calls.h"
#include "clients/c/core/field_path.h"
#include "sim/base/text.h"

namespace tactus::capi {
namespace {

std::optional<PlayerId> UnlessOwn(int64_t player) {
  return player == TACTUS_OWN_PLAYER ? std::nullopt : std::optional(player);
}

Status Send(Client& client, int64_t player, const RecordValue& command, uint64_t* sequence) {
  TACTUS_ASSIGN_OR_RETURN(const uint64_t given, (*client.source())->SendCommand(UnlessOwn(player), command));
  if (sequence != nullptr) *sequence = given;
  return {};
}

}  // namespace

extern "C" {

TACTUS_API tactus_code tactus_set_number(tactus_client client, const char* path, double value) {
  return WithWorld(client, [&](Client& self, ShownWorld& world) -> Status {
    TACTUS_ASSIGN_OR_RETURN(const FieldPath field, ParsePath(world, path));
    TACTUS_ASSIGN_OR_RETURN(RecordValue * draft, self.DraftOf(field.record()));
    return field.SetNumber(value, draft->lanes);
  });
}

TACTUS_API tactus_code tactus_set_text(tactus_client client, const char* path, const char* text) {
  return WithWorld(client, [&](Client& self, ShownWorld& world) -> Status {
    TACTUS_ASSIGN_OR_RETURN(const FieldPath field, ParsePath(world, path));
    TACTUS_ASSIGN_OR_RETURN(const std::string_view value, CheckText(text, "text"));
    TACTUS_ASSIGN_OR_RETURN(RecordValue * draft, self.DraftOf(field.record()));
    return field.SetText(value, draft->lanes, world.content());
  });
}

TACTUS_API tactus_code tactus_set_defaults(tactus_client client, const char* path) {
  return WithWorld(client, [&](Client& self, ShownWorld& world) -> Status {
    TACTUS_ASSIGN_OR_RETURN(const std::string_view text, CheckText(path, "path"));
    TACTUS_ASSIGN_OR_RETURN(const FieldPath field, FieldPath::ParseRecord(world.schema(), text));
    TACTUS_ASSIGN_OR_RETURN(RecordValue * draft, self.DraftOf(field.record()));
    field.SetDefaults(draft->lanes);
    return {};
  });
}

TACTUS_API tactus_code tactus_set_record(tactus_client client, uint32_t record, const int64_t* lanes,
                                         uint32_t count) {
  return WithWorld(client, [&](Client& self, ShownWorld& world) -> Status {
    TACTUS_ASSIGN_OR_RETURN(const RecordType* type, world.schema().Find(record));
    TACTUS_ASSIGN_OR_RETURN(RecordValue * draft, self.DraftOf(*type));
    if (count != type->lane_count)
      return InvalidArgument(Concat(type->name, " has ", type->lane_count, " lanes, not ", count));
    if (count > 0) TACTUS_RETURN_IF_ERROR(CheckPointer(lanes, "lanes"));
    std::copy_n(lanes, count, draft->lanes.begin());
    return {};
  });
}

TACTUS_API tactus_code tactus_send_input(tactus_client client, int64_t player) {
  return WithWorld(client, [&](Client& self, ShownWorld& world) -> Status {
    const RecordType* const type = world.content().game().input_type();
    if (type == nullptr) return FailedPrecondition("this game takes no input");
    return (*self.source())->SetInput(UnlessOwn(player), **self.DraftOf(*type));
  });
}

TACTUS_API tactus_code tactus_send_command(tactus_client client, int64_t player, const char* command,
                                           uint64_t* sequence) {
  return WithWorld(client, [&](Client& self, ShownWorld& world) -> Status {
    TACTUS_ASSIGN_OR_RETURN(const std::string_view name, CheckText(command, "command"));
    TACTUS_ASSIGN_OR_RETURN(const RecordType* type,
                            world.content().game().GetType(name, RecordRole::kCommand));
    RecordValue& draft = **self.DraftOf(*type);
    TACTUS_RETURN_IF_ERROR(Send(self, player, draft, sequence));
    draft.lanes = type->defaults;
    return {};
  });
}

TACTUS_API tactus_code tactus_set_view(tactus_client client, double x, double y, double z,
                                       tactus_entity follow, double radius) {
  return WithClient(client, [&](Client& self) -> Status {
    if (!(radius >= 0)) return InvalidArgument("a view's radius must not be negative");
    View view;
    TACTUS_ASSIGN_OR_RETURN(view.center.x, ToFixed("a view's center", x));
    TACTUS_ASSIGN_OR_RETURN(view.center.y, ToFixed("a view's center", y));
    TACTUS_ASSIGN_OR_RETURN(view.center.z, ToFixed("a view's center", z));
    if (const Result<Fixed> reach = ToFixed("radius", radius); reach.ok()) view.radius = *reach;
    if (follow != 0) view.follow = Entity::FromId(follow);
    self.options().session.view = view;
    if (const Result<OnlineSource*> source = self.online(); source.ok()) (*source)->SetView(view);
    return {};
  });
}

TACTUS_API tactus_code tactus_set_marker(tactus_client client, int32_t kind, tactus_entity target,
                                         tactus_bool skip_animation, uint64_t* sequence) {
  return WithWorld(client, [&](Client& self, ShownWorld& world) -> Status {
    if (kind != TACTUS_MARKER_SELECTED && kind != TACTUS_MARKER_FOLLOWED)
      return InvalidArgument(Concat("no kind of marker has the number ", kind));
    const ClearMarkerCommand clear{static_cast<MarkerKind>(kind), skip_animation != 0};
    const SetMarkerCommand set{Entity::FromId(target), clear.kind, clear.skip_animation};
    if ((*self.source())->status().player >= 0)
      return Send(self, TACTUS_OWN_PLAYER, target == 0 ? ToValue(clear) : ToValue(set), sequence);
    if (sequence != nullptr) *sequence = 0;
    if (target != 0) return world.own_markers().Set(*world.drawn().state, set);
    world.own_markers().Clear(*world.drawn().state, clear);
    return {};
  });
}

}  // extern "C"
}  // namespace tactus::capi
