#include "sim/systems/lag/tracked_fields.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "sim/base/text.h"

namespace tactus {
namespace {

using internal::TrackedComponent;
using TrackedLane = TrackedComponent::TrackedLane;

// Those of a record's fields that the mask chooses, in the order of their lanes.
std::vector<const FieldInfo*> ChosenFields(const TypeInfo& record, uint64_t mask) {
  std::vector<const FieldInfo*> chosen;
  for (size_t i = 0; i < record.fields.size(); ++i) {
    if ((mask >> i & 1) != 0) chosen.push_back(&record.fields[i]);
  }
  std::ranges::stable_sort(chosen, std::less(), &FieldInfo::name);
  return chosen;
}

TrackedLane::Blend BlendOf(TypeKind kind) {
  if (kind == TypeKind::kAngle) return TrackedLane::Blend::kAngle;
  const bool linear = kind == TypeKind::kFixed || kind == TypeKind::kVec2 || kind == TypeKind::kVec3;
  return linear ? TrackedLane::Blend::kLinear : TrackedLane::Blend::kNone;
}

// Appends the lanes of a value that starts at `first`.
void AddLanes(const TypeInfo& type, uint32_t first, bool interpolated, std::optional<uint32_t> guard,
              std::vector<TrackedLane>& lanes) {
  if (type.kind == TypeKind::kRecord) {
    for (const FieldInfo* field : ChosenFields(type, Patch::kAllFields))
      AddLanes(field->type, first + field->first_lane, interpolated || field->options.interpolated, guard,
               lanes);
  } else if (type.element) {
    const auto own_guard = static_cast<uint32_t>(lanes.size());
    lanes.push_back({first});
    for (uint32_t item = 1; item < type.lane_count; item += type.element->lane_count)
      AddLanes(*type.element, first + item, interpolated, own_guard, lanes);
  } else {
    for (uint32_t i = 0; i < type.lane_count; ++i)
      lanes.push_back({first + i, interpolated ? BlendOf(type.kind) : TrackedLane::Blend::kNone, guard});
  }
}

}  // namespace

const TrackedComponent* LagCompensation::Find(const RecordType& type) const {
  const auto found = std::ranges::find(components_, &type, &TrackedComponent::type);
  return found == components_.end() ? nullptr : &*found;
}

LagCompensation& LagCompensation::Add(const RecordType& type, uint64_t fields) {
  auto at = std::ranges::lower_bound(components_, &type, NameIsLess, &TrackedComponent::type);
  if (at == components_.end() || at->type != &type) at = components_.insert(at, {.type = &type});
  at->fields |= fields;
  LayOut();
  return *this;
}

void LagCompensation::LayOut() {
  std::string description;
  sample_size_ = 0;
  for (TrackedComponent& component : components_) {
    description += component.type->name + "{";
    component.lanes.clear();
    for (const FieldInfo* field : ChosenFields(*component.type, component.fields)) {
      AddLanes(field->type, field->first_lane, field->options.interpolated, std::nullopt, component.lanes);
      description += Concat(field->name, ":", TypeName(field->type), ":", field->type.lane_count, ";");
    }
    component.offset = sample_size_;
    sample_size_ += 1 + static_cast<uint32_t>(component.lanes.size());
  }
  signature_ = NameHash(description);
}

Status LagCompensation::Finish(const Game& game) {
  for (const TrackedComponent& component : components_) {
    if (!game.Has(*component.type))
      return InvalidArgument(
          Concat("lag compensation tracks ", component.type->name, ", which was not added to the game"));
  }
  return {};
}

}  // namespace tactus
