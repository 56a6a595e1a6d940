#include "sim/ecs/migrating_entity.h"

#include <algorithm>
#include <array>
#include <utility>

#include "sim/base/text.h"
#include "sim/ecs/schema/value_check.h"

namespace tactus {
namespace {

constexpr std::array<Lane, 3> kZeros = {};

bool IsComponent(const RecordType& type) {
  return type.options.role == RecordRole::kComponent || type.is_buffer();
}

bool StandsAlone(const RecordValue& value) {
  const RecordRole role = value.type->options.role;
  return role == RecordRole::kSingleton || role == RecordRole::kPrototype;
}

}  // namespace

bool OldValue::Has(std::string_view field) const {
  return Is(TypeKind::kRecord) && type_->FindField(field) != nullptr;
}

OldValue OldValue::operator[](std::string_view field) const {
  if (!Has(field)) return Fail(Concat("had no field ", Quote(field)));
  const FieldInfo& found = *type_->FindField(field);
  return {&found.type, found.In(lanes_), found.name, *failure_};
}

size_t OldValue::size() const {
  if (is_buffer_) return lanes_.size() / type_->lane_count;
  if (Is(TypeKind::kOptional) || Is(TypeKind::kList)) return type_->ItemCount(lanes_);
  return Fail("was not a buffer, a list or an optional"), 0;
}

OldValue OldValue::item(size_t index) const {
  if (index >= size()) return Fail(Concat("had no item at index ", index));
  if (is_buffer_)
    return {type_, lanes_.subspan(index * type_->lane_count, type_->lane_count), name_, *failure_};
  return {type_->element.get(), type_->Item(lanes_, index), name_, *failure_};
}

int64_t OldValue::integer() const {
  return Is(TypeKind::kUnsigned) ? lanes_[0] : Lanes(TypeKind::kSigned, "an integer")[0];
}

Vec3 OldValue::vector() const {
  const std::span<const Lane> lanes = Is(TypeKind::kVec2) ? lanes_ : Lanes(TypeKind::kVec3, "a vector");
  return {Fixed::FromRaw(lanes[0]), Fixed::FromRaw(lanes[1]),
          Fixed::FromRaw(lanes.size() == 3 ? lanes[2] : 0)};
}

std::string_view OldValue::text() const {
  if (!Is(TypeKind::kEnum)) return UnpackText(Lanes(TypeKind::kText, "a Text or an enum"));
  if (static_cast<uint64_t>(lanes_[0]) < type_->enum_names.size())
    return type_->enum_names[static_cast<size_t>(lanes_[0])];
  return Fail("had a value with no name"), "";
}

std::span<const Lane> OldValue::Lanes(TypeKind kind, std::string_view what) const {
  if (Is(kind)) return lanes_;
  Fail(Concat("was not ", what));
  return kZeros;
}

OldValue OldValue::Fail(std::string_view cause) const {
  if (failure_->ok()) *failure_ = FailedPrecondition(Concat(Quote(name_), " ", cause));
  return {nullptr, {}, name_, *failure_};
}

bool MigratingEntity::Had(std::string_view record) const {
  return std::ranges::any_of(old_, [&](const OldRecord& old) { return old.type->name == record; });
}

OldValue MigratingEntity::Old(std::string_view record) {
  for (const OldRecord& old : old_) {
    if (old.type->name != record) continue;
    OldValue value(old.type, old.lanes, old.type->name, failure_);
    value.is_buffer_ = old.is_buffer;
    return value;
  }
  Fail(Concat("it had no ", Quote(record)));
  return {nullptr, {}, "", failure_};
}

void MigratingEntity::Fail(std::string_view cause) {
  if (failure_.ok()) failure_ = FailedPrecondition(std::string(cause));
}

RecordValue* MigratingEntity::Find(const RecordType& type) const {
  const auto found = std::ranges::find(records_, &type, &RecordValue::type);
  return found == records_.end() ? nullptr : &*found;
}

void MigratingEntity::Put(const RecordType& type, std::vector<Lane> lanes) {
  if (!game_.Has(type)) return Fail(type.name + " was not added to the game");
  if (type.is_buffer() && lanes.size() > kMaxBufferItems * type.lane_count)
    return Fail(Concat(type.name, " can have at most ", kMaxBufferItems, " items"));
  if (RecordValue* value = Find(type)) {
    value->lanes = std::move(lanes);
  } else if (!IsComponent(type) || std::ranges::any_of(records_, StandsAlone)) {
    Fail(Concat("it cannot be given the ", RoleName(type.options.role), " ", type.name));
  } else if (!id_ || !type.is_client_only()) {
    records_.push_back({&type, std::move(lanes)});
  }
}

}  // namespace tactus
