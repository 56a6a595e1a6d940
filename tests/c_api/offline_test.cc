#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "tests/c_api/fixture.h"

namespace tactus::e2e {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;

constexpr std::string_view kDrifters = R"(
tick_rate: 10
prototypes:
  - {type: entity, id: Slow, components: [{type: Position}, {type: Velocity, value: [10, 0, -1]}]}
  - {type: entity, id: Fast, components: [{type: Position}, {type: Velocity, value: [2000, 0, 0]}]}
  - {type: entity, id: Far, components: [{type: Position}]}
spawn:
  - {prototype: Slow, count: 1100, at: [0, 5, 0]}
  - {prototype: Fast, at: [0, 0, 0]}
  - {prototype: Far, at: [1000000, 0, 0]}
)";

TEST_F(CApiTest, ASaveRunsToTheGoldenHashes) {
  const TestClient client;
  OpenScene(client, ArenaScene());
  EXPECT_STREQ(client.world().schema->game, "arena");
  ASSERT_THAT(tactus_step(client, 1000), Succeeds());
  std::ostringstream line;
  line << "arena.yaml 1000 " << std::hex << client.hash();
  EXPECT_THAT(ReadDataFile("examples/arena/arena.hashes"), HasSubstr(line.str()));

  const uint8_t* bytes = nullptr;
  uint32_t size = 0;
  ASSERT_THAT(tactus_save(client, &bytes, &size), Succeeds());
  const TestClient loaded;
  ASSERT_THAT(tactus_open_save(loaded, bytes, size), Succeeds());
  EXPECT_EQ(loaded.hash(), client.hash());
}

