// A world for the tests of markers.
#pragma once

#include <vector>

#include "sim/systems/markers.h"
#include "sim/systems/play_tests/support.h"

namespace tactus::test {

inline constexpr MarkerKind kSelected = MarkerKind::kSelected;
inline constexpr MarkerKind kFollowed = MarkerKind::kFollowed;

// Markers take four ticks to appear, and two to disappear.
inline constexpr MarkerStyle kSlow = {.appear = TimeSpan::Seconds(4), .disappear = TimeSpan::Seconds(2)};

class MarkerTest : public testing::Test {
 protected:
  static WorldRecipe Recipe(const MarkerSettings& settings = {kSlow, kSlow}) {
    return {.settings = {.tick_rate = 1}, .singletons = {ToValue(settings)}};
  }

  // In a frame of a paused world, unless `advance`.
  template <class T>
  Status Try(PlayerId player, const T& command, bool advance = false) {
    Step(world, {.advance = advance, .commands = {{GameCommand{player, ToValue(command)}}}});
    return world.report().commands.at(0).status;
  }
  template <class T>
  void Send(PlayerId player, const T& command, bool advance = false) {
    EXPECT_TRUE(IsOk(Try(player, command, advance)));
  }
  ErrorCode Mark(PlayerId player, Entity target, MarkerKind kind = kSelected) {
    return Try(player, SetMarkerCommand{target, kind}).code();
  }
  // A ghost that everyone may see, unless `more` says otherwise.
  template <class... Components>
  Entity Spawn(Vec3 place, const Components&... more) {
    return edit().Spawn(Position{place}, Ghost(), more...);
  }
  template <class... Components>
  Entity AddChild(Entity parent, const Components&... components) {
    const Entity child = edit().Spawn(components...);
    edit().SetParent(child, parent);
    return child;
  }

  std::vector<MarkerInfo> Find(const MarkerQuery& query = {}) { return FindMarkers(world.state(), query); }
  std::vector<MarkerInfo> All() { return Find({.include_hidden = true}); }
  WorldEditor<> edit() { return WorldEditor<>(world); }

  World world = Make(Recipe());
};

}  // namespace tactus::test
