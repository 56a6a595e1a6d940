#include "sim/systems/lag/tracked_fields.h"

#include <algorithm>
#include <string>

#include "sim/base/text.h"
#include "sim/systems/movement.h"

namespace tactus {

using internal::TrackedComponent;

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
    const std::vector<LaneRule> rules = LaneRulesOf(*component.type);
    for (const FieldInfo* field : component.type->FieldsByName()) {
      if ((component.fields >> (field - component.type->fields.data()) & 1) == 0) continue;
      const uint32_t left_out = field->first_lane - static_cast<uint32_t>(component.lanes.size());
      for (uint32_t lane = field->first_lane; lane < field->first_lane + field->type.lane_count; ++lane) {
        const LaneRule& rule = rules[lane];
        component.lanes.push_back(
            {lane, rule.interpolated ? rule.kind : LaneKind::kPlain,
             rule.count_lane ? std::optional(*rule.count_lane - left_out) : std::nullopt});
      }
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
  for_colliders_ = std::make_shared<const LagCompensation>(LagCompensation(*this).Track<Facing>());
  return {};
}

}  // namespace tactus
