// Goals, kick-offs and the end of a match.
#pragma once

#include <cstdint>
#include <optional>

#include "examples/football/footballers.h"
#include "sim/ecs/system.h"
#include "sim/systems/contact_events.h"
#include "sim/systems/match.h"

namespace tactus::football {

class RefereeSystem;

// Set by the scene.
struct FootballRules {
  int32_t goals_to_win = 3;
  // From a goal to the next kick-off. No goal counts in it.
  TimeSpan celebration = TimeSpan::Seconds(2);
  // If true, a win is followed by a new match. Otherwise it ends the world's.
  bool rematch = false;

  using Writers = WrittenBy<>;
  static constexpr auto Spec() {
    using S = FootballRules;
    return SingletonSpec("FootballRules", Field("goals_to_win", &S::goals_to_win).Between(1, 1000),
                         Field("celebration", &S::celebration).Positive(), Field("rematch", &S::rematch));
  }
};

struct Scoreboard {
  int32_t& GoalsOf(Team team) { return team == Team::kBlue ? blue : red; }

  int32_t blue = 0;
  int32_t red = 0;
  // These two are set from a goal until the kick-off.
  std::optional<Team> scorer;
  std::optional<TimeSpan> kick_off_at;
  // Whether that goal won the match.
  bool won = false;

  using Writers = WrittenBy<RefereeSystem>;
  static constexpr auto Spec() {
    using S = Scoreboard;
    return SingletonSpec("Scoreboard", Field("blue", &S::blue).Between(0, 1000),
                         Field("red", &S::red).Between(0, 1000), Field("scorer", &S::scorer),
                         Field("kick_off_at", &S::kick_off_at), Field("won", &S::won));
  }
};

// On an entity with a sensor. A ball that enters it scores for the other team.
struct Goal {
  // The team that defends it.
  Team team = Team::kBlue;

  static constexpr auto Spec() { return ComponentSpec("Goal", Field("team", &Goal::team)); }
};

// Sent to players.
struct GoalEvent {
  Team scorer = Team::kBlue;

  static constexpr auto Spec() { return EventSpec("GoalScored", Field("scorer", &GoalEvent::scorer)); }
};

// A ghost client waits for the server's word on a goal. A rollback client predicts one, and can take it back.
class RefereeSystem : public System<RefereeSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Referee").InGroup(kLateGroup).NotPredicted(); }
  void Initialize() override;
  void Update() override;

 private:
  void OnSensorEnterEvent(Entity entity, const Goal& goal, const builtin::SensorEnterEvent& event);
  void OnTimeLimitEvent(const TimeLimitEvent& event);

  // Sends everyone home, and puts the ball in the half of the team that kicks off.
  void KickOff(Team team);
  void Place(Entity body, Vec2 at);
};

}  // namespace tactus::football
