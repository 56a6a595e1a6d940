#include "sim/ecs/testing/test_world.h"

#include <utility>

#include "sim/base/check.h"
#include "sim/ecs/world_image.h"

namespace tactus::test {

GameBuilder& AddRecords(GameBuilder& game) {
  return game.Add<Health, Shield, Hostile, Stunned, Waypoint, Score, Pulse, Fuse, Glow, Secret, Pad,
                  HealCommand, PingEvent, Weapon, Everything>();
}

std::shared_ptr<const Content> MakeContent(const GameBuilder& game, const WorldSettings& settings) {
  const RecordValue lowered_shield{&TypeOf<Shield>(), {5}, false};
  const RecordValue path{&TypeOf<Waypoint>(), {1, 2}};
  return *Content::Create(
      *game.Build(), settings,
      {{"Grunt", "Foot soldier", {ToValue(Health()), ToValue(Position()), lowered_shield}},
       {"Tank", "", {ToValue(Position())}, {kTurret, kTurret}},
       {"Turret", "", {ToValue(Position{{1, 0, 0}})}, {kGrunt}},
       {"Lamp", "", {ToValue(Glow()), ToValue(Secret())}},
       {"Bomb", "", {ToValue(Fuse{.ends = TimeSpan::Seconds(2)}), path}}},
      {{"Sword", ToValue(Weapon{12})}});
}

Everything FullEverything() {
  Everything all{.i64 = INT64_MIN,
                 .u64 = UINT64_MAX,
                 .fixed = Fixed::Max(),
                 .vec2 = {1, -2},
                 .vec3 = {3, 4, -5},
                 .span = TimeSpan::Milliseconds(-250),
                 .entity = Entity(Domain::kMarker, 9, Entity::kMaxGeneration),
                 .prototype = kTank,
                 .weapon = kSword,
                 .target = Entity(Domain::kGame, 1, 2),
                 .box = Box{{-1, -2, -3}, {1, 2, 3}},
                 .angle = Angle::Degrees(270),
                 .i32 = INT32_MIN,
                 .u32 = UINT32_MAX,
                 .i16 = INT16_MIN,
                 .u16 = UINT16_MAX,
                 .i8 = INT8_MIN,
                 .u8 = UINT8_MAX,
                 .flag = true,
                 .team = Team::kGreen,
                 .text = "héllo wrld"};
  TACTUS_CHECK(all.loot.Append(std::nullopt) && all.loot.Append(Loot{9, true}), "the list has room");
  return all;
}

void RunTicks(World& world, int64_t ticks) {
  for (int64_t i = 0; i < ticks; ++i) {
    const Status status = world.Step();
    TACTUS_CHECK(status.ok(), status.message());
  }
}

CommandResult Apply(World& world, Command command) {
  const Status status = world.Step({.advance = false, .commands = {std::move(command)}});
  return status.ok() ? world.report().commands[0] : CommandResult{status};
}

World Reloaded(const World& world, const WorldOptions& options) {
  return World(*ReadImage(world.state().content().shared_game(), WriteImage(world.state())), options);
}

std::vector<std::string> Logged(const World& world) {
  std::vector<std::string> messages(world.report().log_size());
  for (size_t i = 0; i < messages.size(); ++i) messages[i] = world.report().log_entry(i).message;
  return messages;
}

}  // namespace tactus::test
