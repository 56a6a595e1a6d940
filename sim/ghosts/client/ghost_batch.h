#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/ghosts/client/ghost_history.h"
#include "sim/ghosts/client/mirror.h"
#include "sim/ghosts/model/ghost_snapshot.h"

namespace tactus::internal {

// The fast path of interpolation. It shows the ghosts of one layout straight from the columns of their recent
// sections, so they need no history of their own.
//
// It can show a ghost whose every recent step is regular: the ghost stayed in the section, was not held back,
// did not teleport, and changed no buffer or enabled flag. GhostHistory shows the rest, and is its plain
// twin.
class GhostBatch {
 public:
  // For each slot, 1 if the batch shows its ghost, and otherwise 0.
  using Members = std::span<const uint8_t>;

  struct Keyframe {
    // A ghost that changed in a regular step, by its rows before and after.
    struct Mover {
      uint32_t from;
      uint32_t to;
    };

    // Of its snapshot, counted from 1.
    uint64_t number = 0;
    int64_t tick = 0;
    std::shared_ptr<const GhostSection> section;
    // These two are of the step from the keyframe before: in order of row, and by their place in the binding.
    std::vector<Mover> movers;
    std::vector<uint32_t> changed_components;
  };

  // Whether ghosts of this layout can be shown so. The predictor reads the others' samples at every snapshot.
  static bool Suits(const GhostLayout& layout);
  GhostBatch(const GhostBinding& binding, Keyframe first) : binding_(binding), received_(std::move(first)) {}

  const GhostBinding& binding() const { return binding_; }
  // Oldest first. One that is being received is not among them until Commit.
  const std::deque<Keyframe>& keyframes() const { return keyframes_; }

  // Its tick must be later than the newest's, which it is compared with. It calls on_row(old row, row, is
  // regular) for each ghost that differs and is not a regular member. A row is kNoRow where the ghost is
  // lacking. A ghost that goes farther than `max_step` has teleported.
  void Receive(Keyframe next, Fixed max_step, Members members,
               FunctionRef<void(uint32_t, uint32_t, bool)> on_row);
  // Returns whether there was a keyframe to add.
  bool Commit();

  // Writes its members as they are at this time, and forgets the keyframes that the time has left behind.
  void Show(Fixed time, Fixed max_extrapolation, Members members, Mirror& mirror);
  // Whether it can take over, after Show, a ghost whose last irregular step led to this snapshot.
  bool Covers(uint64_t last_irregular) const {
    return current_ > 0 && last_irregular <= keyframes_.front().number;
  }

 private:
  using Mover = Keyframe::Mover;

  // Makes `second` the step from the keyframe before `first`.
  static void Join(const Keyframe& before, const Keyframe& first, Keyframe& second);
  // Writes the blended components that changed in a step. Each of `rows` is in `shown` and then in `toward`.
  void Draw(const Keyframe& step, const Keyframe& shown, const Keyframe& toward, std::span<const Mover> rows,
            Fixed weight, Members members, Mirror& mirror) const;
  // Writes the values at the end of a step. It leaves out those that `drawn`, the step after, will write
  // over.
  void Settle(const Keyframe& step, const Keyframe* drawn, Members members, Mirror& mirror);

  const GhostBinding& binding_;
  std::deque<Keyframe> keyframes_;
  std::optional<Keyframe> received_;
  // The keyframe that the last Show had reached.
  size_t current_ = 0;
  // The mirror has the values of every step up to the keyframe with this number, unless a later one is over
  // them.
  uint64_t settled_ = 0;
  std::vector<Mover> scratch_;
};

}  // namespace tactus::internal
