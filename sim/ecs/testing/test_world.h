// Worlds for tests. A failure to make one aborts with its cause.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sim/ecs/system.h"
#include "sim/ecs/testing/records.h"

namespace tactus::test {

inline constexpr EntityProtoId kGrunt("Grunt");    // Health, Position and a disabled Shield.
inline constexpr EntityProtoId kTank("Tank");      // Position, and two turrets.
inline constexpr EntityProtoId kTurret("Turret");  // Position [1, 0, 0], and one grunt.
inline constexpr EntityProtoId kLamp("Lamp");      // Glow and Secret.
inline constexpr EntityProtoId kBomb("Bomb");      // A Fuse that ends after 2 s, and a Path of 1, 2.
inline constexpr ProtoId<Weapon> kSword("Sword");  // Damage 12.

// At the default tick rate.
inline constexpr TimeSpan kTick = *TimeSpan::TickLength(30);

// Adds all of records.h.
GameBuilder& AddRecords(GameBuilder& game);
// With the prototypes above.
std::shared_ptr<const Content> MakeContent(const GameBuilder& game, const WorldSettings& settings = {});

// An empty world, whose game has these besides records.h.
template <class... Types>
World MakeWorld(const WorldOptions& options = {}, const WorldSettings& settings = {}) {
  GameBuilder game;
  return *World::Create({MakeContent(AddRecords(game).Add<Types...>(), settings)}, options);
}

// No field has its default value.
Everything FullEverything();

// Aborts if a step fails.
void RunTicks(World& world, int64_t ticks);
// Applies one command in a frame that does not advance time.
CommandResult Apply(World& world, Command command);
// Through an image.
World Reloaded(const World& world, const WorldOptions& options = {});
// The messages in the world's report.
std::vector<std::string> Logged(const World& world);

}  // namespace tactus::test
