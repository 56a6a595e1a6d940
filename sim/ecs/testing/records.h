// A record of every role, for tests.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "sim/ecs/schema/reflect.h"

namespace tactus::test {

struct Health {
  int64_t current = 100;
  int64_t max = 100;

  static constexpr auto Spec() {
    return ComponentSpec("Health", Field("current", &Health::current).Between(0, 1000),
                         Field("max", &Health::max));
  }
};

struct Shield {
  int64_t strength = 5;

  static constexpr auto Spec() {
    return ComponentSpec("Shield", Field("strength", &Shield::strength)).Enableable();
  }
};

struct Hostile {
  static constexpr auto Spec() { return ComponentSpec("Hostile"); }
};

struct Stunned {
  static constexpr auto Spec() { return ComponentSpec("Stunned").Enableable(); }
};

struct Waypoint {
  int64_t x = -1;

  static constexpr auto Spec() { return BufferSpec("Path", Field("x", &Waypoint::x)); }
};

struct Score {
  int64_t points = 7;

  static constexpr auto Spec() { return SingletonSpec("Score", Field("points", &Score::points)); }
};

struct Pulse {
  TimeSpan interval = TimeSpan::Seconds(1);
  TimeSpan next_update;
  int64_t fired = 0;

  static constexpr auto Spec() {
    return ComponentSpec("Pulse", Field("interval", &Pulse::interval),
                         Field("next_update", &Pulse::next_update).Timer(&Pulse::interval),
                         Field("fired", &Pulse::fired))
        .Enableable();
  }
};

struct Fuse {
  TimeSpan duration = TimeSpan::Seconds(1);
  TimeSpan ends;

  static constexpr auto Spec() {
    return ComponentSpec("Fuse", Field("duration", &Fuse::duration),
                         Field("ends", &Fuse::ends).Countdown(&Fuse::duration));
  }
};

struct Glow {
  int64_t level = 3;

  static constexpr auto Spec() {
    return ComponentSpec("Glow", Field("level", &Glow::level)).ClientOnly().Enableable();
  }
};

struct Secret {
  int64_t code = 42;

  static constexpr auto Spec() { return ComponentSpec("Secret", Field("code", &Secret::code)).ServerOnly(); }
};

struct Pad {
  int32_t x = 0;
  Text<4> say;

  static constexpr auto Spec() {
    return InputSpec("Pad", Field("x", &Pad::x).Between(-1, 1), Field("say", &Pad::say));
  }
};

struct HealCommand {
  Entity target;
  int64_t amount = 1;

  static constexpr auto Spec() {
    return CommandSpec("Heal", Field("target", &HealCommand::target),
                       Field("amount", &HealCommand::amount).Positive());
  }
};

struct PingEvent {
  int64_t value = 0;

  static constexpr auto Spec() { return EventSpec("Ping", Field("value", &PingEvent::value)); }
};

struct Weapon {
  int32_t damage = 1;

  static constexpr auto Spec() { return PrototypeSpec("weapon", Field("damage", &Weapon::damage)); }
};

enum class Team : uint8_t { kRed, kBlue, kGreen };
constexpr auto EnumNames(Team) { return std::array{"red", "blue", "green"}; }

struct Loot {
  int32_t count = 1;
  bool rare = false;

  static constexpr auto Spec() {
    return PartSpec("Loot", Field("count", &Loot::count).AtMost(9), Field("rare", &Loot::rare));
  }
};

// Has a field of every type.
struct Everything {
  int64_t i64 = 0;
  uint64_t u64 = 0;
  Fixed fixed;
  Vec2 vec2;
  Vec3 vec3;
  TimeSpan span;
  Entity entity;
  EntityProtoId prototype = EntityProtoId("Grunt");
  std::optional<ProtoId<Weapon>> weapon;
  std::optional<Entity> target;
  std::optional<Box> box;
  List<std::optional<Loot>, 2> loot;
  Angle angle;
  int32_t i32 = 0;
  uint32_t u32 = 0;
  int16_t i16 = 0;
  uint16_t u16 = 0;
  int8_t i8 = 0;
  uint8_t u8 = 0;
  bool flag = false;
  Team team = Team::kRed;
  Text<11> text;
  Filler<1> filler;

  static constexpr auto Spec() {
    using E = Everything;
    return ComponentSpec(
        "Everything", Field("i64", &E::i64), Field("u64", &E::u64), Field("fixed", &E::fixed),
        Field("vec2", &E::vec2), Field("vec3", &E::vec3), Field("span", &E::span),
        Field("entity", &E::entity), Field("prototype", &E::prototype), Field("weapon", &E::weapon),
        Field("target", &E::target), Field("box", &E::box), Field("loot", &E::loot),
        Field("angle", &E::angle), Field("i32", &E::i32), Field("u32", &E::u32), Field("i16", &E::i16),
        Field("u16", &E::u16), Field("i8", &E::i8), Field("u8", &E::u8), Field("flag", &E::flag),
        Field("team", &E::team), Field("text", &E::text), Field("filler", &E::filler));
  }
};

}  // namespace tactus::test
