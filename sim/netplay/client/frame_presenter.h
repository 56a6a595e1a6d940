#pragma once

#include <memory>
#include <vector>

#include "sim/ecs/world_state.h"
#include "sim/ghosts/client/ghost_options.h"
#include "sim/netplay/client/drawn_world.h"

namespace tactus::netplay {

// Gives a world that is run here, frame by frame, what a ghost client has: appearances, blending between
// ticks, and smoothed corrections. It holds the states that it shows, so they outlast the world that they
// came from.
class FramePresenter {
 public:
  struct Moment {
    std::shared_ptr<const WorldState> state;
    // Of the tick before. Null if there is none.
    std::shared_ptr<const WorldState> before;
    // How much of the step from `before` to `state` to show, from 0 to 1.
    Fixed fraction = 1;
    // After a rollback, what is now thought of the tick that showed last. Otherwise null.
    const WorldState* revised = nullptr;
    // In ticks, on a clock that never goes back within one history. Corrections fade by it.
    Fixed clock;
    // The state does not follow from the last, as after a restore or a seek.
    bool is_new_history = false;
  };

  // It reads the options for smoothing and for teleports.
  explicit FramePresenter(GhostWorldOptions options);
  ~FramePresenter();

  // Appends the entities that left, and then those that entered.
  void Show(Moment moment, std::vector<GhostAppearance>& appearances);
  const DrawnWorld& drawn() const { return drawn_; }

 private:
  void Restart(const Content& content);
  void Smooth(const WorldState& revised);

  GhostWorldOptions options_;
  std::shared_ptr<const WorldState> state_;
  std::shared_ptr<const WorldState> before_;
  std::unique_ptr<internal::Smoother> smoother_;
  std::vector<std::vector<internal::BlendedLane>> blended_;
  DrawnWorld drawn_;
};

}  // namespace tactus::netplay
