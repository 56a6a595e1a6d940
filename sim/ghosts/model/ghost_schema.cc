#include "sim/ghosts/model/ghost_schema.h"

#include <algorithm>
#include <utility>

#include "sim/base/bytes.h"
#include "sim/base/hasher.h"
#include "sim/base/text.h"
#include "sim/ecs/image/stored_type.h"

namespace tactus {
namespace {

// A field's options reach all that it holds, unless an inner field has its own.
void FillRules(const TypeInfo& type, LaneRule rule, std::span<LaneRule> lanes) {
  switch (type.kind) {
    case TypeKind::kFixed:
      lanes[0] = {LaneKind::kFixed, 0, rule.interpolated, rule.steps};
      return;
    case TypeKind::kAngle:
      lanes[0] = {LaneKind::kAngle, 0, rule.interpolated, rule.steps};
      return;
    case TypeKind::kTimeSpan:
      lanes[0] = {LaneKind::kTime, 0, false, rule.steps};
      return;
    case TypeKind::kVec2:
    case TypeKind::kVec3:
      for (size_t i = 0; i < lanes.size(); ++i)
        lanes[i] = {LaneKind::kFixed, static_cast<uint8_t>(i + 1), rule.interpolated, rule.steps};
      return;
    default:
      break;
  }
  for (size_t at = 1; type.element && at < lanes.size(); at += type.element->lane_count) {
    FillRules(*type.element, rule, lanes.subspan(at, type.element->lane_count));
  }
  for (const FieldInfo& field : type.fields) {
    const FieldOptions& own = field.options;
    FillRules(field.type,
              {.interpolated = rule.interpolated || own.interpolated,
               .steps = own.steps != 0 ? own.steps : rule.steps},
              field.In(lanes));
  }
}

bool HasSendRules(const TypeInfo& type) {
  if (type.element) return HasSendRules(*type.element);
  return std::ranges::any_of(type.fields, [](const FieldInfo& field) {
    return field.options.send.audience != Audience::kAll || field.options.send.mode != SendFor::kAny ||
           HasSendRules(field.type);
  });
}

GhostComponent Describe(const Game& game, const RecordType& record) {
  GhostComponent component{game.Describe(record),         record.is_buffer(),
                           record.options.enableable,     record.options.send,
                           internal::LaneRulesOf(record), &record};
  std::ranges::stable_sort(component.type.fields, std::less(), &FieldInfo::first_lane);
  return component;
}

// `field` is empty for the whole component.
Status ApplyOverride(const SendOverride& change, std::string_view field_name, GhostComponent& component) {
  SendRule* send = &component.send;
  std::span<LaneRule> lanes = component.lanes;
  if (!field_name.empty()) {
    const auto field = std::ranges::find(component.type.fields, field_name, &FieldInfo::name);
    if (field == component.type.fields.end()) {
      std::vector<std::string_view> names;
      names.reserve(component.type.fields.size());
      for (const FieldInfo& other : component.type.fields) names.push_back(other.name);
      return InvalidArgument(
          Concat(component.type.name, " has no field ", Quote(field_name), DidYouMean(field_name, names)));
    }
    send = &field->options.send;
    lanes = field->In(lanes);
  }
  // Orders are fields of their components, and a scene that names an audience for one means its orders too.
  for (FieldInfo& field : component.type.fields) {
    Audience& audience = field.options.send.audience;
    if (field_name.empty() && change.send_to && audience == Audience::kTeamIfOwned) audience = Audience::kAll;
  }
  *send = {change.send_to.value_or(send->audience), change.only_for.value_or(send->mode)};
  const auto is_plain = [](const LaneRule& lane) { return lane.kind == LaneKind::kPlain; };
  if (change.steps.value_or(0) != 0 && std::ranges::all_of(lanes, is_plain))
    return InvalidArgument(
        Concat(Quote(change.path.view()), " has no Fixed, vector, Angle or TimeSpan to quantise"));
  for (LaneRule& lane : lanes) {
    if (!is_plain(lane)) lane.steps = change.steps.value_or(lane.steps);
  }
  return {};
}

Status ApplyOverride(const SendOverride& change, std::vector<GhostComponent>& components) {
  const auto [name, field] = SplitFieldPath(change.path.view());
  std::vector<std::string_view> names;
  for (GhostComponent& component : components) {
    if (component.type.name == name || component.record->full_name == name)
      return ApplyOverride(change, field, component);
    names.push_back(component.type.name);
  }
  return InvalidArgument(Concat("no replicated component is named ", Quote(name), DidYouMean(name, names)));
}

Status CheckRules(const GhostComponent& component) {
  if (component.type.lane_count > GhostSchema::kMaxComponentLanes)
    return InvalidArgument(component.type.name + " is too large to replicate");
  for (const FieldInfo& field : component.type.fields) {
    const std::string path = Concat(component.type.name, ".", field.name);
    if (HasSendRules(field.type))
      return InvalidArgument(
          path + ": SendTo and OnlyFor apply to a component's own fields, not to those inside them");
    for (const LaneRule& lane : field.In(std::span(component.lanes))) {
      if (Quantizer::Allows(lane.kind, lane.steps)) continue;
      return InvalidArgument(Concat(path, " cannot have ", lane.steps,
                                    " steps: the most is 65536, and an angle needs a power of two from 2"));
    }
  }
  return {};
}

}  // namespace

bool IsReplicated(const RecordType& type) {
  return internal::LivesOnEntities(type.options.role) && type.options.side == Side::kShared;
}

uint64_t ReplicatedTypesHash(const Game& game) {
  Hasher hasher;
  for (const RecordType* type : game.types()) {
    if (IsReplicated(*type))
      hasher.AddBytes(internal::ShapeOf(game.Describe(*type), type->is_buffer(), type->options.enableable));
  }
  return hasher.Finish() | 1;
}

std::vector<LaneRule> internal::LaneRulesOf(const TypeInfo& type) {
  std::vector<LaneRule> lanes(type.lane_count);
  FillRules(type, {}, lanes);
  return lanes;
}

std::string internal::ShapeOf(const TypeInfo& type, bool is_buffer, bool enableable) {
  std::string bytes;
  ByteWriter out(bytes);
  WriteType(type, out);
  out.Unsigned((is_buffer ? 1 : 0) | (enableable ? 2 : 0));
  return bytes;
}

Result<std::shared_ptr<const GhostSchema>> GhostSchema::Create(const Content& content) {
  std::shared_ptr<GhostSchema> schema(new GhostSchema());
  schema->tick_rate_ = content.settings().tick_rate;
  schema->dimensions_ = content.settings().dimensions;
  for (const RecordType* type : content.game().types()) {
    if (IsReplicated(*type)) schema->components_.push_back(Describe(content.game(), *type));
  }
  if (schema->components_.size() > kMaxComponents)
    return InvalidArgument(Concat("a game can replicate at most ", kMaxComponents, " components"));
  for (const SendOverride& change : content.settings().replication.overrides) {
    TACTUS_RETURN_IF_ERROR(ApplyOverride(change, schema->components_).Within("replication: overrides"));
  }
  for (const GhostComponent& component : schema->components_) TACTUS_RETURN_IF_ERROR(CheckRules(component));

  for (const EntityPrototype& prototype : content.entity_prototypes()) {
    GhostPrototype& published = schema->prototypes_.emplace_back(GhostPrototype{prototype.id});
    for (const RecordValue& value : prototype.components) {
      if (const auto index = schema->FindComponent(*value.type))
        published.values.push_back({*index, value.lanes, value.enabled});
    }
    std::ranges::sort(published.values, std::less(), &GhostPrototype::Value::component);
  }
  return schema;
}

std::optional<uint32_t> GhostSchema::FindComponent(const RecordType& type) const {
  // A built-in goes by its full name only if the game's own record has the short one.
  std::optional<uint32_t> index = FindComponent(type.full_name);
  if (!index) index = FindComponent(type.name);
  const RecordType* found = index ? components_[*index].record : nullptr;
  return found == nullptr || found == &type ? index : std::nullopt;
}

std::optional<uint32_t> GhostSchema::FindComponent(std::string_view name) const {
  const auto name_of = [](const GhostComponent& component) { return std::string_view(component.type.name); };
  const auto found = std::ranges::lower_bound(components_, name, std::less(), name_of);
  if (found == components_.end() || name_of(*found) != name) return std::nullopt;
  return static_cast<uint32_t>(found - components_.begin());
}

}  // namespace tactus