TEST_F(CApiTest, ColumnsAreBlendedBetweenTicksUnlessAnEntityTeleports) {
  WriteFile("drifters.yaml", kDrifters);
  const TestClient client;
  OpenScene(client, "drifters.yaml");
  for (const double now : {5000.0, 5100.0, 5125.0}) ASSERT_THAT(tactus_update(client, now), Succeeds());
  EXPECT_EQ(client.world().tick, 1.25);

  std::map<long, int> xs;
  for (const double x : client.Column("Position", "Position.value.x")) ++xs[std::lround(x * 100)];
  EXPECT_THAT(xs, ElementsAre(std::pair(125, 1100), std::pair(40'000, 1), std::pair(100'000'000, 1)));

  const std::vector<tactus_entity> entities = client.Entities("Position Velocity");
  std::vector<float> floats(3 * entities.size());
  uint32_t count = 0;
  const tactus_group group = client.Select("Velocity Position");
  EXPECT_THAT(tactus_read_floats(client, group, "Position.value", floats.data(), 5, &count),
              Fails(TACTUS_OUT_OF_RANGE, "has 3303 items"));
  ASSERT_THAT(tactus_read_floats(client, group, "Position.value", floats.data(), count, &count), Succeeds());
  for (size_t i = 0; i < entities.size(); i += 100) {
    EXPECT_NEAR(floats[3 * i], client.Number(entities[i], "Position.value.x"), 1e-4);
    EXPECT_NEAR(floats[3 * i + 2], client.Number(entities[i], "tactus.Position.value.z"), 1e-4);
  }
  // The one that lacks the component gives its default.
  EXPECT_EQ(std::ranges::count(client.Column("", "Velocity.value.x"), 0), 1);

  ASSERT_THAT(tactus_set_speed(client, 0), Succeeds());
  ASSERT_THAT(tactus_update(client, 6000), Succeeds());
  EXPECT_EQ(client.world().tick, 1.25);
  EXPECT_TRUE(client.world().paused);
}

TEST_F(CApiTest, LocalPlayersMoveFireAndHearEvents) {
  TestClient client;
  OpenScene(client.Set(TACTUS_OPTION_PLAYER, 1), ArenaScene());
  ASSERT_THAT(tactus_add_player(client, 2, -1), Succeeds());
  EXPECT_THAT(tactus_add_player(client, 2, -1), Fails(TACTUS_ALREADY_EXISTS, "player 2"));
  EXPECT_THAT(tactus_send_input(client, 3), Fails(TACTUS_NOT_FOUND, "player 3"));
  ASSERT_THAT(tactus_step(client, 1), Succeeds());
  const tactus_entity first = client.FighterOf(1);
  const tactus_entity second = client.FighterOf(2);
  const double first_x = client.Number(first, "Position.value.x");
  const double second_x = client.Number(second, "Position.value.x");

  // The button is let go before any tick has run, and still fires.
  tactus_set_number(client, "Controls.move.x", -second_x);
  tactus_set_number(client, "Controls.aim", -90);
  for (const int fire : {1, 0}) {
    tactus_set_number(client, "Controls.fire", fire);
    ASSERT_THAT(tactus_send_input(client, 2), Succeeds());
  }
  ASSERT_THAT(tactus_step(client, 10), Succeeds());
  EXPECT_EQ(client.Number(first, "Position.value.x"), first_x);
  EXPECT_LT(std::abs(client.Number(second, "Position.value.x")), std::abs(second_x) - 1);

  int shots = 0;
  for (uint32_t i = 0; i < client.news().event_count; ++i) {
    double shooter = 0, aim = 0;
    if (tactus_get_event_number(client, i, "shooter", &shooter) != TACTUS_OK) continue;
    if (static_cast<tactus_entity>(shooter) != second) continue;
    ++shots;
    const char* weapon = nullptr;
    ASSERT_THAT(tactus_get_event_text(client, i, "weapon", &weapon), Succeeds());
    const std::string id = weapon;
    EXPECT_THAT(tactus_get_text(client, second, "Armed.sidearm", &weapon), Succeeds());
    EXPECT_EQ(id, weapon);
    EXPECT_THAT(tactus_get_event_number(client, i, "aim", &aim), Succeeds());
    EXPECT_EQ(aim, 270);
  }
  EXPECT_EQ(shots, 1);
  EXPECT_EQ(client.Number(0, "MatchRules.kills_to_win"), 10);
  EXPECT_EQ(client.Number(0, "MatchRules.respawn_delay"), 3);

  ASSERT_THAT(tactus_remove_player(client, 2), Succeeds());
  ASSERT_THAT(tactus_step(client, 2), Succeeds());
  EXPECT_EQ(client.FighterOf(2), 0);
}

TEST_F(CApiTest, AppearancesKeepAProgramsObjectsInStepWithTheWorld) {
  const TestClient client;
  OpenScene(client, ArenaScene());
  std::set<tactus_entity> objects;
  int destroyed = 0;
  for (int frame = 0; frame < 300; ++frame) {
    ASSERT_THAT(tactus_update(client, frame * 45.0), Succeeds());
    const tactus_news news = client.news();
    for (const tactus_appearance& change : std::span(news.appearances, news.appearance_count)) {
      ASSERT_TRUE(change.entered ? objects.insert(change.entity).second : objects.erase(change.entity) == 1);
      destroyed += change.reason == TACTUS_DESTROYED ? 1 : 0;
    }
    ASSERT_THAT(client.Entities(""), testing::UnorderedElementsAreArray(objects));
  }
  EXPECT_GT(destroyed, 10);
}

TEST_F(CApiTest, CommandsHaveOutcomesAndMarkersShow) {
  TestClient player;
  const TestClient spectator;
  OpenScene(player.Set(TACTUS_OPTION_PLAYER, 1), ArenaScene());
  OpenScene(spectator, ArenaScene());
  const tactus_entity target = player.Entities("Health").front();
  uint64_t good = 0, bad = 0;
  tactus_set_number(player, "SetMarker.target", static_cast<double>(target));
  EXPECT_THAT(tactus_set_text(player, "SetMarker.kind", "folowed"),
              Fails(TACTUS_INVALID_ARGUMENT, "did you mean 'followed'"));
  tactus_set_text(player, "SetMarker.kind", "followed");
  ASSERT_THAT(tactus_send_command(player, TACTUS_OWN_PLAYER, "SetMarker", &good), Succeeds());
  ASSERT_THAT(tactus_set_marker(player, TACTUS_MARKER_SELECTED, 999, false, &bad), Succeeds());
  ASSERT_THAT(tactus_set_marker(spectator, TACTUS_MARKER_FOLLOWED, target, false, nullptr), Succeeds());
  EXPECT_EQ(player.TakeOutcome().sequence, 0);

  for (const TestClient* client : {static_cast<const TestClient*>(&player), &spectator}) {
    ASSERT_THAT(tactus_step(*client, 3), Succeeds());
    const tactus_marker* markers = nullptr;
    uint32_t count = 0;
    ASSERT_THAT(tactus_find_markers(*client, nullptr, &markers, &count), Succeeds());
    ASSERT_EQ(count, 1);
    const tactus_marker marker = markers[0];
    EXPECT_STREQ(marker.image, "followed");
    EXPECT_EQ(marker.player, client->status().player);
    EXPECT_EQ(marker.phase, TACTUS_MARKER_APPEARING);
    EXPECT_NEAR(marker.position[0], client->Number(target, "Position.value.x"), 1e-4);
  }
  EXPECT_THAT(player.TakeOutcome(), testing::FieldsAre(good, TACTUS_OK, testing::StrEq("")));
  EXPECT_THAT(player.TakeOutcome(), testing::FieldsAre(bad, TACTUS_NOT_FOUND, HasSubstr("999")));
  EXPECT_THAT(tactus_set_number(player, "Health.current", 1),
              Fails(TACTUS_INVALID_ARGUMENT, "is a component"));
}

TEST_F(CApiTest, AReplayPlaysAndSeeksToTheServersStates) {
  StartServer();
  CallJson("world create arena " + ArenaScene() + " --paused");
  CallJson("world step arena 300");
  CallJson("world replay arena match.replay");
  const std::string replay = ReadFile("match.replay");
  const TestClient client, reference;
  ASSERT_THAT(tactus_open_replay(client, replay.data(), replay.size()), Succeeds());
  OpenScene(reference, ArenaScene());
  ASSERT_THAT(tactus_step(reference, 100), Succeeds());
  EXPECT_EQ(client.world().last_tick, 300);

  ASSERT_THAT(tactus_set_speed(client, 64), Succeeds());
  for (const double now : {0.0, 250.0, 500.0}) ASSERT_THAT(tactus_update(client, now), Succeeds());
  EXPECT_EQ(client.world().tick, 300);

  ASSERT_THAT(tactus_seek(client, 100), Succeeds());
  EXPECT_EQ(client.hash(), reference.hash());
  EXPECT_THAT(client.Column("Position", "Position.value"),
              Pointwise(DoubleNear(0), reference.Column("Position", "Position.value")));
  EXPECT_EQ(client.news().appearances[0].reason, TACTUS_RESET);
  EXPECT_THAT(tactus_seek(client, 301), Fails(TACTUS_OUT_OF_RANGE, "301"));
  EXPECT_THAT(tactus_send_input(client, 1), Fails(TACTUS_FAILED_PRECONDITION, "takes no input"));
  EXPECT_EQ(client.world().tick, 100);
}

}  // namespace
}  // namespace tactus::e2e
