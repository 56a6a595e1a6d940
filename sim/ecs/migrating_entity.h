// What a migration's hook works with: old values by name, and the records of this build by C++ type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/game.h"
#include "sim/ecs/schema/reflect.h"

namespace tactus {

// A value as it was saved. Reading it as what it is not refuses the world, and gives zero. It lasts until
// the hook returns.
class OldValue {
 public:
  // Of a record.
  bool Has(std::string_view field) const;
  OldValue operator[](std::string_view field) const;

  // Of a buffer, a list or an optional.
  size_t size() const;
  OldValue item(size_t index) const;

  bool boolean() const { return Lanes(TypeKind::kBool, "a bool")[0] != 0; }
  // A uint64_t by its bits.
  int64_t integer() const;
  Fixed fixed() const { return Fixed::FromRaw(Lanes(TypeKind::kFixed, "a Fixed")[0]); }
  Angle angle() const {
    return Angle::FromRaw(static_cast<uint32_t>(Lanes(TypeKind::kAngle, "an Angle")[0]));
  }
  TimeSpan time_span() const { return TimeSpan::FromRaw(Lanes(TypeKind::kTimeSpan, "a TimeSpan")[0]); }
  // A Vec2 has a z of 0.
  Vec3 vector() const;
  Entity entity() const {
    return Entity::FromId(static_cast<uint64_t>(Lanes(TypeKind::kEntity, "an Entity")[0]));
  }
  template <class T>
  ProtoId<T> prototype() const {
    return ProtoId<T>::FromHash(static_cast<uint64_t>(Lanes(TypeKind::kProtoId, "a ProtoId")[0]));
  }
  // A Text, or the name of an enum's value.
  std::string_view text() const;

 private:
  friend class MigratingEntity;

  OldValue(const TypeInfo* type, std::span<const Lane> lanes, std::string_view name, Status& failure)
      : type_(type), lanes_(lanes), name_(name), failure_(&failure) {}

  bool Is(TypeKind kind) const { return type_ != nullptr && !is_buffer_ && type_->kind == kind; }
  std::span<const Lane> Lanes(TypeKind kind, std::string_view what) const;
  OldValue Fail(std::string_view cause) const;

  // Null after a failure. A buffer's is that of its items.
  const TypeInfo* type_;
  std::span<const Lane> lanes_;
  std::string_view name_;
  Status* failure_;
  bool is_buffer_ = false;
};

// An entity, a singleton or a prototype. Its records already have all that the instructions carry over.
class MigratingEntity {
 public:
  // For the engine's own use.
  struct OldRecord {
    const TypeInfo* type;
    bool is_buffer;
    std::span<const Lane> lanes;
  };
  MigratingEntity(const Game& game, std::optional<Entity> id, std::string_view prototype,
                  std::span<const OldRecord> old, std::vector<RecordValue>& records)
      : game_(game), id_(id), prototype_(prototype), old_(old), records_(records) {}

  // Empty for a prototype, in which a deadline is a delay and not a moment.
  std::optional<Entity> id() const { return id_; }
  // Its own id, or that of the prototype it was spawned from, or "".
  std::string_view prototype() const { return prototype_; }

  bool Had(std::string_view record) const;
  OldValue Old(std::string_view record);

  template <Record T>
  bool Has() const {
    return Find(TypeOf<T>()) != nullptr;
  }
  // The default value if it has none.
  template <Record T>
  T Get() const {
    static_assert(internal::kOptions<T>.role != RecordRole::kBuffer, "read a buffer with Old");
    const RecordValue* value = Find(TypeOf<T>());
    return value == nullptr ? T() : FromLanes<T>(value->lanes);
  }
  // Adds it if it is missing. No event is raised. Only a prototype keeps a client-only component.
  template <Record T>
  void Set(const T& record) {
    static_assert(internal::kOptions<T>.role != RecordRole::kBuffer, "set a buffer with SetItems");
    Put(TypeOf<T>(), ToValue(record).lanes);
  }
  template <Record T>
  void SetItems(const std::vector<T>& items) {
    static_assert(internal::kOptions<T>.role == RecordRole::kBuffer, "SetItems needs a BufferSpec");
    std::vector<Lane> lanes(items.size() * TypeOf<T>().lane_count);
    TypeOf<T>().pack(items.data(), items.size(), lanes.data());
    Put(TypeOf<T>(), std::move(lanes));
  }
  template <Record T>
  void Remove() {
    static_assert(internal::kOptions<T>.role == RecordRole::kComponent ||
                      internal::kOptions<T>.role == RecordRole::kBuffer,
                  "only a component can be removed");
    std::erase_if(records_, [](const RecordValue& value) { return value.type == &TypeOf<T>(); });
  }

  // Refuses the whole world. The first cause stands.
  void Fail(std::string_view cause);
  const Status& failure() const { return failure_; }

 private:
  RecordValue* Find(const RecordType& type) const;
  void Put(const RecordType& type, std::vector<Lane> lanes);

  const Game& game_;
  std::optional<Entity> id_;
  std::string_view prototype_;
  std::span<const OldRecord> old_;
  std::vector<RecordValue>& records_;
  Status failure_;
};

}  // namespace tactus
