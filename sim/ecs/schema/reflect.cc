#include "sim/ecs/schema/reflect.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <utility>
#include <vector>

#include "sim/base/text.h"
#include "sim/ecs/schema/earlier_layout.h"

namespace tactus::internal {
namespace {

// Summed, so that the order of declaration does not matter.
uint64_t Signature(const TypeInfo& type) {
  if (type.element) return Signature(*type.element);
  uint64_t signature = 0;
  for (const FieldInfo& field : type.fields)
    signature += NameHash(field.name) * (2 * Signature(field.type) + 1);
  return signature;
}

void AppendEntityLanes(const TypeInfo& type, uint32_t first, std::vector<uint32_t>& lanes) {
  if (type.kind == TypeKind::kEntity) lanes.push_back(first);
  for (uint32_t at = 1; type.element && at < type.lane_count; at += type.element->lane_count)
    AppendEntityLanes(*type.element, first + at, lanes);
  for (const FieldInfo& field : type.fields) AppendEntityLanes(field.type, first + field.first_lane, lanes);
}

// A timer with no interval would fire for ever.
void RefuseZeroIntervals(TypeInfo& type) {
  for (const FieldInfo& timer : type.fields) {
    if (timer.options.deadline != DeadlineKind::kTimer) continue;
    Lane& min = std::ranges::find(type.fields, timer.interval_lane, &FieldInfo::first_lane)->options.min;
    min = std::max<Lane>(min, 1);
  }
}

}  // namespace

std::string StandInName(uint64_t name_hash) { return Concat("ServerOnly", name_hash); }

RecordType MakeStandIn(uint64_t name_hash, RecordOptions options, uint32_t index) {
  RecordType type;
  type.name = type.full_name = StandInName(name_hash);
  type.options = options;
  type.index = index;
  type.pack = [](const void*, size_t, Lane*) {};
  type.unpack = [](const Lane*, size_t, void*) {};
  return type;
}

uint32_t NextTypeIndex() {
  static std::atomic<uint32_t> next = 0;
  return next.fetch_add(1, std::memory_order_relaxed);
}

uint64_t SignatureOf(const TypeInfo& record) { return NameHash(record.name) ^ Signature(record); }

const RecordType& Publish(RecordType type) {
  type.signature = SignatureOf(type);
  if (std::vector<EarlierLayout> layouts = EarlierLayoutsOf(type); !layouts.empty())
    type.earlier_layouts = std::make_shared<const std::vector<EarlierLayout>>(std::move(layouts));
  type.has_deadlines =
      type.AnyField([](const FieldInfo& field) { return field.options.deadline != DeadlineKind::kNone; });
  AppendEntityLanes(type, 0, type.entity_lanes);
  RefuseZeroIntervals(type);
  return *new RecordType(std::move(type));
}

}  // namespace tactus::internal
