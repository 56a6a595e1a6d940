#include <thread>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "services/host/test_game.h"
#include "services/rpc/test_client.h"
#include "sim/ecs/world_image.h"
#include "sim/ghosts/codec/packed_decoder.h"
#include "tactus/v1/world_service.pb.h"

namespace tactus::testing {
namespace {

using absl::StrCat;
using ::testing::ElementsAre;

constexpr std::string_view kPacked = "'encoding': 'ENCODING_PACKED'";

std::string Hello(std::string_view members = "") {
  return StrCat("{'hello': {'world': 'worlds/w'", members.empty() ? "" : ", ", members, "}}");
}

class PlayTest : public ServerTest {
 protected:
  Player Play(const std::vector<std::string>& requests) { return {server_->address(), requests}; }

  void CreateWith(std::string_view settings, int count = 0, std::string_view extra = "") {
    Do("CreateWorld", StrCat("{'world_id': 'w', 'paused': true, 'scene': '",
                             absl::CEscape(StrCat(TestSceneText(count, extra), settings)), "'}"));
  }
  void SpawnRock(int x, std::string_view components = "") {
    Do("SpawnEntities", StrCat("{'parent': 'worlds/w', 'prototype': 'Rock', 'at': {'x': ", x,
                               "}, 'components': {", components, "}}"));
  }
  std::vector<std::string> SeatLog() {
    const auto page = Get<v1::ListLogEntriesResponse>(
        "ListLogEntries", "{'parent': 'worlds/w', 'category': 'player', 'page_size': 1000}");
    std::vector<std::string> messages;
    for (const v1::LogEntry& entry : page.log_entries()) messages.push_back(entry.message());
    return messages;
  }
  static double StickOf(const Player& player) {
    return player.hidden().begin()->second.components().at("Stick").fields().fields().at("x").number_value();
  }
};

TEST_F(PlayTest, APlayerHoldsItsSeatUntilItsStreamEnds) {
  Create(1);
  Player first = Play({Hello("'player': 3")});
  EXPECT_EQ(first.Next().value().welcome().tick_rate(), 50);
  first.NextSnapshot();
  EXPECT_EQ(first.hidden().size(), 1);
  EXPECT_THAT(Play({Hello("'player': 3")}).Drain(), FailsWith(Code::kAlreadyExists, "player 3"));
  first.Close();
  EXPECT_THAT(first.Drain(), FailsWith(Code::kOutOfRange, "the end"));
  Play({Hello("'player': 3")}).NextSnapshot();
  WaitForViewers(0);
  Step(1);
  EXPECT_THAT(SeatLog(), ElementsAre("player 3 joined", "player 3 left", "player 3 joined", "player 3 left"));
}

TEST_F(PlayTest, TeamsAndOwnersSeeWhatOthersDoNot) {
  Create(0);
  SpawnRock(1, "'Purse': {}, 'GhostOwner': {'fields': {'player': 1}}");
  SpawnRock(2, "'Ghost': {'fields': {'visible_to': 'team'}}, 'GhostTeam': {'fields': {'team': 5}}");
  Player owner = Play({Hello("'player': 1, 'team': 5")});
  Player other = Play({Hello("'player': 2, 'team': 6")});
  owner.NextSnapshot();
  other.NextSnapshot();
  EXPECT_EQ(owner.ghosts().size(), 2);
  EXPECT_EQ(other.ghosts().size(), 1);
  const auto purse = [](const Player& player) { return player.ghosts().at(1).components().at("Purse"); };
  EXPECT_TRUE(EqualsJson(purse(owner), "{'fields': {'gold': 5, 'size': 1}}"));
  EXPECT_TRUE(EqualsJson(purse(other), "{'fields': {'size': 1}}"));

  Do("UpdateEntity",
     "{'entity': {'name': 'worlds/w/entities/1', 'components': {'GhostOwner': {'fields': {'player': 2}}}}}");
  const int64_t tick = Step(1).tick();
  for (Player* player : {&owner, &other}) {
    while (player->NextSnapshot().plain().tick() < tick) {
    }
  }
  EXPECT_TRUE(EqualsJson(purse(owner), "{'fields': {'size': 1}}"));
  EXPECT_TRUE(EqualsJson(purse(other), "{'fields': {'gold': 5, 'size': 1}}"));
}

TEST_F(PlayTest, AViewCannotBeWidenedAndLeavingItIsNoDespawn) {
  CreateWith("replication: {max_view_radius: 10}");
  SpawnRock(5);
  SpawnRock(50);
  Player player = Play({Hello("'view': {'radius': 1000}")});
  EXPECT_EQ(player.Next().value().welcome().limits().max_view_radius(), 10);
  EXPECT_EQ(player.NextSnapshot().plain().ghosts_size(), 1);
  player.Send("{'view': {'center': {'x': 50}}}");
  EXPECT_THAT(player.NextSnapshot().plain().left_view(), ElementsAre(1));
  Do("DespawnEntities", "{'parent': 'worlds/w', 'ids': [2]}");
  EXPECT_THAT(player.NextSnapshot().plain().despawned(), ElementsAre(2));
}

TEST_F(PlayTest, PlainSaysWhenAGhostSpawnedAndWhoPredictsIt) {
  Create(0);
  Step(7);
  Player owner = Play({Hello("'player': 1")});
  owner.NextSnapshot();
  Player spectator = Play({Hello()});
  spectator.NextSnapshot();
  SpawnRock(1, "'Ghost': {'fields': {'mode': 'owner_predicted'}}, 'GhostOwner': {'fields': {'player': 1}}");
  const v1::Snapshot own = owner.NextSnapshot().plain();
  const v1::Snapshot others = spectator.NextSnapshot().plain();
  ASSERT_EQ(own.ghosts_size(), 1);
  ASSERT_EQ(others.ghosts_size(), 1);
  EXPECT_EQ(own.ghosts(0).spawn_tick(), 7);
  EXPECT_TRUE(own.ghosts(0).predicted());
  EXPECT_FALSE(others.ghosts(0).predicted());
}

TEST_F(PlayTest, APausedWorldGoesOnSendingWhatABudgetHeldBack) {
  Create(20);
  Watcher watcher = Watch("{'name': 'worlds/w', 'max_snapshot_bytes': 1000}");
  while (watcher.ghosts().size() < 20) ASSERT_LT(watcher.Next().value().ByteSizeLong(), 1020);
}

TEST_F(PlayTest, InputsApplyAtTheirTickOrAtOnceIfLate) {
  Create(0);
  Player player = Play({Hello("'player': 1"), "{'input': {'tick': 2, 'fields': {'x': 4}}}"});
  player.NextSnapshot();
  EXPECT_TRUE(EqualsJson(player.Sync(), "{'client_time': 42, 'epoch': 1, 'paused': true}"));
  Step(1);
  EXPECT_EQ(player.NextSnapshot().input_tick(), 0);
  Step(1);
  EXPECT_EQ(player.NextSnapshot().input_tick(), 2);
  EXPECT_EQ(StickOf(player), 4);
  player.Send("{'acknowledge': 3, 'input': {'tick': 1, 'lanes': [-7]}}");
  player.Sync();
  Step(1);
  EXPECT_EQ(player.NextSnapshot().input_tick(), 1);
  EXPECT_EQ(StickOf(player), -7);
}

TEST_F(PlayTest, BadAndMisplacedMessagesEndTheStreamWithTheirCause) {
  Create(0);
  const std::string seated = Hello("'player': 1");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"{'ping': {}}"}, "must be a Hello"},
      {{Hello(), Hello()}, "only the first"},
      {{Hello(), "{}"}, "empty"},
      {{Hello("'team': 1")}, "spectator"},
      {{Hello("'encoding': 9")}, "encoding 9"},
      {{Hello("'max_snapshot_bytes': 3")}, "at least 64"},
      {{Hello(), "{'acknowledge': 9}"}, "snapshot 9"},
      {{Hello(), "{'view': {'radius': -1}}"}, "radius"},
      {{Hello(), "{'input': {}}"}, "spectator"},
      {{seated, "{'input': {'lanes': [10]}}"}, "at most 9"},
      {{seated, "{'input': {'lanes': [1, 2]}}"}, "lanes"},
      {{seated, "{'input': {'fields': {'y': 1}}}"}, "unknown field"}};
  for (const auto& [requests, cause] : cases)
    EXPECT_THAT(Play(requests).Drain(), FailsWith(Code::kInvalidArgument, cause));
  EXPECT_THAT(Play({Hello("'types_hash': 2")}).Drain(), FailsWith(Code::kFailedPrecondition, "types"));
  EXPECT_THAT(Play({"{'hello': {'world': 'worlds/x'}}"}).Drain(), FailsWith(Code::kNotFound, "'x'"));
}

