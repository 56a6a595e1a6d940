#include "sim/ghosts/model/ghost_schema.h"

#include <algorithm>
#include <utility>

#include "sim/base/bytes.h"
#include "sim/base/hasher.h"
#include "sim/base/text.h"
#include "sim/ecs/image/stored_type.h"

namespace tactus {
namespace {

LaneKind LaneKindOf(TypeKind kind) {
  if (kind == TypeKind::kFixed || kind == TypeKind::kVec2 || kind == TypeKind::kVec3) return LaneKind::kFixed;
  if (kind == TypeKind::kAngle) return LaneKind::kAngle;
  return kind == TypeKind::kTimeSpan ? LaneKind::kTime : LaneKind::kPlain;
}

// For a value that starts at lane `first`. A field's options reach all that it holds, unless an inner field
// has its own.
void FillRules(const TypeInfo& type, uint32_t first, LaneRule outer, std::span<LaneRule> lanes) {
  const LaneKind kind = LaneKindOf(type.kind);
  for (uint32_t i = 0; kind != LaneKind::kPlain && i < type.lane_count; ++i) {
    const auto axis = static_cast<uint8_t>(type.lane_count == 1 ? 0 : i + 1);
    lanes[first + i] = {kind, axis, outer.interpolated && kind != LaneKind::kTime, outer.steps,
                        outer.count_lane};
  }
  if (type.element) outer.count_lane = first;
  for (uint32_t at = 1; type.element && at < type.lane_count; at += type.element->lane_count)
    FillRules(*type.element, first + at, outer, lanes);
  for (const FieldInfo& field : type.fields) {
    LaneRule inner = outer;
    inner.interpolated |= field.options.interpolated;
    if (field.options.steps != 0) inner.steps = field.options.steps;
    FillRules(field.type, first + field.first_lane, inner, lanes);
  }
}

bool HasSendRule(const FieldInfo& field) {
  return field.options.send.audience != Audience::kAll || field.options.send.mode != SendFor::kAny;
}

GhostComponent Describe(const Game& game, const RecordType& record) {
  GhostComponent component{game.Describe(record), record.is_buffer(),  record.options.enableable,
                           record.options.send,   LaneRulesOf(record), &record};
  std::ranges::stable_sort(component.type.fields, std::less(), &FieldInfo::first_lane);
  return component;
}

// Equal for two types exactly when they have the same name, fields and lanes.
std::string ShapeOf(const TypeInfo& type, bool is_buffer, bool enableable) {
  std::string bytes;
  ByteWriter out(bytes);
  internal::WriteType(type, out);
  out.Unsigned((is_buffer ? 1 : 0) | (enableable ? 2 : 0));
  return bytes;
}

std::string ShapeOf(const Game& game, const RecordType& record) {
  return ShapeOf(game.Describe(record), record.is_buffer(), record.options.enableable);
}

// `field_name` is empty for the whole component.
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
    if (field.type.AnyField([](const FieldInfo& inner) { return HasSendRule(inner); }))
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

// The schema as the bytes that a handshake carries.

void WriteSendRule(SendRule rule, ByteWriter& out) {
  // Every client's layout has a place for what depends on the team, which is all that a decoder must know.
  out.Unsigned(static_cast<uint64_t>(rule.DependsOnTeam() ? Audience::kAll : rule.audience));
  out.Unsigned(static_cast<uint64_t>(rule.mode));
}

SendRule ReadSendRule(ByteReader& in) {
  // A braced list is evaluated from left to right.
  return {static_cast<Audience>(in.AtMost(static_cast<uint64_t>(Audience::kNobody))),
          static_cast<SendFor>(in.AtMost(static_cast<uint64_t>(SendFor::kInterpolated)))};
}

void WriteComponent(const GhostComponent& component, ByteWriter& out) {
  out.Raw(ShapeOf(component.type, component.is_buffer, component.enableable));
  WriteSendRule(component.send, out);
  for (const FieldInfo& field : component.type.fields) WriteSendRule(field.options.send, out);
  for (size_t lane = 0; lane < component.lanes.size(); ++lane) {
    out.Signed(component.type.defaults[lane]);
    out.Unsigned(component.lanes[lane].steps * 2 + (component.lanes[lane].interpolated ? 1 : 0));
  }
}

// Every part of a type must have a lane, so that the work of walking it follows its lanes.
bool HasEmptyPart(const TypeInfo& type) {
  if (type.element) return type.element->lane_count == 0 || HasEmptyPart(*type.element);
  return std::ranges::any_of(type.fields, [](const FieldInfo& field) {
    return field.type.lane_count == 0 || HasEmptyPart(field.type);
  });
}

GhostComponent ReadComponent(ByteReader& in) {
  GhostComponent component{.type = internal::ReadType(in)};
  TypeInfo& type = component.type;
  const uint64_t flags = in.AtMost(2);
  component.is_buffer = flags == 1;
  component.enableable = flags == 2;
  const bool fits = type.lane_count <= std::min(GhostSchema::kMaxComponentLanes, in.rest().size());
  if (!fits || type.kind != TypeKind::kRecord || HasEmptyPart(type) ||
      (component.is_buffer && type.lane_count == 0))
    in.Fail();
  if (!in.ok()) return {};
  component.lanes = LaneRulesOf(type);
  component.send = ReadSendRule(in);
  for (FieldInfo& field : type.fields) field.options.send = ReadSendRule(in);
  for (LaneRule& lane : component.lanes) {
    type.defaults.push_back(in.Signed());
    const uint64_t rule = in.AtMost(2 * Quantizer::kMaxSteps + 1);
    lane.steps = static_cast<uint32_t>(rule / 2);
    lane.interpolated = rule % 2 == 1;
    if (!Quantizer::Allows(lane.kind, lane.steps)) in.Fail();
  }
  return component;
}

GhostPrototype ReadPrototype(ByteReader& in, std::span<const GhostComponent> components) {
  GhostPrototype prototype{.id = std::string(in.Text())};
  for (size_t count = in.Count(); count > 0 && in.ok(); --count) {
    const uint64_t index = in.Unsigned();
    if (index >= components.size() ||
        (!prototype.values.empty() && index <= prototype.values.back().component))
      in.Fail();
    if (!in.ok()) break;
    const GhostComponent& component = components[static_cast<size_t>(index)];
    GhostPrototype::Value value{.component = static_cast<uint32_t>(index), .enabled = in.AtMost(1) == 1};
    const size_t stride = component.type.lane_count;
    const auto items = static_cast<size_t>(component.is_buffer ? in.AtMost(in.rest().size() / stride) : 1);
    for (size_t i = 0; i < items * stride && in.ok(); ++i) value.lanes.push_back(in.Signed());
    prototype.values.push_back(std::move(value));
  }
  return prototype;
}

Status Bind(const Game& game, GhostComponent& component) {
  const RecordType* record = game.FindType(component.type.name);
  if (record == nullptr || !IsReplicated(*record)) {
    return FailedPrecondition(
        Concat("the server replicates ", Quote(component.type.name), ", which this build lacks"));
  }
  if (ShapeOf(game, *record) != ShapeOf(component.type, component.is_buffer, component.enableable)) {
    return FailedPrecondition(Concat("the server's ", record->name, " has other fields than this build's"));
  }
  component.record = record;
  return {};
}

}  // namespace

bool IsReplicated(const RecordType& type) {
  return internal::LivesOnEntities(type.options.role) && type.options.side == Side::kShared;
}

uint64_t ReplicatedTypesHash(const Game& game) {
  Hasher hasher;
  for (const RecordType* type : game.types()) {
    if (IsReplicated(*type)) hasher.AddBytes(ShapeOf(game, *type));
  }
  return hasher.Finish() | 1;
}

std::vector<LaneRule> LaneRulesOf(const TypeInfo& type) {
  std::vector<LaneRule> lanes(type.lane_count);
  FillRules(type, 0, {}, lanes);
  return lanes;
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

std::string GhostSchema::Encode() const {
  std::string bytes;
  ByteWriter out(bytes);
  out.Unsigned(kPackedFormat);
  out.Unsigned(static_cast<uint64_t>(tick_rate_));
  out.Unsigned(static_cast<uint64_t>(dimensions_));
  out.Unsigned(components_.size());
  for (const GhostComponent& component : components_) WriteComponent(component, out);
  out.Unsigned(prototypes_.size());
  for (const GhostPrototype& prototype : prototypes_) {
    out.Text(prototype.id);
    out.Unsigned(prototype.values.size());
    for (const GhostPrototype::Value& value : prototype.values) {
      const GhostComponent& component = components_[value.component];
      out.Unsigned(value.component);
      out.Unsigned(value.enabled ? 1 : 0);
      if (component.is_buffer) out.Unsigned(value.lanes.size() / component.type.lane_count);
      for (const Lane lane : value.lanes) out.Signed(lane);
    }
  }
  return bytes;
}

Result<std::shared_ptr<const GhostSchema>> GhostSchema::Decode(std::string_view bytes, const Game* game) {
  ByteReader in(bytes);
  const uint64_t format = in.Unsigned();
  if (format == 0) in.Fail();
  if (format > kPackedFormat) {
    return FailedPrecondition(
        Concat("the server sends PACKED format ", format, ", and this build reads up to ", kPackedFormat));
  }
  std::shared_ptr<GhostSchema> schema(new GhostSchema());
  schema->tick_rate_ = static_cast<int32_t>(in.AtMost(1000));
  schema->dimensions_ = static_cast<int32_t>(in.AtMost(3));
  if (!TimeSpan::TickLength(schema->tick_rate_) || schema->dimensions_ < 2) in.Fail();
  std::vector<GhostComponent>& components = schema->components_;
  for (uint64_t count = in.AtMost(kMaxComponents); count > 0 && in.ok(); --count) {
    components.push_back(ReadComponent(in));
    if (components.size() > 1 && components.back().type.name <= components[components.size() - 2].type.name)
      in.Fail();
  }
  for (size_t count = in.Count(); count > 0 && in.ok(); --count)
    schema->prototypes_.push_back(ReadPrototype(in, components));
  if (!in.ok() || !in.rest().empty()) return DataLoss("the ghost schema is damaged");
  for (GhostComponent& component : components) {
    if (game != nullptr) TACTUS_RETURN_IF_ERROR(Bind(*game, component));
  }
  return schema;
}

}  // namespace tactus
