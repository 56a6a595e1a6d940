// A game for testing netplay, on the built-in bodies and move input, with ways to be broken.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "sim/ecs/frame.h"
#include "sim/ecs/world_view.h"

namespace tactus::skirmish {

// Counts the lines said, and sends each to everyone as a Said event. An empty line is refused, and "gg" wins
// the match.
struct Say {
  Text<256> line;

  static constexpr auto Spec() { return CommandSpec("Say", Field("line", &Say::line)); }
};

struct Said {
  PlayerId player = 0;
  Text<256> line;

  static constexpr auto Spec() {
    return EventSpec("Said", Field("player", &Said::player), Field("line", &Said::line));
  }
};

// Puts the units there. It is refused unless they all exist.
struct Order {
  List<Entity, 256> units;
  Vec3 to;

  static constexpr auto Spec() {
    return CommandSpec("Order", Field("units", &Order::units), Field("to", &Order::to));
  }
};

// Sent when a body's x first passes a multiple of 10.
struct Crossed {
  PlayerId player = 0;
  int64_t line = 0;

  static constexpr auto Spec() {
    return EventSpec("Crossed", Field("player", &Crossed::player), Field("line", &Crossed::line));
  }
};

// On each body. A body that moves also drops a Crumb with a short life, in every fourth tick.
struct Stride {
  int64_t farthest_line = 0;
  // The ticks in which its input was not the default, and its last view lag.
  int64_t moving_ticks = 0;
  Fixed view_lag;

  static constexpr auto Spec() {
    return ComponentSpec("Stride", Field("farthest_line", &Stride::farthest_line),
                         Field("moving_ticks", &Stride::moving_ticks), Field("view_lag", &Stride::view_lag));
  }
};

struct Tally {
  int64_t lines = 0;
  int64_t ticket = 0;

  static constexpr auto Spec() {
    return SingletonSpec("Tally", Field("lines", &Tally::lines), Field("ticket", &Tally::ticket));
  }
};

// Each is state outside the world, and acts at one tick.
struct Faults {
  // Tally.ticket takes the next number of a counter that the whole process shares.
  std::atomic<int64_t> static_counter_at = -1;
  // Tally.ticket takes how many ticks this copy of the system has run.
  std::atomic<int64_t> system_member_at = -1;
  // On clients, the first unit moves by the least amount.
  std::atomic<int64_t> corrupt_at = -1;
  // On clients, a system fails.
  std::atomic<int64_t> fail_at = -1;
};
Faults& faults();

std::shared_ptr<const Game> TheGame();
// A 2D scene at 30 Hz with resting units, and `play` as its play settings: "{pacing: strict}". It clears the
// faults.
Scene MakeScene(std::string_view play = "{}", int units = 3);

std::optional<Entity> BodyOf(WorldView world, PlayerId player);

}  // namespace tactus::skirmish
