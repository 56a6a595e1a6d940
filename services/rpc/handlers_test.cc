#include <thread>

#include "absl/strings/str_cat.h"
#include "services/host/test_game.h"
#include "services/rpc/test_client.h"
#include "sim/ecs/world.h"
#include "tactus/v1/marker_service.pb.h"
#include "tactus/v1/save_service.pb.h"
#include "tactus/v1/world_service.pb.h"

namespace tactus::testing {
namespace {

using absl::StrCat;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using HandlersTest = ServerTest;

std::string Update(std::string_view components) {
  return StrCat("{'entity': {'name': 'worlds/w/entities/1', 'components': {", components, "}}}");
}

std::string SetKit(std::string_view fields) { return Update(StrCat("'Kit': {'fields': {", fields, "}}")); }

std::vector<int64_t> Ids(const std::vector<v1::Entity>& entities) {
  std::vector<int64_t> ids;
  ids.reserve(entities.size());
  for (const v1::Entity& entity : entities) ids.push_back(entity.id());
  return ids;
}

TEST_F(HandlersTest, SteppingGivesTheHashOfALocalRunAcrossASaveARestartAndARestore) {
  World local = *World::Create(TestScene(50));
  for (int i = 0; i < 300; ++i) ASSERT_TRUE(local.Step().ok());
  const std::string hash = StrCat(absl::Hex(local.state().Hash(), absl::kZeroPad16));

  Create(50);
  Step(100);
  EXPECT_EQ(Get<v1::Save>("CreateSave", "{'parent': 'worlds/w', 'save_id': 's'}").tick(), 100);
  EXPECT_EQ(Step(200).hash(), hash);
  Restart();
  EXPECT_EQ(Get("RestoreSave", "{'name': 'worlds/w/saves/s'}").tick(), 100);
  EXPECT_TRUE(EqualsJson(
      Step(200),
      StrCat("{'name': 'worlds/w', 'state': 'STATE_PAUSED', 'epoch': 2, 'frame': 301,"
             "'tick': 300, 'oldest_tick': 100, 'entity_count': 50, 'tick_rate': 50, 'dimensions': 2,"
             "'bounds': {'min': {}, 'max': {'x': 100, 'y': 100}}, 'game': 'tactus',"
             "'game_version': 1, 'rules_version': 2, 'hash': '",
             hash, "'}")));
}

TEST_F(HandlersTest, BadInputGetsItsCodeAndCauseAndChangesNothing) {
  const std::string hash = Create(2).hash();
  const Code bad = Code::kInvalidArgument;
  const std::tuple<const char*, std::string, Code, const char*> cases[] = {
      {"CreateWorld", "{'world_id': 'W!'}", bad, "lower-case"},
      {"CreateWorld", "{'world_id': 'w', 'scene': 'seed: 1'}", Code::kAlreadyExists, "'w'"},
      {"CreateWorld", "{'world_id': 'x', 'scene': 'seed: [', 'scene_path': 'a.yaml'}", bad, "a.yaml:1:"},
      {"GetWorld", "{'name': 'w'}", bad, "worlds/NAME"},
      {"GetWorld", "{'name': 'worlds/x'}", Code::kNotFound, "'x'"},
      {"DeleteWorld", "{'name': 'worlds/x'}", Code::kNotFound, "'x'"},
      {"ListWorlds", "{'page_size': -1}", bad, "page_size"},
      {"ListWorlds", "{'page_token': 'AAAAAAAAAAAAAAAA'}", bad, "page_token"},
      {"PauseWorld", StrCat("{'name': 'worlds/w', 'request_id': '", std::string(65, 'x'), "'}"), bad,
       "64 bytes"},
      {"StepWorld", "{'name': 'worlds/w'}", bad, "ticks"},
      {"StepWorld", "{'name': 'worlds/w', 'ticks': 1000001}", bad, "1000000"},
      {"SpawnEntities", "{'parent': 'worlds/w', 'prototype': 'Rok'}", bad, "did you mean 'Rock'"},
      {"SpawnEntities", "{'parent': 'worlds/w', 'prototype': 'Rock', 'count': -1}", bad, "count"},
      {"SpawnEntities", "{'parent': 'worlds/w', 'prototype': 'Rock', 'at': {'x': 'NaN'}}", bad, "finite"},
      {"SpawnEntities", "{'parent': 'worlds/w', 'prototype': 'Rock', 'at': {'z': 1}}", bad, "z must be 0"},
      {"DespawnEntities", "{'parent': 'worlds/w', 'ids': [1, -9]}", Code::kNotFound, "does not exist"},
      {"DespawnEntities", "{'parent': 'worlds/w'}", bad, "ids"},
      {"GetEntity", "{'name': 'worlds/w/entities/9'}", Code::kNotFound, "entity 9"},
      {"GetEntity", "{'name': 'worlds/w/entities/one'}", bad, "'one'"},
      {"ListEntities", "{'parent': 'worlds/w', 'components': ['Postion']}", bad, "did you mean 'Position'"},
      {"ListEntities", "{'parent': 'worlds/w', 'region': {'min': {'x': 1}}}", bad, "min"},
      {"UpdateEntity", Update("'Position': {}, 'tactus.Position': {}"), bad, "Position is given twice"},
      {"UpdateEntity", Update("'Paused': {}"), bad, "Paused"},
      {"UpdateEntity", Update("'Position': {'enabled': false}"), bad, "Position"},
      {"UpdateEntity", Update("'Position': {'items': []}"), bad, "only a buffer"},
      {"UpdateEntity", Update("'Trail': {'items': [[1, 2], [3]]}"), bad, "Trail: item 2: must be [x, y]"},
      {"UpdateEntity", SetKit("'mas': 1"), bad, "did you mean 'mass'"},
      {"UpdateEntity", SetKit("'mass': 1e300"), bad, "Kit: mass"},
      {"UpdateEntity", SetKit("'mass': 'NaN'"), bad, "Kit: mass"},
      {"UpdateEntity", SetKit("'mass': null"), bad, "Kit: mass"},
      {"UpdateEntity", SetKit("'level': 6"), bad, "at most 5"},
      {"UpdateEntity", SetKit("'level': 1.5"), bad, "Kit: level"},
      {"UpdateEntity", SetKit("'serial': 1e17"), bad, "as text"},
      {"UpdateEntity", SetKit("'label': 'much too long'"), bad, "8 bytes"},
      {"UpdateEntity", SetKit("'mode': 'fast'"), bad, "one of interpolated"},
      {"UpdateEntity", SetKit("'drop': 'Nothing'"), bad, "'Nothing'"},
      {"UpdateEntity", SetKit("'pairs': [{}, {}, {}]"), bad, "at most 2"},
      {"SetMarker", "{'parent': 'worlds/w', 'target': 9}", Code::kNotFound, "9"},
      {"SetMarker", "{'parent': 'worlds/w', 'target': 1, 'player': -1}", bad, "negative"},
      {"SetMarker", "{'parent': 'worlds/w', 'target': 1, 'kind': 9}", bad, "kind"},
      {"CreateSave", "{'parent': 'worlds/w', 'save_id': '../s'}", bad, "save_id"},
      {"ListSaves", "{'parent': 'worlds/x'}", Code::kNotFound, "'x'"},
      {"RestoreSave", "{'name': 'worlds/w/saves/s'}", Code::kNotFound, "no save 's'"},
      {"ListLogEntries", "{'parent': 'worlds/x'}", Code::kNotFound, "'x'"},
  };
  for (const auto& [method, json, code, cause] : cases)
    EXPECT_THAT(Call(method, json), FailsWith(code, cause)) << json;
  EXPECT_EQ(Get("GetWorld", "{'name': 'worlds/w'}").hash(), hash);
  Do("ResumeWorld", "{'name': 'worlds/w'}");
  EXPECT_THAT(Call("StepWorld", "{'name': 'worlds/w', 'ticks': 1}"),
              FailsWith(Code::kFailedPrecondition, "pause it"));
}

TEST_F(HandlersTest, AVeryLongErrorStillArrives) {
  std::string scene;
  for (int i = 0; i < 100; ++i) scene += StrCat("éééééééééééééééééééé", i, ": 1\\n");
  EXPECT_THAT(Call("CreateWorld", StrCat("{'world_id': 'w', 'scene': '", scene, "'}")),
              FailsWith(Code::kInvalidArgument, "cut short"));
}

TEST_F(HandlersTest, EveryTypeOfValueReadsBackExactlyAndCanBeWrittenAsText) {
  Create(1);
  const std::string exact =
      "'mass': '137438953472.5', 'serial': '18446744073709551615', 'aim': [0.25, -137438953471.99998], "
      "'lit': true,"
      "'delay': '0.25s', 'friend': 7, 'drop': 'Rock', 'pairs': [{'left': 5, 'right': 2}], 'label': 'żółw',"
      "'heading': 22.5, 'level': -3, 'mode': 'predicted'";
  const std::string loose =
      "'mass': '1374389534725e-1', 'serial': '0xFFFFFFFFFFFFFFFF', 'aim': '.25, -137438953471.99998', 'lit': "
      "'True',"
      "'delay': '250ms', 'friend': '7', 'drop': 'Rock', 'pairs': [{'left': '5'}], 'label': 'żółw',"
      "'heading': '0.0625turn', 'level': '-3.0', 'mode': 'Predicted'";
  for (const std::string& fields : {exact, loose}) {
    Do("UpdateEntity", "{'entity': {'name': 'worlds/w/entities/1'}, 'remove_components': ['Kit']}");
    EXPECT_TRUE(EqualsJson(Get<v1::Entity>("UpdateEntity", SetKit(fields)).components().at("Kit").fields(),
                           StrCat("{", exact, "}")));
  }
  const auto kit =
      Get<v1::Entity>("UpdateEntity", SetKit("'friend': null")).components().at("Kit").fields().fields();
  EXPECT_TRUE(kit.at("friend").has_null_value());
  EXPECT_EQ(kit.at("level").number_value(), -3);
}

TEST_F(HandlersTest, EntitiesAreFilteredAndPaged) {
  Create(0);
  Do("SpawnEntities", "{'parent': 'worlds/w', 'prototype': 'Rock', 'count': 3, 'at': {'x': 5, 'y': 5}}");
  Do("SpawnEntities",
     "{'parent': 'worlds/w', 'prototype': 'Prop', 'count': 2, 'components': {'Shield': {}}}");
  const int64_t marker = Get<v1::Marker>("SetMarker", "{'parent': 'worlds/w', 'target': 3}").id();
  Do("DespawnEntities", "{'parent': 'worlds/w', 'ids': [2]}");
  EXPECT_THAT(Ids(List("'page_size': 2")), ElementsAre(1, 3, 4, 5, marker));
  EXPECT_THAT(Ids(List("'page_size': 1, 'prototype': 'Rock'")), ElementsAre(1, 3));
  EXPECT_THAT(Ids(List("'components': ['Shield', 'Position']")), ElementsAre(4, 5));
  EXPECT_THAT(Ids(List("'page_size': 1, 'ids': [5, 2, 1, 5]")), ElementsAre(1, 5));
  EXPECT_THAT(Ids(List("'region': {'min': {'x': 4}, 'max': {'x': 5, 'y': 5}}")), ElementsAre(1, 3, marker));
  EXPECT_TRUE(
      EqualsJson(Get<v1::Entity>("GetEntity", "{'name': 'worlds/w/entities/4'}"),
                 "{'name': 'worlds/w/entities/4', 'id': 4, 'prototype': 'Prop', 'display_name': 'Prop',"
                 "'paused': false, 'components': {'Position': {'fields': {'value': [0, 0, 0]}},"
                 "'Shield': {'fields': {'power': 1}, 'enabled': true}}}"));

  const auto page = Get<v1::ListEntitiesResponse>("ListEntities", "{'parent': 'worlds/w', 'page_size': 1}");
  EXPECT_THAT(Call("ListEntities", StrCat("{'parent': 'worlds/w', 'prototype': 'Rock', 'page_token': '",
                                          page.next_page_token(), "'}")),
              FailsWith(Code::kInvalidArgument, "same filters"));
}

TEST_F(HandlersTest, ASearchOfAHugeWorldGoesOnOverSeveralPages) {
  Create(100'001);
  Do("SpawnEntities", "{'parent': 'worlds/w', 'prototype': 'Prop'}");
  EXPECT_THAT(Ids(List("'prototype': 'Prop'")), ElementsAre(100'002));
}

TEST_F(HandlersTest, MarkersAreSetQueriedAndCleared) {
  Create(2);
  Do("SetMarker", "{'parent': 'worlds/w', 'player': 16, 'target': 1}");
  Do("SetMarker", "{'parent': 'worlds/w', 'player': 2, 'target': 2}");
  Do("SetMarker", "{'parent': 'worlds/w', 'player': 2, 'target': 2, 'kind': 'KIND_FOLLOWED'}");
  const auto players = [&](std::string_view filters) {
    std::vector<int64_t> found;
    v1::QueryMarkersResponse page;
    do {
      page = Get<v1::QueryMarkersResponse>("QueryMarkers",
                                           StrCat("{'parent': 'worlds/w', 'page_size': 1, 'page_token': '",
                                                  page.next_page_token(), "'", filters, "}"));
      for (const v1::Marker& marker : page.markers()) found.push_back(marker.player());
    } while (!page.next_page_token().empty());
    return found;
  };
  EXPECT_THAT(players(""), ElementsAre(2, 16));
  EXPECT_THAT(players(", 'include_hidden': true"), ElementsAre(2, 2, 16));
  EXPECT_THAT(players(", 'kind': 'KIND_FOLLOWED'"), ElementsAre(2));
  EXPECT_THAT(players(", 'target': 1"), ElementsAre(16));
  EXPECT_THAT(players(", 'region': {'min': {'x': -2}, 'max': {'x': -1}}"), IsEmpty());
  Do("ClearMarker", "{'parent': 'worlds/w', 'player': 16}");
  EXPECT_THAT(players(", 'player': 16"), IsEmpty());
}

TEST_F(HandlersTest, WorldsAndSavesArePagedInOrderOfName) {
  for (const char* id : {"b", "c", "a"}) {
    Do("CreateWorld", StrCat("{'world_id': '", id, "', 'scene': 'seed: 1'}"));
    Do("CreateSave", StrCat("{'parent': 'worlds/b', 'save_id': '", id, "'}"));
  }
  auto worlds = Get<v1::ListWorldsResponse>("ListWorlds", "{'page_size': 2}");
  worlds =
      Get<v1::ListWorldsResponse>("ListWorlds", StrCat("{'page_token': '", worlds.next_page_token(), "'}"));
  ASSERT_EQ(worlds.worlds_size(), 1);
  EXPECT_EQ(worlds.worlds(0).name(), "worlds/c");
  Do("DeleteSave", "{'name': 'worlds/b/saves/b'}");
  auto saves = Get<v1::ListSavesResponse>("ListSaves", "{'parent': 'worlds/b', 'page_size': 1}");
  saves = Get<v1::ListSavesResponse>(
      "ListSaves", StrCat("{'parent': 'worlds/b', 'page_token': '", saves.next_page_token(), "'}"));
  ASSERT_EQ(saves.saves_size(), 1);
  EXPECT_EQ(saves.saves(0).name(), "worlds/b/saves/c");
  EXPECT_EQ(saves.next_page_token(), "");
}

TEST_F(HandlersTest, TheSchemaDescribesTypesAndPrototypes) {
  Create(0);
  const auto schema = Get<v1::Schema>("GetSchema", "{'name': 'worlds/w/schema'}");
  const auto kit =
      std::ranges::find_if(schema.types(), [](const auto& type) { return type.name() == "Kit"; });
  ASSERT_NE(kit, schema.types().end());
  EXPECT_TRUE(EqualsJson(kit->fields(9),
                         "{'name': 'level', 'type': 'int16', 'default_value': 0, 'min': -5, 'max': 5,"
                         "'send': {'send_to': 'all', 'only_for': 'any'}}"));
  EXPECT_EQ(kit->fields(6).fields_size(), 2);
  EXPECT_EQ(kit->fields(10).enum_names_size(), 3);
  EXPECT_TRUE(EqualsJson(
      schema.prototypes(1),
      "{'kind': 'entity', 'id': 'Prop', 'components': {'Position': {'fields': {'value': [0, 0, 0]}}}}"));
}

TEST_F(HandlersTest, TheAdminLogSaysWhoDidWhatAndOutlivesTheServer) {
  Create(1, "{type: Herald}");
  Do("SpawnEntities", "{'parent': 'worlds/w', 'prototype': 'Rock'}");
  Step(3);
  Restart();
  const auto read = [&](std::string_view members) {
    return Get<v1::ListLogEntriesResponse>("ListLogEntries", StrCat("{'parent': 'worlds/w', ", members, "}"));
  };
  EXPECT_EQ(read("'page_size': 1").log_entries().at(0).message(), "admin created the world");
  EXPECT_EQ(read("'category': 'spawn'").log_entries().at(0).message(), "admin spawned Big rock (Rock, 2)");
  const std::string token = read("'category': 'cry', 'page_size': 2").next_page_token();
  const auto last = read(StrCat("'category': 'cry', 'page_token': '", token, "'"));
  ASSERT_EQ(last.log_entries_size(), 1);
  EXPECT_EQ(last.log_entries(0).tick(), 3);
  EXPECT_THAT(last.log_entries(0).message(), HasSubstr("it's "));
}

TEST_F(HandlersTest, RetriesWithOneRequestIdTakeEffectOnce) {
  Create(0);
  Do("ResumeWorld", "{'name': 'worlds/w'}");
  const auto spawn = [&] {
    const auto spawned = Get<v1::SpawnEntitiesResponse>(
        "SpawnEntities", "{'parent': 'worlds/w', 'prototype': 'Rock', 'request_id': 'r'}");
    EXPECT_THAT(spawned.ids(), ElementsAre(1));
  };
  std::vector<std::thread> threads(8);
  for (std::thread& thread : threads) thread = std::thread(spawn);
  for (std::thread& thread : threads) thread.join();
  spawn();
  EXPECT_EQ(List().size(), 1);
  EXPECT_THAT(Call("SpawnEntities", "{'parent': 'worlds/w', 'prototype': 'Prop', 'request_id': 'r'}"),
              FailsWith(Code::kInvalidArgument, "request_id"));
  for (int i = 0; i < 2; ++i) Do("DeleteWorld", "{'name': 'worlds/w', 'request_id': 'r'}");
}

TEST_F(HandlersTest, AStepThatKeepsTimingOutAddsUpToExactlyItsTicks) {
  Create(2000);
  const std::string request = "{'name': 'worlds/w', 'ticks': 30000, 'request_id': 'r'}";
  for (int i = 0; i < 3; ++i) Call("StepWorld", request, nullptr, absl::Milliseconds(20)).IgnoreError();
  EXPECT_EQ(Get("StepWorld", request).tick(), 30'000);
}

}  // namespace
}  // namespace tactus::testing
