// The compile-time rules for a struct and its field list.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "sim/ecs/schema/spec.h"
#include "sim/math/vector.h"

namespace tactus {

template <class T>
concept Record = std::is_same_v<T, Box> || requires { T::Spec().fields; };

namespace internal {

template <class T>
constexpr auto SpecOf() {
  static_assert(Record<T>, "this type needs a field list: static constexpr auto Spec()");
  if constexpr (std::is_same_v<T, Box>) {
    return PartSpec("Box", Field("min", &Box::min).Required(), Field("max", &Box::max).Required());
  } else {
    return T::Spec();
  }
}

template <class T>
inline constexpr auto kSpec = SpecOf<T>();
template <class T>
inline constexpr RecordOptions kOptions = kSpec<T>.options;
template <class T>
inline constexpr size_t kFieldCount = std::tuple_size_v<decltype(kSpec<T>.fields)>;

template <class F>
using MemberOf = typename std::remove_cvref_t<F>::Type;

// Calls fn(field) for each field, as declared.
template <class T, class Fn>
constexpr void ForEachField(Fn fn) {
  std::apply([&](const auto&... field) { (fn(field), ...); }, kSpec<T>.fields);
}

template <size_t>
struct AnyMember {
  template <class T>
  operator T() const;
};

template <class T, size_t... kIndex>
constexpr bool HasAtLeastMembers(std::index_sequence<kIndex...>) {
  return requires { T{AnyMember<kIndex>{}...}; };
}

template <class T>
constexpr bool FieldsAreDistinct() {
  size_t matches = 0;
  ForEachField<T>([&](const auto& a) {
    ForEachField<T>([&](const auto& b) {
      bool same = a.name == b.name;
      if constexpr (std::is_same_v<decltype(a), decltype(b)>) same = same || a.member == b.member;
      matches += same ? 1 : 0;
    });
  });
  return matches == kFieldCount<T>;
}

// How many fields are timers or countdowns.
template <class T>
constexpr size_t TimerCount() {
  size_t count = 0;
  ForEachField<T>(
      [&](const auto& field) { count += field.options.deadline >= DeadlineKind::kCountdown ? 1 : 0; });
  return count;
}

constexpr bool LivesOnEntities(RecordRole role) {
  return role == RecordRole::kComponent || role == RecordRole::kBuffer || role == RecordRole::kSingleton ||
         role == RecordRole::kInput;
}

template <class T>
constexpr bool CheckRecord() {
  constexpr RecordOptions kOpts = kOptions<T>;
  constexpr bool kHasUnlisted = HasAtLeastMembers<T>(std::make_index_sequence<kFieldCount<T> + 1>());
  static_assert(std::is_aggregate_v<T> && std::is_trivially_copyable_v<T>,
                "a record is plain data: public members, and no constructor, destructor or virtual function; "
                "use Text<N> for text, and List<T, N> or a buffer for lists");
  static_assert(!kHasUnlisted, "a member is missing from the field list in Spec()");
  static_assert(FieldsAreDistinct<T>(), "the field list has a member or a name twice");
  static_assert(kFieldCount<T> <= 64, "a record has at most 64 fields");
  static_assert(alignof(T) <= 8, "a record needs no alignment above 8 bytes");
  static_assert(TimerCount<T>() <= 1, "a component has at most one timer or countdown");
  static_assert(kOpts.role != RecordRole::kBuffer || kFieldCount<T> > 0, "a buffer's item needs a field");
  static_assert(
      kOpts.role == RecordRole::kComponent || (!kOpts.enableable && kOpts.side != Side::kClientOnly),
      "only a plain component can be enableable or client-only");
  return true;
}

}  // namespace internal
}  // namespace tactus
