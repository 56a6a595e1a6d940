#include "sim/ecs/schema/earlier_layout.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "sim/ecs/schema/reflect.h"

namespace tactus::internal {
namespace {

// Appends the lanes that a value has under the version, given that it starts at `first` now.
void AppendLanesUnder(const TypeInfo& type, uint32_t version, uint32_t first, std::vector<uint32_t>& lanes) {
  if (type.kind == TypeKind::kRecord) {
    for (const FieldInfo& field : type.fields) {
      if (field.options.since <= version)
        AppendLanesUnder(field.type, version, first + field.first_lane, lanes);
    }
  } else if (type.element && type.element->lane_count > 0) {
    lanes.push_back(first);
    for (uint32_t item = 1; item < type.lane_count; item += type.element->lane_count)
      AppendLanesUnder(*type.element, version, first + item, lanes);
  } else {
    for (uint32_t lane = 0; lane < type.lane_count; ++lane) lanes.push_back(first + lane);
  }
}

// In order, which leaving fields out does not change.
std::vector<uint32_t> LanesUnder(const TypeInfo& type, uint32_t version) {
  std::vector<uint32_t> lanes;
  AppendLanesUnder(type, version, 0, lanes);
  std::ranges::sort(lanes);
  return lanes;
}

TypeInfo TypeUnder(const TypeInfo& type, uint32_t version) {
  const std::vector<uint32_t> lanes = LanesUnder(type, version);
  TypeInfo earlier = type;
  earlier.lane_count = static_cast<uint32_t>(lanes.size());
  earlier.defaults.clear();
  if (type.element) earlier.element = std::make_shared<TypeInfo>(TypeUnder(*type.element, version));
  std::erase_if(earlier.fields, [&](const FieldInfo& field) { return field.options.since > version; });
  for (FieldInfo& field : earlier.fields) {
    field.type = TypeUnder(field.type, version);
    field.first_lane =
        static_cast<uint32_t>(std::ranges::lower_bound(lanes, field.first_lane) - lanes.begin());
  }
  return earlier;
}

}  // namespace

std::vector<EarlierLayout> EarlierLayoutsOf(const TypeInfo& record) {
  std::vector<EarlierLayout> layouts;
  for (uint32_t version = kFirstRulesVersion; version < kRulesVersion; ++version) {
    if (!record.AnyField([&](const FieldInfo& field) { return field.options.since == version + 1; }))
      continue;
    TypeInfo type = TypeUnder(record, version);
    const uint64_t signature = SignatureOf(type);
    layouts.push_back({version, std::move(type), signature, LanesUnder(record, version)});
  }
  return layouts;
}

const EarlierLayout* LayoutUnder(const RecordType& record, uint32_t rules_version) {
  if (record.earlier_layouts == nullptr) return nullptr;
  for (const EarlierLayout& layout : *record.earlier_layouts) {
    if (rules_version <= layout.last_version) return &layout;
  }
  return nullptr;
}

}  // namespace tactus::internal
