#include "sim/ecs/image/stored_schema.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "sim/base/text.h"
#include "sim/ecs/image/stored_type.h"
#include "sim/ecs/schema/value_check.h"

namespace tactus::internal {
namespace {

using Instruction = MigrationStep::Instruction;
using Kind = Instruction::Kind;

// Items' types are shared between copies, so one is copied before it is changed.
TypeInfo& EditElement(TypeInfo& container) {
  const auto copy = std::make_shared<TypeInfo>(*container.element);
  container.element = copy;
  return *copy;
}

Status ApplyToField(const Instruction& instruction, TypeInfo& record) {
  const auto field = std::ranges::find(record.fields, instruction.field, &FieldInfo::name);
  if (field == record.fields.end()) return {};
  if (instruction.kind == Kind::kDropField) {
    record.fields.erase(field);
  } else if (instruction.kind == Kind::kConvertField) {
    AllowConversion(*field);
  } else if (instruction.kind == Kind::kRenameValue) {
    TypeInfo* type = &field->type;
    while (type->element) type = &EditElement(*type);
    std::ranges::replace(type->enum_names, instruction.value, instruction.new_name);
  } else if (record.FindField(instruction.new_name) == nullptr) {
    field->name = instruction.new_name;
  } else {
    return FailedPrecondition(Concat(instruction.record, " already has a field ", Quote(instruction.new_name),
                                     ": rename or drop that one first"));
  }
  return {};
}

// To the type, and to every type inside it.
Status ApplyToType(const Instruction& instruction, TypeInfo& type) {
  if (type.element) return ApplyToType(instruction, EditElement(type));
  for (FieldInfo& field : type.fields) TACTUS_RETURN_IF_ERROR(ApplyToType(instruction, field.type));
  if (type.name != instruction.record || instruction.kind == Kind::kDropRecord) return {};
  if (instruction.kind != Kind::kRenameRecord) return ApplyToField(instruction, type);
  // A ProtoId's name is that of its prototype type, and so follows it.
  type.name = instruction.new_name;
  return {};
}

}  // namespace

Status DamagedImage(std::string_view what) { return DataLoss(Concat("the world image is damaged: ", what)); }

Status Unfit(const Status& cause) {
  return cause.ok() ? Status() : FailedPrecondition("the world does not fit this build: " + cause.message());
}

void StoredRecord::ReadLanes(ByteReader& in, std::vector<Lane>& lanes) const {
  const uint64_t count = is_buffer() ? in.AtMost(kMaxBufferItems) : 1;
  // Each lane takes a byte at least.
  const uint64_t size = count * type.lane_count;
  lanes.resize(static_cast<size_t>(size <= in.rest().size() ? size : in.Fail()));
  for (Lane& lane : lanes) lane = in.Signed();
}

Status StoredRecord::Convert(std::span<const Lane> stored, std::vector<Lane>& lanes) const {
  const size_t count = is_buffer() ? stored.size() / type.lane_count : 1;
  const size_t stride = current->lane_count;
  lanes.resize(count * stride);
  for (size_t i = 0; i < count; ++i) {
    TACTUS_RETURN_IF_ERROR(converter->Convert(stored.subspan(i * type.lane_count, type.lane_count),
                                              std::span(lanes).subspan(i * stride, stride)));
  }
  return {};
}

Status StoredSchema::Read(ByteReader& in) {
  for (size_t count = in.Count(); count > 0; --count) {
    StoredRecord record{.role =
                            static_cast<RecordRole>(in.AtMost(static_cast<uint64_t>(RecordRole::kEvent)))};
    record.type = ReadType(in);
    const bool in_order = records_.empty() || records_.back().type.name < record.type.name;
    if (!in.ok() || !in_order || record.type.kind != TypeKind::kRecord ||
        (record.is_buffer() && record.type.lane_count == 0))
      return DamagedImage("bad schema");
    records_.push_back(std::move(record));
  }
  if (const auto* migrations = game_.FindExtension<Migrations>()) {
    for (const auto& [version, step] : migrations->steps()) {
      if (version > version_)
        TACTUS_RETURN_IF_ERROR(
            Unfit(Apply(version, step).Within(Concat("the migration to version ", version))));
    }
  }
  for (StoredRecord& record : records_) TACTUS_RETURN_IF_ERROR(Unfit(Match(record)));
  return {};
}

Status StoredSchema::Apply(uint32_t version, const MigrationStep& step) {
  const auto find = [this](std::string_view name) -> StoredRecord* {
    const auto found = std::ranges::find_if(
        records_, [&](const StoredRecord& record) { return !record.dropped && record.type.name == name; });
    return found == records_.end() ? nullptr : &*found;
  };
  if (!step.hooks().empty()) {
    HookedStep& hooked = hooked_steps_.emplace_back(HookedStep{version, &step});
    hooked.before.reserve(records_.size());
    for (const StoredRecord& record : records_)
      hooked.before.push_back(record.dropped ? std::nullopt : std::optional(record.type));
  }
  for (const MigrationStep::Hook& hook : step.hooks()) {
    if (StoredRecord* record = find(hook.record)) record->hooked = true;
  }
  for (const Instruction& instruction : step.instructions()) {
    StoredRecord* const named = find(instruction.record);
    if (named != nullptr && instruction.kind == Kind::kDropRecord) named->dropped = true;
    if (named != nullptr && instruction.kind == Kind::kRenameRecord &&
        find(instruction.new_name) != nullptr) {
      return FailedPrecondition(Concat("there is already a record ", Quote(instruction.new_name),
                                       ": rename or drop that one first"));
    }
    for (StoredRecord& record : records_) {
      if (!record.dropped) TACTUS_RETURN_IF_ERROR(ApplyToType(instruction, record.type));
    }
  }
  return {};
}

Status StoredSchema::Match(StoredRecord& record) const {
  if (record.dropped) return {};
  record.current = game_.FindType(record.type.name);
  const auto refuse = [this](std::string_view cause, std::string_view record_name) {
    return FailedPrecondition(Concat(cause, Quote(record_name), Advice(),
                                     InstructionText("RenameRecord", {record_name, ""}), " or ",
                                     InstructionText("DropRecord", {record_name})));
  };
  if (record.current == nullptr || record.current->options.role != record.role)
    return refuse("the game has no such record as its ", record.type.name);
  // The game had a record of its own beside this built-in, and has it no more.
  if (std::ranges::count(records_, record.current, &StoredRecord::current) > 1)
    return refuse("the game has no record of its own named ", record.current->name);
  const Result<LaneConverter> converter = LaneConverter::Create(record.type, *record.current, Advice());
  if (converter.ok()) record.converter = *converter;
  return converter.status();
}

const StoredRecord* StoredSchema::ReadIndex(ByteReader& in) const {
  const uint64_t index = in.Unsigned();
  if (index >= records_.size()) in.Fail();
  return in.ok() ? &records_[static_cast<size_t>(index)] : nullptr;
}

Result<std::vector<RecordValue>> StoredSchema::Migrate(std::span<const StoredValue> values,
                                                       std::optional<Entity> id,
                                                       std::string_view prototype) const {
  std::vector<RecordValue> records;
  for (const StoredValue& value : values) {
    if (value.record->dropped) continue;
    records.push_back({.type = value.record->current, .enabled = value.enabled});
    TACTUS_RETURN_IF_ERROR(value.record->Convert(value.lanes, records.back().lanes));
  }
  for (const HookedStep& hooked : hooked_steps_) {
    std::vector<MigratingEntity::OldRecord> old;
    for (const StoredValue& value : values) {
      const std::optional<TypeInfo>& type =
          hooked.before[static_cast<size_t>(value.record - records_.data())];
      if (type) old.push_back({&*type, value.record->is_buffer(), value.lanes});
    }
    MigratingEntity entity(game_, id, prototype, old, records);
    for (const MigrationStep::Hook& hook : hooked.step->hooks()) {
      if (entity.Had(hook.record)) hook.run(entity);
      TACTUS_RETURN_IF_ERROR(
          entity.failure().Within(Concat("the hook of version ", hooked.version, " for ", hook.record)));
    }
  }
  return records;
}

std::string StoredSchema::Advice() const {
  if (version_ < game_.version())
    return Concat("; add to DefineGame: game.MigrateTo(", game_.version(), ").");
  const uint64_t next = uint64_t{version_} + 1;
  return Concat("; raise the game's version to ", next, ", and add to DefineGame: game.MigrateTo(", next,
                ").");
}

}  // namespace tactus::internal
