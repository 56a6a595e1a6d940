// Field lists. A record is a plain struct that describes itself once:
//
//   struct Health {
//     Fixed current = 100;
//     Fixed max = 100;
//
//     using Writers = WrittenBy<HealthSystem>;  // Optional.
//     static constexpr auto Spec() {
//       return ComponentSpec("Health", Field<&Health::current>(), Field<&Health::max>().Positive());
//     }
//   };
//
// An enum names its values, which count from 0, beside its definition:
//
//   constexpr auto EnumNames(Team) { return std::array{"red", "blue"}; }
#pragma once

#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "sim/ecs/schema/member_name.h"
#include "sim/ecs/schema/type_info.h"
#include "sim/math/time_span.h"

namespace tactus {

// The only systems that may write, add or remove a component. They need only be declared.
template <class... Systems>
struct WrittenBy {
  template <class System>
  static constexpr bool kIncludes = (std::is_same_v<System, Systems> || ...);
};

// As `Readers`: the only systems that may read it, apart from client-only ones.
template <class... Systems>
using ReadBy = WrittenBy<Systems...>;

namespace internal {

template <class T>
struct WithoutOptional {
  using Type = T;
};
template <class T>
struct WithoutOptional<std::optional<T>> {
  using Type = T;
};

}  // namespace internal

// One entry of a field list, as Field makes it.
template <class Record, class Member>
struct FieldSpec {
  using Type = Member;
  using Scalar = typename internal::WithoutOptional<Member>::Type;

  // Limits on what files and API calls may give, for integers, Fixed and TimeSpan.
  constexpr FieldSpec AtLeast(const Scalar& min) const { return With(&FieldOptions::min, Raw(min)); }
  constexpr FieldSpec AtMost(const Scalar& max) const { return With(&FieldOptions::max, Raw(max)); }
  constexpr FieldSpec Between(const Scalar& min, const Scalar& max) const { return AtLeast(min).AtMost(max); }
  constexpr FieldSpec Positive() const { return With(&FieldOptions::min, Raw(Scalar()) + 1); }

  constexpr FieldSpec Required() const { return With(&FieldOptions::required, true); }

  // Marks a field that this version of the built-in rules added to a built-in record. Under earlier versions
  // it is left out of hashes and stored frames, and no result may depend on it. A game's own records have no
  // use for this: they change with the game's version.
  constexpr FieldSpec Since(uint32_t rules_version) const {
    return With(&FieldOptions::since, rules_version);
  }

  // Sends the field's Fixed, vector, Angle and TimeSpan values to interpolated ghosts in `steps` steps
  // to a unit, a turn or a second: 1 to 65,536, and for an angle a power of two. The world keeps them exact.
  constexpr FieldSpec Quantize(uint32_t steps) const { return With(&FieldOptions::steps, steps); }
  // Clients blend its Fixed, vector and Angle values between snapshots.
  constexpr FieldSpec Interpolate() const { return With(&FieldOptions::interpolated, true); }
  // A client that does not get the field sees the prototype's value.
  constexpr FieldSpec SendTo(Audience audience) const {
    return With(&FieldOptions::send, {audience, options.send.mode});
  }
  constexpr FieldSpec OnlyFor(SendFor mode) const {
    return With(&FieldOptions::send, {options.send.audience, mode});
  }

  // A moment on the world's clock, which moves later by the time that its entity spends paused. In a
  // prototype it counts from the spawn.
  constexpr FieldSpec Deadline() const {
    static_assert(std::is_same_v<Scalar, TimeSpan>, "a deadline is a TimeSpan");
    return With(&FieldOptions::deadline, DeadlineKind::kPlain);
  }
  // A deadline that starts `duration` after the component is added. EachDue finds it once it passes.
  constexpr FieldSpec Countdown(TimeSpan Record::* duration) const {
    return Every(DeadlineKind::kCountdown, duration);
  }
  // A countdown that EachDue advances by adding `period`, which must be above zero.
  constexpr FieldSpec Timer(TimeSpan Record::* period) const { return Every(DeadlineKind::kTimer, period); }

  std::string_view name;
  Member Record::* member;
  FieldOptions options;
  TimeSpan Record::* interval = nullptr;

