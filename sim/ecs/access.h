// Who may read and write what, checked by the compiler.
#pragma once

#include <type_traits>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/record_checks.h"

namespace tactus {

// Code outside the world, such as a renderer. It reads everything and writes nothing.
struct Observer {};

// Tests and tools. It is exempt from sides and from WrittenBy.
struct Unrestricted {};

namespace internal {

template <class Who>
inline constexpr bool kIsSystem = !std::is_same_v<Who, Observer> && !std::is_same_v<Who, Unrestricted>;

template <class Who>
constexpr Side SideOf() {
  if constexpr (kIsSystem<Who>) {
    return Who::Spec().side;
  } else {
    return Side::kShared;
  }
}

template <class Who>
inline constexpr bool kIsClientOnly = SideOf<Who>() == Side::kClientOnly;

template <class Who, class T>
constexpr void CheckRead() {
  static_assert(LivesOnEntities(kOptions<T>.role), "this record is not a component");
  static_assert(!kIsSystem<Who> || kOptions<T>.side == Side::kShared || kOptions<T>.side == SideOf<Who>(),
                "a client-only or server-only component can be used only by a system of that side");
  if constexpr (kIsSystem<Who> && !kIsClientOnly<Who> && requires { typename T::Readers; }) {
    static_assert(T::Readers::template kIncludes<Who>, "this system is not among the component's Readers");
  }
}

template <class Who, class T>
constexpr void CheckWrite() {
  CheckRead<Who, T>();
  static_assert(!std::is_same_v<Who, Observer>, "a WorldView cannot write: take the component as const");
  static_assert(!kIsClientOnly<Who> || kOptions<T>.side == Side::kClientOnly,
                "a client-only system can write only client-only components");
  static_assert(kOptions<T>.role != RecordRole::kInput, "only a frame sets a player's input");
  if constexpr (kIsSystem<Who> && requires { typename T::Writers; }) {
    static_assert(
        T::Writers::template kIncludes<Who>,
        "this system is not among the component's Writers: take it as const, or call a method of the "
        "system that owns it");
  }
}

// T is const for a read.
template <class Who, class T>
constexpr void CheckAccess() {
  if constexpr (std::is_const_v<T>) {
    CheckRead<Who, std::remove_const_t<T>>();
  } else {
    CheckWrite<Who, T>();
  }
}

template <class Who>
constexpr void CheckChangesSharedState() {
  static_assert(!kIsClientOnly<Who>, "a client-only system cannot change the shared world");
}

template <class Who, Domain kDomain>
constexpr void CheckDomain() {
  if constexpr (kIsSystem<Who> && IsIsolated(kDomain)) {
    static_assert(Who::Spec().MayUse(kDomain),
                  "this domain is isolated from the game: only a client-only system, or one whose spec "
                  "Manages it, can query or spawn there");
  }
}

template <class T>
constexpr void CheckNotBuffer() {
  static_assert(kOptions<T>.role != RecordRole::kBuffer, "a buffer is reached through Items or EditItems");
}

}  // namespace internal
}  // namespace tactus
