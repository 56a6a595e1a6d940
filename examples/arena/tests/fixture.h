#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "examples/arena/controls.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "sim/ecs/world.h"
#include "sim/ecs/world_view.h"
#include "sim/math/testing.h"

namespace tactus::arena {

// Plays with the game's real prototypes, and changes the world only through frames.
class ArenaTest : public testing::Test {
 protected:
  // arena.yaml as it is.
  void StartMatch();
  // An empty arena of the same size at 30 Hz. Three kills win, and a respawn takes 1 s. `more` is YAML
  // for the scene's other keys.
  void Start(std::string_view more = "");

  // These apply at once, in a frame that does not advance time.
  void Apply(const Command& command);
  Entity Join(PlayerId player, Vec2 at);
  Entity Spawn(std::string_view prototype, Vec2 at);
  void Hold(PlayerId player, const Controls& controls);
  template <class T>
  void Set(Entity entity, const T& component) {
    Apply({UpdateCommand{.entity = entity, .set = {ToPatch(component)}}});
  }

  void Step(int ticks = 1);
  // Steps one tick with the trigger pulled.
  void Shoot(PlayerId player, Angle aim = {});

  WorldView view() const { return WorldView(world_->state()); }
  template <class T>
  T Get(Entity entity) const {
    const T* component = view().Find<T>(entity);
    EXPECT_NE(component, nullptr) << view().Describe(entity) << " has no " << TypeOf<T>().name;
    return component == nullptr ? T() : *component;
  }
  // All that players were told since the start.
  template <class Event>
  std::vector<Event> Sent() const {
    std::vector<Event> events;
    for (const RecordValue& event : events_) {
      if (event.type == &TypeOf<Event>()) events.push_back(FromLanes<Event>(event.lanes));
    }
    return events;
  }

  std::vector<std::string> log_;

 private:
  void Load(const std::string& scene_text);
  void Run(const Frame& frame);

  std::optional<World> world_;
  std::vector<RecordValue> events_;
};

}  // namespace tactus::arena