TEST_F(PlayTest, ARestoreSeatsWhoIsConnectedAndNobodyElse) {
  Create(1);
  {
    Player gone = Play({Hello("'player': 1")});
    gone.NextSnapshot();
    Do("CreateSave", "{'parent': 'worlds/w', 'save_id': 's'}");
  }
  WaitForViewers(0);
  Player player = Play({Hello("'player': 2")});
  player.NextSnapshot();
  Do("RestoreSave", "{'name': 'worlds/w/saves/s'}");
  const v1::PlaySnapshot snapshot = player.Next().value().snapshot();
  EXPECT_EQ(snapshot.epoch(), 2);
  EXPECT_TRUE(snapshot.plain().full());
  ASSERT_EQ(player.hidden().size(), 1);
  EXPECT_TRUE(EqualsJson(player.hidden().begin()->second.components().at("Seat"),
                         "{'fields': {'player': 2, 'team': null}}"));
}

TEST_F(PlayTest, ARestoreOfOtherContentBringsANewWelcome) {
  Create(1, "{type: Secret}");
  Do("CreateSave", "{'parent': 'worlds/w', 'save_id': 's'}");
  Do("DeleteWorld", "{'name': 'worlds/w'}");
  Do("CreateWorld", "{'world_id': 'w', 'paused': true, 'scene': 'seed: 1'}");
  Player player =
      Play({Hello(StrCat("'wants_content': true, 'types_hash': '", ReplicatedTypesHash(*TestGame()), "'"))});
  player.NextSnapshot();
  Do("RestoreSave", "{'name': 'worlds/w/saves/s'}");
  const WorldState empty = *ReadImage(TestGame(), player.Next().value().welcome().content());
  EXPECT_EQ(empty.entity_count(), 0);
  EXPECT_EQ(empty.content().Find(EntityProtoId("Ball"))->Find(*TestGame()->FindType("Secret")), nullptr);
  EXPECT_EQ(player.NextSnapshot().sequence(), 2);
}

