#include "services/rpc/resources.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "google/protobuf/util/time_util.h"
#include "services/rpc/names.h"
#include "services/rpc/value_writer.h"
#include "services/telemetry/metrics.h"
#include "sim/base/text.h"
#include "sim/ecs/components.h"
#include "sim/ecs/world_view.h"
#include "sim/ghosts/model/ghost_schema.h"

namespace tactus::rpc {
namespace {

using google::protobuf::util::TimeUtil;

// By RunState, RecordRole and Side.
constexpr std::array kStates = {v1::World::STATE_RUNNING, v1::World::STATE_PAUSED, v1::World::STATE_FAILED,
                                v1::World::STATE_IDLE, v1::World::STATE_ENDED};
constexpr std::array kRoles = {v1::RecordType::ROLE_PART,    v1::RecordType::ROLE_COMPONENT,
                               v1::RecordType::ROLE_BUFFER,  v1::RecordType::ROLE_SINGLETON,
                               v1::RecordType::ROLE_INPUT,   v1::RecordType::ROLE_PROTOTYPE,
                               v1::RecordType::ROLE_COMMAND, v1::RecordType::ROLE_EVENT};
constexpr std::array kSides = {v1::RecordType::SIDE_SHARED, v1::RecordType::SIDE_SERVER_ONLY,
                               v1::RecordType::SIDE_CLIENT_ONLY};

// A game can log any bytes, and a client refuses a message whose text is not UTF-8.
std::string ValidText(std::string_view text) {
  std::string valid;
  while (true) {
    const size_t length = ValidTextLength(text);
    valid.append(text.substr(0, length));
    if (length == text.size()) return valid;
    valid.append("\uFFFD");
    text.remove_prefix(length + 1);
  }
}

void WriteSettings(const Content& content, v1::World& out) {
  const WorldSettings& settings = content.settings();
  out.set_tick_rate(settings.tick_rate);
  out.set_dimensions(settings.dimensions);
  if (settings.bounds) {
    *out.mutable_bounds()->mutable_min() = ToProto(settings.bounds->min);
    *out.mutable_bounds()->mutable_max() = ToProto(settings.bounds->max);
  }
  out.set_game(content.game().name());
  out.set_game_version(content.game().version());
  out.set_rules_version(kRulesVersion);
}

v1::ClientMode ModeToProto(ClientMode mode) {
  return static_cast<v1::ClientMode>(static_cast<int>(mode) + v1::CLIENT_MODE_GHOST);
}

void WriteMatch(const WorldInfo& info, v1::World& out) {
  for (const netplay::PlayerInfo& player : info.players) {
    v1::Player& described = *out.add_players();
    described.set_player(player.player);
    if (player.mode) described.set_mode(ModeToProto(*player.mode));
  }
  out.set_desync_count(info.desync_count);
  if (!info.result.ended) return;
  v1::MatchResult& result = *out.mutable_result();
  if (info.result.winner) result.set_winner(*info.result.winner);
  if (info.result.winning_team) result.set_winning_team(*info.result.winning_team);
  result.set_reason(info.result.reason.view());
}

void WriteFieldList(const ValueWriter& writer, const TypeInfo& record,
                    google::protobuf::RepeatedPtrField<v1::Field>& out) {
  for (const FieldInfo& field : record.fields) {
    const TypeInfo* held = &field.type;
    while (held->element != nullptr) held = held->element.get();
    const FieldOptions& options = field.options;
    v1::Field& described = *out.Add();
    described.set_name(field.name);
    described.set_type(TypeName(field.type));
    writer.Write(field.type, field.In(std::span(record.defaults)), *described.mutable_default_value());
    described.set_required(options.required);
    if (options.min != FieldOptions().min) writer.Write(*held, {&options.min, 1}, *described.mutable_min());
    if (options.max != FieldOptions().max) writer.Write(*held, {&options.max, 1}, *described.mutable_max());
    described.set_deadline(options.deadline != DeadlineKind::kNone);
    described.mutable_enum_names()->Add(held->enum_names.begin(), held->enum_names.end());
    WriteFieldList(writer, *held, *described.mutable_fields());
  }
}

void Write(SendRule rule, v1::SendRule& out) {
  out.set_send_to(EnumNames(rule.audience)[static_cast<size_t>(rule.audience)]);
  out.set_only_for(EnumNames(rule.mode)[static_cast<size_t>(rule.mode)]);
}

// Those of its lanes that can be quantised at all must agree.
int32_t CommonSteps(std::span<const LaneRule> lanes) {
  std::optional<uint32_t> steps;
  for (const LaneRule& lane : lanes) {
    if (lane.kind != LaneKind::kPlain) steps = steps.value_or(lane.steps) == lane.steps ? lane.steps : 0;
  }
  return static_cast<int32_t>(steps.value_or(0));
}

void WriteReplication(const GhostComponent& component, v1::RecordType& out) {
  Write(component.send, *out.mutable_send());
  for (v1::Field& described : *out.mutable_fields()) {
    const FieldInfo& field = *component.type.FindField(described.name());
    const std::span<const LaneRule> lanes = field.In(std::span(component.lanes));
    Write(field.options.send, *described.mutable_send());
    described.set_steps(CommonSteps(lanes));
    described.set_interpolated(std::ranges::any_of(lanes, &LaneRule::interpolated));
  }
}

void WritePrototypes(const Content& content, v1::Schema& out) {
  const ValueWriter writer(content);
  for (const EntityPrototype& prototype : content.entity_prototypes()) {
    v1::Prototype& described = *out.add_prototypes();
    described.set_kind("entity");
    described.set_id(prototype.id);
    described.set_display_name(prototype.name);
    writer.WriteComponents(prototype.components, *described.mutable_components());
    for (const EntityProtoId child : prototype.children) described.add_children(content.Find(child)->id);
  }
  for (const auto& [id, value] : content.data_prototypes()) {
    v1::Prototype& described = *out.add_prototypes();
    described.set_kind(content.game().NameOf(*value.type));
    described.set_id(id);
    writer.WriteFields(*value.type, value.lanes, *described.mutable_fields());
  }
}

}  // namespace

std::string HashText(uint64_t hash) { return absl::StrCat(absl::Hex(hash, absl::kZeroPad16)); }

v1::Vector ToProto(Vec3 vector) {
  v1::Vector out;
  out.set_x(vector.x.ToDouble());
  out.set_y(vector.y.ToDouble());
  out.set_z(vector.z.ToDouble());
  return out;
}

v1::World ToProto(const WorldInfo& info) {
  v1::World world;
  world.set_name(NameOfWorld(info.id));
  world.set_state(kStates[static_cast<size_t>(info.state)]);
  world.set_failure(ValidText(info.failure));
  world.set_epoch(info.epoch);
  world.set_frame(info.frame);
  world.set_tick(info.tick);
  world.set_oldest_tick(info.oldest_tick);
  if (info.hash) world.set_hash(HashText(*info.hash));
  world.set_entity_count(info.entity_count);
  world.set_viewer_count(info.viewer_count);
  WriteMatch(info, world);
  if (info.content != nullptr) WriteSettings(*info.content, world);
  return world;
}

v1::WorldStats ToProto(const WorldStats& stats) {
  v1::WorldStats out;
  out.set_mean_tick_seconds(Seconds(stats.mean_tick));
  out.set_max_tick_seconds(Seconds(stats.max_tick));
  out.set_mean_lateness_seconds(Seconds(stats.mean_lateness));
  out.set_max_lateness_seconds(Seconds(stats.max_lateness));
  out.set_skipped_ticks(stats.skipped_ticks);
  out.set_sent_bytes(stats.sent_bytes);
  for (const SystemTime& system : stats.systems) {
    v1::SystemTime& described = *out.add_systems();
    described.set_name(system.name);
    described.set_mean_seconds(Seconds(system.mean));
  }
  for (const StreamStats& client : stats.clients) {
    v1::ClientStats& described = *out.add_clients();
    if (client.player) described.set_player(*client.player);
    described.set_mode(ModeToProto(client.mode));
    described.set_watcher(client.watcher);
    described.set_connected_seconds(Seconds(client.connected));
    described.set_sent_bytes(client.sent_bytes);
    described.set_late_inputs(client.late_inputs);
    // The API numbers them from 1.
    described.set_transport(static_cast<v1::Transport>(static_cast<int>(client.carrier) + 1));
    described.set_round_trip_seconds(Seconds(client.round_trip));
    described.set_loss(client.loss);
    described.set_fallbacks(client.fallbacks);
  }
  return out;
}

v1::Save ToProto(const SaveRecord& record) {
  v1::Save save;
  save.set_name(NameOfSave(record.world, record.id));
  *save.mutable_create_time() = TimeUtil::NanosecondsToTimestamp(absl::ToUnixNanos(record.create_time));
  save.set_epoch(record.epoch);
  save.set_frame(record.frame);
  save.set_tick(record.tick);
  save.set_hash(HashText(record.hash));
  save.set_entity_count(record.entity_count);
  save.set_paused(record.paused);
  save.set_size_bytes(record.size_bytes);
  save.set_of_deleted_world(record.of_deleted_world);
  return save;
}

v1::LogEntry ToProto(const LogRecord& record) {
  v1::LogEntry entry;
  entry.set_id(record.id);
  *entry.mutable_create_time() = TimeUtil::NanosecondsToTimestamp(absl::ToUnixNanos(record.create_time));
  entry.set_epoch(record.epoch);
  entry.set_tick(record.tick);
  entry.set_category(ValidText(record.category));
  entry.set_message(ValidText(record.message));
  return entry;
}

v1::Entity DescribeEntity(std::string_view world, const WorldState& state, Entity entity) {
  v1::Entity described;
  described.set_name(NameOfEntity(world, entity));
  described.set_id(entity.id());
  if (!state.IsAlive(entity)) return described;
  if (const EntityPrototype* prototype = state.PrototypeOf(entity)) described.set_prototype(prototype->id);
  described.set_display_name(state.Name(entity));
  described.set_paused(WorldView(state).IsPaused(entity));
  ValueWriter(state.content()).WriteComponents(state.ReadAll(entity), *described.mutable_components());
  return described;
}

v1::Schema DescribeSchema(std::string_view world, const Content& content) {
  v1::Schema schema;
  schema.set_name(NameOfWorld(world) + "/schema");
  const Result<std::shared_ptr<const GhostSchema>> ghosts = GhostSchema::Create(content);
  for (const RecordType* type : content.game().types()) {
    v1::RecordType& described = *schema.add_types();
    described.set_name(content.game().NameOf(*type));
    described.set_role(kRoles[static_cast<size_t>(type->options.role)]);
    described.set_side(kSides[static_cast<size_t>(type->options.side)]);
    described.set_enableable(type->options.enableable);
    described.set_managed(type->options.managed);
    WriteFieldList(ValueWriter(content), *type, *described.mutable_fields());
    if (const auto index = ghosts.ok() ? (*ghosts)->FindComponent(*type) : std::nullopt)
      WriteReplication((*ghosts)->components()[*index], described);
  }
  WritePrototypes(content, schema);
  return schema;
}

}  // namespace tactus::rpc
