// GhostSchema as the bytes that a handshake carries.
#include <algorithm>
#include <utility>

#include "sim/base/bytes.h"
#include "sim/base/text.h"
#include "sim/ecs/image/stored_type.h"
#include "sim/ghosts/model/ghost_schema.h"

namespace tactus {
namespace {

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
  out.Raw(internal::ShapeOf(component.type, component.is_buffer, component.enableable));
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
  component.lanes = internal::LaneRulesOf(type);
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
  if (internal::ShapeOf(game.Describe(*record), record->is_buffer(), record->options.enableable) !=
      internal::ShapeOf(component.type, component.is_buffer, component.enableable)) {
    return FailedPrecondition(Concat("the server's ", record->name, " has other fields than this build's"));
  }
  component.record = record;
  return {};
}

}  // namespace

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
