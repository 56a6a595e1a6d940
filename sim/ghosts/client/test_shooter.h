// A small game for the tests of prediction.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/ecs/testing/expectations.h"
#include "sim/ghosts/client/test_link.h"
#include "sim/math/testing.h"
#include "sim/systems/prediction.h"

namespace tactus::test::shooter {

// Each has a Position. The first three are owner-predicted.
inline constexpr EntityProtoId kHero("Hero");      // Gun and RandomStream.
inline constexpr EntityProtoId kDart("Dart");      // Dart, RandomStream and Trail.
inline constexpr EntityProtoId kTower("Tower");    // One child.
inline constexpr EntityProtoId kTarget("Target");  // Armor and Velocity, and is context within 10 units.

struct Pad {
  // In units a tick.
  Fixed move;
  // Fired in each tick that the gun is ready, to fly a unit a tick for `range` ticks.
  int32_t darts = 0;
  int32_t range = 30;

  static constexpr auto Spec() {
    return InputSpec("Pad", Field("move", &Pad::move), Field("darts", &Pad::darts),
                     Field("range", &Pad::range));
  }
};

struct Gun {
  int64_t ready_at = 0;
  // Drawn for each shot.
  int64_t luck = 0;
  std::optional<Entity> last_dart;
  // The hero keeps its y, and fails the world if that has no Armor.
  std::optional<Entity> escort;

  static constexpr int64_t kCooldown = 5;
  static constexpr auto Spec() {
    return ComponentSpec("Gun", Field("ready_at", &Gun::ready_at), Field("luck", &Gun::luck),
                         Field("last_dart", &Gun::last_dart), Field("escort", &Gun::escort));
  }
};

// It is spent on Armor within half a unit in x.
struct Dart {
  int64_t ticks_left = 0;
  // Drawn from its own stream as it spawns.
  int64_t spin = 0;

  static constexpr auto Spec() {
    return ComponentSpec("Dart", Field("ticks_left", &Dart::ticks_left), Field("spin", &Dart::spin));
  }
};

struct Armor {
  int64_t hits = 0;

  static constexpr auto Spec() { return ComponentSpec("Armor", Field("hits", &Armor::hits)); }
};

// Counts the client's ticks.
struct Trail {
  int64_t length = 0;

  static constexpr auto Spec() {
    return ComponentSpec("Trail", Field("length", &Trail::length)).ClientOnly();
  }
};

struct BuildCommand {
  Fixed x;

  static constexpr auto Spec() { return CommandSpec("Build", Field("x", &BuildCommand::x)); }
};

struct FiredEvent {
  Entity dart;

  static constexpr auto Spec() { return EventSpec("Fired", Field("dart", &FiredEvent::dart)); }
};

class ShooterTest : public ::testing::Test {
 protected:
  void SetUp() override { Start({}); }
  // Runs until the client shows its hero, at rest at 0.
  void Start(const TestLinkOptions& options);

  // Sends one tick of this input, and then none.
  void Tap(const Pad& pad);
  // Runs until the client has a snapshot of the tick that it now predicts.
  void Settle();
  Entity SpawnTarget(Fixed x, Fixed y = 0);
  // The client's, in order of id.
  std::vector<Entity> Darts() const;
  Fixed X(Entity ghost) const { return link_->shown().Position(ghost).x; }
  // Since Start.
  int64_t Count(GhostAppearance::Reason reason) const;

  std::optional<TestLink> link_;
  Entity hero_;
};

}  // namespace tactus::test::shooter
