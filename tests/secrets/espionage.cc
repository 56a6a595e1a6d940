#include "tests/secrets/espionage.h"

#include <utility>

#include "services/content/scene_loader.h"
#include "sim/ecs/system.h"
#include "sim/ghosts/server/ghost_rules.h"
#include "sim/systems/builtins.h"

namespace tactus::testing {
namespace {

struct ScriptStep {
  std::function<void(WorldEditor<>)> run;
  bool server_only = false;
};

std::vector<ScriptStep>& Script() {
  static std::vector<ScriptStep> steps;
  return steps;
}

// Systems have no way to edit a world unchecked, which the steps of a test need.
class Unchecked : public WorldEditor<class ScriptSystem> {
 public:
  explicit Unchecked(const WorldEditor<ScriptSystem>& world) : WorldEditor<ScriptSystem>(world) {}
  WorldEditor<> editor() const { return WorldEditor<>(WorldReader<ScriptSystem>::core()); }
};

class ScriptSystem : public System<ScriptSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Script"); }
  void Initialize() override { Subscribe<&ScriptSystem::OnAct>(); }

 private:
  Status OnAct(PlayerId /*player*/, const Act& act) {
    const ScriptStep& step = Script().at(static_cast<size_t>(act.step));
    if (!step.server_only || world().options().role == WorldOptions::Role::kServer)
      step.run(Unchecked(world()).editor());
    return {};
  }
};

uint32_t HideCloaked(WorldView world, const GhostViewer& viewer, Entity ghost) {
  EXPECT_TRUE(viewer.center || !viewer.radius || !world.Has<Position>(ghost) ||
              world.Find<Ghost>(ghost)->always_relevant)
      << "a rule may rely on the centre";
  return world.Has<Cloak>(ghost) ? 0 : 1;
}

void DefineWithoutRule(GameBuilder& game) {
  game.SetName("espionage", 1).Add<Cloak, Report, Act, ScriptSystem>();
}

void DefineWithRule(GameBuilder& game) {
  DefineWithoutRule(game);
  (void)game.Extension<GhostRules>().SetRelevancyRule(HideCloaked);
}

constexpr std::string_view kScene = R"(
dimensions: 2
seed: 6364136223846793005
prototypes:
  - {type: entity, id: Prop, components: [{type: Position}]}
  - {type: entity, id: Unit, parent: Prop, components: [{type: Ghost}]}
  - {type: entity, id: Scout, parent: Prop, components: [{type: Ghost, visible_to: team}, {type: GhostTeam, team: 1}]}
  - {type: entity, id: Spy, parent: Prop, children: [Prop], components: [{type: Ghost, visible_to: owner}, {type: GhostOwner, player: 1}]}
  - {type: entity, id: Walker, parent: Unit, components: [{type: Velocity}, {type: Seek}, {type: FollowPath}, {type: PathPoints}]}
  - {type: entity, id: Die, parent: Prop, components: [{type: Ghost, mode: owner_predicted}, {type: RandomStream}]}
)";

}  // namespace

void SecretsTest::Start(Rule rule, std::string_view settings, ClientMode mode) {
  Script().clear();
  const auto game = *BuildGame(rule == Rule::kNone ? DefineWithoutRule : DefineWithRule);
  server_.emplace(LoadScene(game, {{"espionage.yaml", Concat(settings, kScene)}}).value());
  owner_ = &server_->Join({.player = 1, .team = 1, .mode = mode});
  ally_ = &server_->Join({.player = 2, .team = 1, .mode = mode});
  enemy_ = &server_->Join({.player = 3, .team = 2, .mode = mode});
  spectator_ = &server_->Join({.mode = mode == ClientMode::kGhost ? mode : ClientMode::kLockstep});
  Settle();
  Settle();
}

void SecretsTest::Run(Step step, bool server_only) {
  Script().push_back({std::move(step), server_only});
  ASSERT_TRUE((*owner_)->SendCommand(Act{std::ssize(Script()) - 1}).ok());
  Settle();
  ASSERT_EQ(owner_->status, absl::OkStatus());
}

std::vector<int64_t> SecretsTest::Heard(const Player* player, EventStatus status) {
  std::vector<int64_t> numbers;
  for (const ClientEvent& event : player->events) {
    const std::optional<Report> report = EventAs<Report>(event);
    if (report && event.status == status) numbers.push_back(report->number);
  }
  return numbers;
}

}  // namespace tactus::testing