 private:
  static constexpr Lane Raw(const Scalar& value) {
    if constexpr (std::is_integral_v<Scalar>) {
      return static_cast<Lane>(value);
    } else {
      return value.raw();
    }
  }
  template <class Option>
  constexpr FieldSpec With(Option FieldOptions::* option, Option value) const {
    FieldSpec copy = *this;
    copy.options.*option = value;
    return copy;
  }
  constexpr FieldSpec Every(DeadlineKind kind, TimeSpan Record::* length) const {
    static_assert(std::is_same_v<Member, TimeSpan>, "a timer or a countdown is a TimeSpan");
    FieldSpec copy = With(&FieldOptions::deadline, kind);
    copy.interval = length;
    return copy;
  }
};

// A field that files, saves and the API know by this name.
template <class Record, class Member>
constexpr FieldSpec<Record, Member> Field(std::string_view name, Member Record::* member) {
  return {name, member};
}

// A field with its member's name. To rename the member later, give the field its old name, or migrate.
template <auto kMember>
constexpr auto Field() {
  return Field(internal::kMemberName<kMember>, kMember);
}

template <class... Fields>
struct FieldList {
  // It can be switched off without moving the entity. Queries and events then treat it as absent.
  constexpr FieldList Enableable() const { return With(&RecordOptions::enableable, true); }
  // It is never sent to clients, and only server-only systems can use it.
  constexpr FieldList ServerOnly() const { return With(&RecordOptions::side, Side::kServerOnly); }
  // It exists only on clients, outside hashes and saves, and only client-only systems can use it.
  constexpr FieldList ClientOnly() const { return With(&RecordOptions::side, Side::kClientOnly); }
  // A client that does not get the component sees a ghost without it.
  constexpr FieldList SendTo(Audience audience) const {
    return With(&RecordOptions::send, {audience, options.send.mode});
  }
  constexpr FieldList OnlyFor(SendFor mode) const {
    return With(&RecordOptions::send, {options.send.audience, mode});
  }
  // Files and API calls cannot set it.
  constexpr FieldList Managed() const { return With(&RecordOptions::managed, true); }
  // For a command that random values cannot get past the checks of, such as one with a password. Without
  // this, the sync test and the determinism test fail if it is never accepted.
  constexpr FieldList MayAlwaysBeRefused() const { return With(&RecordOptions::may_always_be_refused, true); }

  std::string_view name;
  RecordOptions options;
  std::tuple<Fields...> fields;

 private:
  template <class Option>
  constexpr FieldList With(Option RecordOptions::* option, Option value) const {
    FieldList copy = *this;
    copy.options.*option = value;
    return copy;
  }
};

namespace internal {

template <RecordRole kRole>
struct SpecMaker {
  template <class... Fields>
  constexpr FieldList<Fields...> operator()(std::string_view name, Fields... fields) const {
    const SendRule send{kRole == RecordRole::kInput ? Audience::kOwner : Audience::kAll};
    return {name, {.role = kRole, .send = send}, {fields...}};
  }
};

}  // namespace internal

// Each is called with a name and the fields. The name is what files, saves and the API use.

// Data on an entity. With no fields it is a tag.
inline constexpr internal::SpecMaker<RecordRole::kComponent> ComponentSpec;
// The item of a variable-length list on an entity.
inline constexpr internal::SpecMaker<RecordRole::kBuffer> BufferSpec;
// Data that a world has one of.
inline constexpr internal::SpecMaker<RecordRole::kSingleton> SingletonSpec;
// What a player sends each tick. Only that player's clients get it back, unless SendTo says otherwise.
inline constexpr internal::SpecMaker<RecordRole::kInput> InputSpec;
// A game's own kind of prototype. The name is its `type:` in files.
inline constexpr internal::SpecMaker<RecordRole::kPrototype> PrototypeSpec;
// A one-off request in a frame.
inline constexpr internal::SpecMaker<RecordRole::kCommand> CommandSpec;
// An event that is sent to players. Events between systems need no field list.
inline constexpr internal::SpecMaker<RecordRole::kEvent> EventSpec;
// A struct that is only ever a field of another.
inline constexpr internal::SpecMaker<RecordRole::kPart> PartSpec;

}  // namespace tactus
