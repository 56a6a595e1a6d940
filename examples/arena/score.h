#pragma once

#include <cstdint>
#include <optional>

#include "examples/arena/health.h"
#include "sim/ecs/system.h"

namespace tactus::arena {

class ScoreSystem;

// Kills and deaths are of this round.
struct Score {
  int64_t kills = 0;
  int64_t deaths = 0;
  int64_t rounds_won = 0;

  using Writers = WrittenBy<ScoreSystem>;
  static constexpr auto Spec() {
    constexpr int64_t kMost = 1'000'000'000;
    return ComponentSpec("Score", Field("kills", &Score::kills).Between(0, kMost),
                         Field("deaths", &Score::deaths).Between(0, kMost),
                         Field("rounds_won", &Score::rounds_won).Between(0, kMost));
  }
};

// Sent to players.
struct RoundWonEvent {
  Entity winner;

  static constexpr auto Spec() { return EventSpec("RoundWon", Field("winner", &RoundWonEvent::winner)); }
};

// A round goes to whoever ends a tick with the rules' kills_to_win and the sole lead. The next starts at
// once.
class ScoreSystem : public System<ScoreSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Score").InGroup(kLateGroup).NotPredicted(); }
  void Initialize() override;
  void Update() override;

 private:
  std::optional<Entity> Winner() const;
  void OnKillEvent(const KillEvent& event);
};

}  // namespace tactus::arena
