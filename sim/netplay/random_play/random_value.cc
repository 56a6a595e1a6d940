#include "sim/netplay/random_play/random_value.h"

#include <algorithm>
#include <span>
#include <string>

#include "sim/ecs/schema/codec.h"

namespace tactus {
namespace {

class ValueMaker {
 public:
  // `state` may be null.
  ValueMaker(const Content& content, const WorldState* state, Random& random)
      : content_(content), state_(state), random_(random) {}

  std::vector<Lane> Make(const RecordType& type) {
    std::vector<Lane> lanes(type.lane_count);
    Fill(type, {}, lanes);
    return lanes;
  }

 private:
  // `lanes` starts as zeros.
  void Fill(const TypeInfo& type, const FieldOptions& limits, std::span<Lane> lanes) {
    switch (type.kind) {
      case TypeKind::kVec2:
      case TypeKind::kVec3:
        for (Lane& axis : lanes.first(std::min<size_t>(lanes.size(), content_.settings().dimensions)))
          axis = Number(INT64_MIN, INT64_MAX, Fixed::kRawOne);
        return;
      case TypeKind::kText:
        return PackText(Letters(type.size), lanes);
      case TypeKind::kOptional:
      case TypeKind::kList:
        return FillItems(type, limits, lanes);
      case TypeKind::kRecord:
        for (const FieldInfo& field : type.fields) Fill(field.type, field.options, field.In(lanes));
        return;
      default:
        lanes[0] = Scalar(type, limits);
    }
  }

  Lane Scalar(const TypeInfo& type, const FieldOptions& limits) {
    switch (type.kind) {
      case TypeKind::kBool:
        return random_.IntBetween(0, 1);
      case TypeKind::kEnum:
        return static_cast<Lane>(random_.Below(type.enum_names.size()));
      case TypeKind::kAngle:
        return random_.NextAngle().raw();
      case TypeKind::kEntity:
        return static_cast<Lane>(SomeEntity().id());
      case TypeKind::kProtoId:
        return static_cast<Lane>(SomePrototype(type.name));
      case TypeKind::kFixed:
        return Number(limits.min, limits.max, Fixed::kRawOne);
      case TypeKind::kTimeSpan:
        return Number(limits.deadline == DeadlineKind::kNone ? limits.min : std::max<Lane>(limits.min, 0),
                      limits.max, TimeSpan::kUnitsPerSecond);
      default:
        return WholeNumber(type, limits);
    }
  }

  Lane WholeNumber(const TypeInfo& type, const FieldOptions& limits) {
    const bool is_signed = type.kind == TypeKind::kSigned;
    const Lane max = INT64_MAX >> (63 - std::min(type.size - (is_signed ? 1 : 0), 63u));
    return Number(std::max(limits.min, is_signed ? -max - 1 : 0), std::min(limits.max, max), 1);
  }

  // `one` is the raw value of 1.
  Lane Number(Lane min, Lane max, Lane one) {
    const uint64_t roll = random_.Below(16);
    if (roll == 0) return random_.Below(2) == 0 ? min : max;
    if (roll == 1) return random_.IntBetween(min, max);
    const Lane reach = roll < 8 ? 100 * one : one;
    const Lane center = std::clamp<Lane>(0, min, max);
    return random_.IntBetween(std::max(min, SaturatingSub(center, reach)),
                              std::min(max, SaturatingAdd(center, reach)));
  }

  void FillItems(const TypeInfo& type, const FieldOptions& limits, std::span<Lane> lanes) {
    const uint32_t stride = type.element->lane_count;
    lanes[0] = random_.IntBetween(0, type.kind == TypeKind::kList ? type.size : 1);
    for (Lane i = 0; i < lanes[0]; ++i) Fill(*type.element, limits, lanes.subspan(1 + i * stride, stride));
  }

  std::string Letters(uint32_t most) {
    std::string text(static_cast<size_t>(random_.Below(most + 1)), ' ');
    for (char& letter : text) letter = static_cast<char>(random_.IntBetween('a', 'z'));
    return text;
  }

  Entity SomeEntity() {
    Entity found;
    if (state_ == nullptr) return found;
    const auto first_slot = static_cast<uint32_t>(random_.Below(state_->entity_count(Domain::kGame)));
    state_->ForEachEntity(Domain::kGame, first_slot, [&](Entity entity) { return found = entity, false; });
    return found;
  }

  uint64_t SomePrototype(std::string_view kind) {
    std::vector<uint64_t> ids;
    if (kind == kEntityKind) {
      for (const EntityPrototype& entity : content_.entity_prototypes()) ids.push_back(NameHash(entity.id));
    }
    for (const DataPrototype& data : content_.data_prototypes()) {
      if (data.value.type->name == kind) ids.push_back(NameHash(data.id));
    }
    return ids.empty() ? 0 : ids[random_.Below(ids.size())];
  }

  const Content& content_;
  const WorldState* state_;
  Random& random_;
};

}  // namespace

std::vector<Lane> RandomValue(const RecordType& type, const WorldState& state, Random& random) {
  return ValueMaker(state.content(), &state, random).Make(type);
}

std::vector<Lane> RandomValue(const RecordType& type, const Content& content, Random& random) {
  return ValueMaker(content, nullptr, random).Make(type);
}

}  // namespace tactus
