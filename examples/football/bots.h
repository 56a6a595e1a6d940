#pragma once

#include "examples/football/footballers.h"
#include "sim/ecs/system.h"

namespace tactus::football {

// Controls a footballer that no player has. The one of a team that is nearest to the ball gets behind it and
// shoots. The others shift from their homes towards it.
struct Bot {
  // It aims up to this far to either side of the goal's centre.
  Fixed aim_error = 4;
  // It holds its controls for this long between decisions.
  TimeSpan reaction_time = TimeSpan::Milliseconds(200);
  TimeSpan next_update;

  static constexpr auto Spec() {
    return ComponentSpec("Bot", Field("aim_error", &Bot::aim_error).Between(0, 100),
                         Field("reaction_time", &Bot::reaction_time).Positive(),
                         Field("next_update", &Bot::next_update).Timer(&Bot::reaction_time));
  }
};

// A ghost client lacks the world's random numbers, so there a bot keeps the controls that it last had.
class BotSystem : public System<BotSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Bot").InGroup(kInputGroup).NotPredicted(); }
  void Update() override;

 private:
  Controls Decide(Entity self, const Bot& bot) const;
  Controls Attack(Entity self, const Bot& bot, Vec2 ball) const;
  bool IsNearestOfTeam(Entity self, Vec2 ball) const;
  // The middle of the goal that the team attacks.
  Vec2 TargetOf(Team team) const;
};

}  // namespace tactus::football
