#include "examples/arena/score.h"

#include "examples/arena/rules.h"

namespace tactus::arena {

void ScoreSystem::Initialize() { Subscribe<&ScoreSystem::OnKillEvent>(); }

void ScoreSystem::Update() {
  const std::optional<Entity> winner = Winner();
  if (!winner) return;
  world().Notify(RoundWonEvent{*winner});
  world().Log("match", *winner, " won the round with ", world().Get<Score>(*winner).kills, " kills");
  ++world().Edit<Score>(*winner).rounds_won;
  world().Each<IncludePaused>([](Score& score) { score = {.rounds_won = score.rounds_won}; });
}

std::optional<Entity> ScoreSystem::Winner() const {
  std::optional<Entity> leader;
  int64_t kills_to_beat = world().Singleton<MatchRules>().kills_to_win - 1;
  world().Each([&](Entity entity, const Score& score) {
    if (score.kills < kills_to_beat) return;
    leader = score.kills > kills_to_beat ? std::optional(entity) : std::nullopt;
    kills_to_beat = score.kills;
  });
  return leader;
}

void ScoreSystem::OnKillEvent(const KillEvent& event) {
  if (Score* score = world().TryEdit<Score>(event.victim)) ++score->deaths;
  if (Score* score = event.killer ? world().TryEdit<Score>(*event.killer) : nullptr) ++score->kills;
}

}  // namespace tactus::arena