TEST_F(PlayTest, ShutdownEndsEveryStreamAndLocksNobodyOut) {
  Create(1);
  Player silent = Play({});
  Player player = Play({Hello("'player': 1")});
  player.NextSnapshot();
  EXPECT_THAT(server_->Shutdown(), IsOk());
  EXPECT_THAT(player.Drain(), FailsWith(Code::kUnavailable, "shutting down"));
  EXPECT_THAT(silent.Drain(), FailsWith(Code::kUnavailable, ""));
  Restart();
  EXPECT_EQ(Play({Hello("'player': 1")}).NextSnapshot().sequence(), 1);
}

TEST_F(PlayTest, SilentAndSlowClientsAreDroppedWithAReason) {
  options_.timeouts = {.hello = std::chrono::seconds(1), .stall = std::chrono::seconds(1)};
  Restart();
  CreateWith("", 3000);
  Do("ResumeWorld", "{'name': 'worlds/w'}");
  Player silent = Play({});
  Player not_reading = Play({Hello()});
  Player not_acknowledging = Play({Hello(kPacked)});
  WaitForViewers(2);
  std::thread reader(
      [&] { EXPECT_THAT(not_acknowledging.Drain(), FailsWith(Code::kDeadlineExceeded, "unacknowledged")); });
  WaitForViewers(1);
  EXPECT_THAT(not_reading.Drain(), FailsWith(Code::kDeadlineExceeded, "read nothing"));
  EXPECT_THAT(silent.Drain(), FailsWith(Code::kDeadlineExceeded, "no Hello"));
  reader.join();
}

