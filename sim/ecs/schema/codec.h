// Converts each field type to and from lanes, and describes it. The layout is in type_info.h.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/field_types.h"
#include "sim/ecs/schema/record_checks.h"
#include "sim/ecs/schema/type_info.h"
#include "sim/math/angle.h"
#include "sim/math/fixed.h"
#include "sim/math/time_span.h"
#include "sim/math/vector.h"

namespace tactus {

// The `type:` of entity prototypes.
inline constexpr std::string_view kEntityKind = "entity";

namespace internal {

// Reached only by a type that cannot be a field.
template <class T>
struct Codec {
  static constexpr bool kFloat = std::is_floating_point_v<T>;
  static constexpr bool kPointer = std::is_pointer_v<T>;
  static_assert(!kFloat, "a field cannot be a float, whose results differ between machines: use Fixed");
  static_assert(!kPointer, "a field cannot be a pointer, which cannot be saved: use Entity or ProtoId");
  static_assert(!std::is_integral_v<T>,
                "a field's integer needs the same size and sign everywhere: use <cstdint>");
  static_assert(!std::is_enum_v<T>, "an enum field needs names: constexpr auto EnumNames(YourEnum)");
  static_assert(kFloat || kPointer || std::is_integral_v<T> || std::is_enum_v<T>,
                "this type cannot be a field: use Text<N> for text, and List<T, N> or a buffer for lists");
  static constexpr uint32_t kLanes = 0;
};

// A type of one lane, which holds a `Number` and nothing else.
template <class T, TypeKind kKind, class Number = Lane>
struct ScalarCodec {
  static constexpr uint32_t kLanes = 1;
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8_t is a number, and keeps its sign.
  static void Pack(T value, Lane* lanes) { lanes[0] = static_cast<Lane>(std::bit_cast<Number>(value)); }
  static void Unpack(const Lane* lanes, T& value) { value = std::bit_cast<T>(static_cast<Number>(lanes[0])); }
  static TypeInfo Describe() { return {.kind = kKind, .lane_count = 1}; }
};

template <class T, class... Options>
concept OneOf = (std::is_same_v<T, Options> || ...);

template <>
struct Codec<bool> : ScalarCodec<bool, TypeKind::kBool, bool> {};
template <>
struct Codec<Fixed> : ScalarCodec<Fixed, TypeKind::kFixed> {};
template <>
struct Codec<Angle> : ScalarCodec<Angle, TypeKind::kAngle, uint32_t> {};
template <>
struct Codec<TimeSpan> : ScalarCodec<TimeSpan, TypeKind::kTimeSpan> {};
template <>
struct Codec<Entity> : ScalarCodec<Entity, TypeKind::kEntity> {};

template <OneOf<int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t> T>
struct Codec<T> : ScalarCodec<T, TypeKind::kSigned, T> {
  static TypeInfo Describe() {
    return {.kind = std::is_signed_v<T> ? TypeKind::kSigned : TypeKind::kUnsigned,
            .lane_count = 1,
            .size = sizeof(T) * 8};
  }
};

template <class T>
  requires std::is_enum_v<T> && requires(T value) { EnumNames(value); }
struct Codec<T> : ScalarCodec<T, TypeKind::kEnum, T> {
  static TypeInfo Describe() {
    const auto names = EnumNames(T());
    return {.kind = TypeKind::kEnum, .lane_count = 1, .enum_names = {names.begin(), names.end()}};
  }
};

template <class T>
constexpr std::string_view KindName() {
  if constexpr (std::is_same_v<T, EntityPrototype>) {
    return kEntityKind;
  } else {
    static_assert(kOptions<T>.role == RecordRole::kPrototype, "ProtoId<T> needs a T with a PrototypeSpec");
    return kSpec<T>.name;
  }
}

template <class T>
struct Codec<ProtoId<T>> : ScalarCodec<ProtoId<T>, TypeKind::kProtoId> {
  static TypeInfo Describe() {
    return {.kind = TypeKind::kProtoId, .lane_count = 1, .name = std::string(KindName<T>())};
  }
};

template <OneOf<Vec2, Vec3> T>
struct Codec<T> {
  static constexpr uint32_t kLanes = sizeof(T) / sizeof(Fixed);
  static void Pack(const T& value, Lane* lanes) {
    lanes[0] = value.x.raw();
    lanes[1] = value.y.raw();
    if constexpr (kLanes == 3) lanes[2] = value.z.raw();
  }
  static void Unpack(const Lane* lanes, T& value) {
    value.x = Fixed::FromRaw(lanes[0]);
    value.y = Fixed::FromRaw(lanes[1]);
    if constexpr (kLanes == 3) value.z = Fixed::FromRaw(lanes[2]);
  }
  static TypeInfo Describe() {
    return {.kind = kLanes == 2 ? TypeKind::kVec2 : TypeKind::kVec3, .lane_count = kLanes};
  }
};

template <size_t N>
struct Codec<Text<N>> {
  static constexpr uint32_t kLanes = (N + 7) / 8;
  static void Pack(const Text<N>& value, Lane* lanes) { PackText(value.view(), {lanes, kLanes}); }
  static void Unpack(const Lane* lanes, Text<N>& value) { value = UnpackText({lanes, kLanes}); }
  static TypeInfo Describe() { return {.kind = TypeKind::kText, .lane_count = kLanes, .size = N}; }
};

template <size_t N>
struct Codec<Filler<N>> {
  static constexpr uint32_t kLanes = 0;
  static void Pack(const Filler<N>&, Lane*) {}
  static void Unpack(const Lane*, Filler<N>&) {}
  static TypeInfo Describe() { return {}; }
};

template <class T>
TypeInfo DescribeContainer(TypeKind kind, uint32_t lane_count, uint32_t size) {
  return {.kind = kind,
          .lane_count = lane_count,
          .size = size,
          .element = std::make_shared<TypeInfo>(Codec<T>::Describe())};
}

template <class T>
struct Codec<std::optional<T>> {
  static constexpr uint32_t kLanes = 1 + Codec<T>::kLanes;
  static void Pack(const std::optional<T>& value, Lane* lanes) {
    std::fill_n(lanes, kLanes, 0);
    if (!value) return;
    lanes[0] = 1;
    Codec<T>::Pack(*value, lanes + 1);
  }
  static void Unpack(const Lane* lanes, std::optional<T>& value) {
    value.reset();
    if (lanes[0] != 0) Codec<T>::Unpack(lanes + 1, value.emplace());
  }
  static TypeInfo Describe() { return DescribeContainer<T>(TypeKind::kOptional, kLanes, 0); }
};

template <class T, size_t N>
struct Codec<List<T, N>> {
  static constexpr uint32_t kLanes = 1 + N * Codec<T>::kLanes;
  static void Pack(const List<T, N>& list, Lane* lanes) {
    std::fill_n(lanes, kLanes, 0);
    lanes[0] = static_cast<Lane>(list.size());
    for (size_t i = 0; i < list.size(); ++i) Codec<T>::Pack(list[i], lanes + 1 + i * Codec<T>::kLanes);
  }
  static void Unpack(const Lane* lanes, List<T, N>& list) {
    list.Clear();
    for (size_t i = 0; static_cast<Lane>(i) < lanes[0] && list.Append(T()); ++i) {
      Codec<T>::Unpack(lanes + 1 + i * Codec<T>::kLanes, list[i]);
    }
  }
  static TypeInfo Describe() { return DescribeContainer<T>(TypeKind::kList, kLanes, N); }
};

// Where a field's lanes start: after those of every field whose name sorts before its own.
template <class T>
constexpr uint32_t FirstLane(std::string_view name) {
  uint32_t lanes = 0;
  ForEachField<T>(
      [&]<class F>(const F& field) { lanes += field.name < name ? Codec<MemberOf<F>>::kLanes : 0; });
  return lanes;
}

template <class T>
constexpr uint32_t LaneCount() {
  uint32_t lanes = 0;
  ForEachField<T>([&]<class F>(const F&) { lanes += Codec<MemberOf<F>>::kLanes; });
  return lanes;
}

template <Record T>
struct Codec<T> {
  static constexpr uint32_t kLanes = LaneCount<T>();
  static_assert(CheckRecord<T>());

