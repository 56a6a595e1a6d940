#include "examples/arena/tests/fixture.h"

#include "examples/arena/players.h"
#include "services/content/scene_loader.h"
#include "sim/systems/builtins.h"

namespace tactus::arena {
namespace {

SceneSource ReadArena() { return ReadSceneSource("examples/arena/arena.yaml").value(); }

}  // namespace

void ArenaTest::StartMatch() { Load(ReadArena().scene.text); }

void ArenaTest::Start(std::string_view more) {
  Load(Concat(R"(
dimensions: 2
bounds: {min: [-20, -20], max: [20, 20]}
singletons: [{type: MatchRules, avatar: Player, respawn_delay: 1s, kills_to_win: 3}]
)",
              more));
}

void ArenaTest::Load(const std::string& scene_text) {
  SceneSource source = ReadArena();
  source.scene.text = scene_text;
  world_ = *World::Create(LoadScene(*BuildGame(DefineGame), source).value());
  events_.clear();
  log_.clear();
}

void ArenaTest::Run(const Frame& frame) {
  ASSERT_EQ(world_->Step(frame).message(), "");
  const FrameReport& report = world_->report();
  for (const CommandResult& result : report.commands) EXPECT_EQ(result.status.message(), "");
  EXPECT_EQ(report.refused_inputs, 0);
  for (size_t i = 0; i < report.event_count(); ++i) {
    const PlayerEvent event = report.event(i);
    events_.push_back({event.type, {event.lanes.begin(), event.lanes.end()}});
  }
  for (size_t i = 0; i < report.log_size(); ++i) log_.emplace_back(report.log_entry(i).message);
}

void ArenaTest::Apply(const Command& command) { Run({.advance = false, .commands = {command}}); }

Entity ArenaTest::Join(PlayerId player, Vec2 at) {
  Apply({JoinCommand{player}});
  Entity found;
  view().Each([&](Entity entity, const Avatar& avatar) {
    if (avatar.player == player) found = entity;
  });
  Set(found, Position{ToVec3(at)});
  return found;
}

Entity ArenaTest::Spawn(std::string_view prototype, Vec2 at) {
  Apply({SpawnCommand{.prototype = EntityProtoId(prototype), .at = ToVec3(at)}});
  return world_->report().commands.at(0).spawned.at(0);
}

void ArenaTest::Hold(PlayerId player, const Controls& controls) {
  Run({.advance = false, .inputs = {{player, ToValue(controls).lanes}}});
}

void ArenaTest::Step(int ticks) {
  for (int i = 0; i < ticks; ++i) Run({});
}

void ArenaTest::Shoot(PlayerId player, Angle aim) {
  Hold(player, {.aim = aim, .fire = true});
  Step();
  Hold(player, {.aim = aim});
}

}  // namespace tactus::arena
