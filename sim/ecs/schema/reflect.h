// From a C++ record to its run-time description and lanes, and back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <string>
#include <type_traits>

#include "sim/base/text.h"
#include "sim/ecs/schema/codec.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus {
namespace internal {

// Anyone can download the module that a server gives to browsers, so it is built with TACTUS_NO_SERVER_CODE.
// That leaves out the code of server-only systems, and puts stand-ins in place of server-only records.
#ifdef TACTUS_NO_SERVER_CODE
inline constexpr bool kHasServerCode = false;
#else
inline constexpr bool kHasServerCode = true;
#endif

constexpr bool HasStandIn(const RecordOptions& record) { return !kHasServerCode && record.StaysOnServer(); }
// Of the record whose full name has this NameHash.
std::string StandInName(uint64_t name_hash);

uint32_t NextTypeIndex();

// A small number for any type, for look-up tables. It differs between runs.
template <class T>
uint32_t TypeIndex() {
  static const uint32_t index = NextTypeIndex();
  return index;
}

// A hash of a record's name and its fields' names.
uint64_t SignatureOf(const TypeInfo& record);

// Works out what follows from the fields. The result is never freed.
const RecordType& Publish(RecordType type);

template <class T>
RecordType MakeRecordType() {
  RecordType type;
  type.options = kOptions<T>;  // First, for its message about a missing field list.
  static_cast<TypeInfo&>(type) = Codec<T>::Describe();
  type.full_name = kSpec<T>.name;
  type.index = TypeIndex<T>();
  type.byte_size = std::is_empty_v<T> ? 0 : sizeof(T);
  type.pack = [](const void* records, size_t count, Lane* lanes) {
    for (size_t i = 0; i < count; ++i)
      Codec<T>::Pack(static_cast<const T*>(records)[i], lanes + i * Codec<T>::kLanes);
  };
  type.unpack = [](const Lane* lanes, size_t count, void* records) {
    if constexpr (!std::is_empty_v<T>) {
      for (size_t i = 0; i < count; ++i)
        Codec<T>::Unpack(lanes + i * Codec<T>::kLanes, *new (static_cast<T*>(records) + i) T());
    }
  };
  return type;
}

// It has the record's role and side, and nothing of its name, fields or defaults. No world holds one.
RecordType MakeStandIn(uint64_t name_hash, RecordOptions options, uint32_t index);

template <class T>
  requires(HasStandIn(kOptions<T>))
RecordType MakeRecordType() {
  constexpr uint64_t kNameHash = NameHash(kSpec<T>.name);
  return MakeStandIn(kNameHash, kOptions<T>, TypeIndex<T>());
}

}  // namespace internal

template <class T>
const RecordType& TypeOf() {
  static const RecordType& type = internal::Publish(internal::MakeRecordType<T>());
  return type;
}

template <Record T>
RecordValue ToValue(const T& record) {
  RecordValue value{.type = &TypeOf<T>(), .lanes = std::vector<Lane>(internal::Codec<T>::kLanes)};
  internal::Codec<T>::Pack(record, value.lanes.data());
  return value;
}

// A patch that sets every field.
template <Record T>
Patch ToPatch(const T& record) {
  return {.type = &TypeOf<T>(), .lanes = ToValue(record).lanes};
}

// `lanes` must have T's lane count.
template <Record T>
T FromLanes(std::span<const Lane> lanes) {
  T record{};
  internal::Codec<T>::Unpack(lanes.data(), record);
  return record;
}

}  // namespace tactus
