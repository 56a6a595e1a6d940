// A game with every kind of field and record, for tests of the loader.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "sim/ecs/game.h"
#include "sim/ecs/schema/field_types.h"
#include "sim/ecs/schema/spec.h"

namespace tactus::sample {

enum class Team : uint8_t { kRed, kBlue };
constexpr auto EnumNames(Team) { return std::array{"red", "blue"}; }

struct Range {
  Fixed low = 0;
  Fixed high = 1;

  static constexpr auto Spec() {
    return PartSpec("Range", Field("low", &Range::low), Field("high", &Range::high));
  }
};

struct Weapon {
  Fixed damage;
  Range reach;
  std::optional<EntityProtoId> shot;

  static constexpr auto Spec() {
    return PrototypeSpec("weapon", Field("damage", &Weapon::damage).Required(),
                         Field("reach", &Weapon::reach), Field("shot", &Weapon::shot));
  }
};

struct Health {
  Fixed current = 100;
  Fixed max = 100;

  static constexpr auto Spec() {
    return ComponentSpec("Health", Field("current", &Health::current), Field("max", &Health::max).Positive())
        .Enableable();
  }
};

struct Sample {
  uint64_t big = 0;
  Vec2 flat;
  TimeSpan wait;
  std::optional<Entity> target;
  std::optional<Fixed> limit = Fixed(3);
  Range range = {2, 5};
  List<int16_t, 4> slots;
  List<Range, 2> bands;
  Text<8> label;
  Angle facing;
  int8_t small = 0;
  uint8_t byte = 0;
  bool flag = false;
  Team team = Team::kRed;

  static constexpr auto Spec() {
    using S = Sample;
    return ComponentSpec("Sample", Field("big", &S::big), Field("flat", &S::flat), Field("wait", &S::wait),
                         Field("target", &S::target), Field("limit", &S::limit).AtMost(10),
                         Field("range", &S::range), Field("slots", &S::slots), Field("bands", &S::bands),
                         Field("label", &S::label), Field("facing", &S::facing), Field("small", &S::small),
                         Field("byte", &S::byte), Field("flag", &S::flag), Field("team", &S::team));
  }
};

struct Armed {
  ProtoId<Weapon> weapon;
  int64_t rounds = 0;

  static constexpr auto Spec() {
    return ComponentSpec("Armed", Field("weapon", &Armed::weapon),
                         Field("rounds", &Armed::rounds).Required());
  }
};

struct Drops {
  EntityProtoId loot = EntityProtoId("Coin");

  static constexpr auto Spec() { return ComponentSpec("Drops", Field("loot", &Drops::loot)); }
};

struct Waypoint {
  Vec3 point;

  static constexpr auto Spec() { return BufferSpec("Route", Field("point", &Waypoint::point)); }
};

struct Page {
  Text<1024> text;
  int64_t number = 1;

  static constexpr auto Spec() {
    return BufferSpec("Book", Field("text", &Page::text), Field("number", &Page::number));
  }
};

struct Rules {
  int64_t goal = 0;

  static constexpr auto Spec() { return SingletonSpec("Rules", Field("goal", &Rules::goal).Required()); }
};

inline std::shared_ptr<const Game> MakeGame() {
  return *GameBuilder().Add<Weapon, Health, Sample, Armed, Drops, Waypoint, Page, Rules>().Build();
}

}  // namespace tactus::sample