TEST_F(PlayTest, PauseJoinResumeGivesTheFullStateFirst) {
  Create(5, "{type: Herald}");
  Step(7);
  Player player = Play({Hello(StrCat(kPacked, ", 'player': 7"))});
  PackedDecoder decoder(*GhostSchema::Decode(player.Next().value().welcome().schema()));
  const GhostUpdate first = *decoder.Decode(1, player.NextSnapshot().packed());
  EXPECT_EQ(first.snapshot->tick, 7);
  EXPECT_TRUE(first.snapshot->paused);
  EXPECT_EQ(first.snapshot->ghost_count(), 5 + 1);
  Do("ResumeWorld", "{'name': 'worlds/w'}");
  int64_t events = 0;
  int64_t tick = 7;
  while (tick < 12) {
    const v1::PlaySnapshot next = player.NextSnapshot();
    tick = decoder.Decode(next.sequence(), next.packed())->snapshot->tick;
    events += next.events_size();
  }
  EXPECT_EQ(events, 2 * 5 * (tick - 7));
}

TEST_F(PlayTest, ALargeWorldComesInPartsInBothEncodings) {
  // Exact positions that are far apart leave little to compress.
  Do("CreateWorld",
     "{'world_id': 'w', 'paused': true, 'scene': '{replication: {overrides: [{path: Position, steps: 0}]},"
     "prototypes: [{type: entity, id: Star, components: [{type: Position}, {type: Ghost}]}]}'}");
  const auto spawn = [&](int batches) {
    for (int i = 0; i < batches; ++i) {
      Do("SpawnEntities",
         "{'parent': 'worlds/w', 'prototype': 'Star', 'count': 100000, 'area': {'max': {'x': 1e13, 'y': "
         "1e13, "
         "'z': 1e13}}}");
    }
  };
  spawn(1);
  {
    Player plain = Play({Hello()});
    EXPECT_GT(plain.NextSnapshot().ByteSizeLong(), 10'000'000);
    EXPECT_LT(plain.largest_message(), 1 << 20);
    EXPECT_EQ(plain.ghosts().size(), 100'000);
  }
  spawn(4);
  Player packed = Play({Hello(kPacked)});
  PackedDecoder decoder(*GhostSchema::Decode(packed.Next().value().welcome().schema()));
  const v1::PlaySnapshot snapshot = packed.NextSnapshot();
  EXPECT_GT(snapshot.packed().size(), 10'000'000);
  EXPECT_LT(packed.largest_message(), 1 << 20);
  EXPECT_EQ(decoder.Decode(1, snapshot.packed())->snapshot->ghost_count(), 500'000);
}

TEST_F(PlayTest, ConnectsAndCancelsDuringABroadcastLeaveNoSeatBehind) {
  Create(20);
  Do("ResumeWorld", "{'name': 'worlds/w'}");
  const auto churn = [&](int first) {
    for (int i = first; i < first + 125; ++i) {
      Player player = Play({Hello(StrCat("'player': ", i, ", 'encoding': ", i % 2 + 1))});
      for (int read = 0; read < i % 3; ++read) ASSERT_THAT(player.Next(), IsOk());
    }
  };
  std::vector<std::thread> threads(8);
  for (int i = 0; i < 8; ++i) threads[i] = std::thread(churn, i * 125);
  for (std::thread& thread : threads) thread.join();
  Watcher watcher = Watch();
  do {
    ASSERT_THAT(watcher.Next(), IsOk());
  } while (!watcher.hidden().empty());
  WaitForViewers(1);
}

TEST_F(PlayTest, TheSchemaShowsQuantisationAndSendRules) {
  CreateWith(
      "replication: {overrides: [{path: Purse.size, only_for: predicted}, {path: Position, steps: 8}]}");
  const auto schema = Get<v1::Schema>("GetSchema", "{'name': 'worlds/w'}");
  const auto type = [&](std::string_view name) {
    return *std::ranges::find(schema.types(), name, &v1::RecordType::name);
  };
  EXPECT_EQ(type("Position").fields(0).steps(), 8);
  EXPECT_TRUE(EqualsJson(type("Purse").fields(0).send(), "{'send_to': 'owner', 'only_for': 'any'}"));
  EXPECT_EQ(type("Purse").fields(1).send().only_for(), "predicted");
  EXPECT_FALSE(type("Secret").has_send());
}

}  // namespace
}  // namespace tactus::testing
