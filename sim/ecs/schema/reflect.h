// From a C++ record to its run-time description and lanes, and back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <type_traits>

#include "sim/ecs/schema/codec.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus {
namespace internal {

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