  static void Pack(const T& record, Lane* lanes) {
    ForEachMember(record,
                  [&]<class M>(const M& member, uint32_t lane) { Codec<M>::Pack(member, lanes + lane); });
  }
  static void Unpack(const Lane* lanes, T& record) {
    ForEachMember(record, [&]<class M>(M& member, uint32_t lane) { Codec<M>::Unpack(lanes + lane, member); });
  }

  static TypeInfo Describe() {
    TypeInfo type{
        .kind = TypeKind::kRecord, .lane_count = kLanes, .name = std::string(ShortName(kSpec<T>.name))};
    ForEachField<T>([&]<class F>(const F& field) {
      if constexpr (Codec<MemberOf<F>>::kLanes > 0) {
        type.fields.push_back({std::string(field.name), Codec<MemberOf<F>>::Describe(),
                               FirstLane<T>(field.name), field.options, LaneOf(field.interval)});
      }
    });
    type.defaults.resize(kLanes);
    Pack(T(), type.defaults.data());
    return type;
  }

 private:
  // Calls fn(member, first lane), with the member's offset and lane as constants.
  template <class R, class Fn>
  static void ForEachMember(R& record, Fn fn) {
    [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      (fn(record.*kMember<kIndex>, kFirstLane<kIndex>), ...);
    }(std::make_index_sequence<kFieldCount<T>>());
  }
  template <size_t kIndex>
  static constexpr auto kMember = std::get<kIndex>(kSpec<T>.fields).member;
  template <size_t kIndex>
  static constexpr uint32_t kFirstLane = FirstLane<T>(std::get<kIndex>(kSpec<T>.fields).name);

  static uint32_t LaneOf(TimeSpan T::* member) {
    uint32_t lane = 0;
    ForEachField<T>([&]<class F>(const F& field) {
      if constexpr (std::is_same_v<MemberOf<F>, TimeSpan>) {
        if (field.member == member) lane = FirstLane<T>(field.name);
      }
    });
    return lane;
  }
};

}  // namespace internal
}  // namespace tactus
