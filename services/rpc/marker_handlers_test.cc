#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "services/rpc/test_client.h"
#include "tactus/v1/marker_service.pb.h"

namespace tactus::testing {
namespace {

using absl::StrCat;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Code = absl::StatusCode;

// The house is entity 1 and its icon 2. The spy is 3, and the rock, which lasts one tick, is 4. From 16 units
// away every icon has a radius of 1.
constexpr std::string_view kVillage = R"(
tick_rate: 50
prototypes:
  - {type: entity, id: Alert, components: [{type: Icon, image: alert, min_size: 0.0625}]}
  - {type: entity, id: House, children: [Alert], components: [{type: Position}, {type: Ghost}]}
  - {type: entity, id: Spy, components: [{type: Ghost, visible_to: owner}, {type: GhostOwner, player: 9}]}
  - {type: entity, id: Rock, components: [{type: Ghost}, {type: Lifetime, duration: 20ms}]}
singletons:
  - {type: MarkerSettings, selected: {prototype: Alert, appear: 60s, disappear: 80ms}}
spawn: [{prototype: House}, {prototype: Spy, at: [5, 0, 0]}, {prototype: Rock, at: [0, 7, 0]}]
)";
constexpr std::string_view kCamera = ", 'camera': {'position': {'y': -16}}";

class MarkerHandlersTest : public ServerTest {
 protected:
  MarkerHandlersTest() {
    Do("CreateWorld", StrCat("{'world_id': 'w', 'paused': true, 'scene': '", absl::CEscape(kVillage), "'}"));
  }

  static std::string InWorld(std::string_view more) { return StrCat("{'parent': 'worlds/w'", more, "}"); }
  v1::Marker Set(int player, int target, std::string_view more = "") {
    return Get<v1::Marker>("SetMarker",
                           InWorld(StrCat(", 'player': ", player, ", 'target': ", target, more)));
  }
  // In pages of one.
  std::vector<v1::Marker> Query(std::string_view more = "") {
    std::vector<v1::Marker> found;
    v1::QueryMarkersResponse page;
    do {
      page = Get<v1::QueryMarkersResponse>(
          "QueryMarkers",
          InWorld(StrCat(", 'page_size': 1, 'page_token': '", page.next_page_token(), "'", more)));
      found.insert(found.end(), page.markers().begin(), page.markers().end());
    } while (!page.next_page_token().empty());
    return found;
  }
  std::vector<double> Heights(std::string_view more) {
    std::vector<double> heights;
    for (const v1::Marker& marker : Query(StrCat(kCamera, more)))
      heights.insert(heights.end(), marker.stacked_position().z());
    return heights;
  }
};

TEST_F(MarkerHandlersTest, AMarkerOnAnIconIsDescribedOnItsOwnerAndStackedForTheCamera) {
  const int64_t id = Set(1, 2).id();
  EXPECT_TRUE(
      EqualsJson(Query(", 'camera': {'position': {'z': 32}, 'up': {'y': 5}}").at(0),
                 StrCat("{'id': ", id,
                        ", 'player': 1, 'kind': 'KIND_SELECTED', 'target': 1, 'position': {},"
                        "'shown': true, 'stacked_position': {'y': 2}, 'phase': 'PHASE_SHOWN', 'progress': 1,"
                        "'icon': 'alert'}")));
  EXPECT_EQ(Query().at(0).stacked_position().y(), 0);
}

TEST_F(MarkerHandlersTest, MarkersStackAcrossPagesAndAQueryLeavesTheWorldAlone) {
  for (const int player : {3, 1, 2}) Set(player, 1);
  const v1::World before = Get("GetWorld", "{'name': 'worlds/w'}");
  EXPECT_THAT(Heights(""), ElementsAre(1, 3, 5));
  EXPECT_THAT(Heights(", 'player': 3"), ElementsAre(1));
  EXPECT_THAT(Heights(", 'target': 1, 'kind': 'KIND_SELECTED', 'region': {'min': {}, 'max': {}}"),
              ElementsAre(1, 3, 5));
  EXPECT_THAT(Heights(", 'target': 2"), IsEmpty());
  const v1::World after = Get("GetWorld", "{'name': 'worlds/w'}");
  EXPECT_EQ(after.hash(), before.hash());
  EXPECT_EQ(after.frame(), before.frame());
}

TEST_F(MarkerHandlersTest, AMarkerWhoseTargetWentGivesItsProgressUntilItIsDeleted) {
  Set(1, 4);
  Step(2);
  EXPECT_THAT(Query(), IsEmpty());
  const v1::Marker marker = Query(", 'include_hidden': true").at(0);
  EXPECT_TRUE(marker.ended());
  EXPECT_EQ(marker.phase(), v1::Marker::PHASE_DISAPPEARING);
  EXPECT_EQ(marker.progress(), 0.75);
  EXPECT_EQ(marker.position().y(), 7);
  Step(3);
  EXPECT_THAT(Query(", 'include_hidden': true"), IsEmpty());
}

TEST_F(MarkerHandlersTest, InARunningWorldAMarkerAppearsUnlessThatIsSkipped) {
  Do("ResumeWorld", "{'name': 'worlds/w'}");
  EXPECT_EQ(Set(1, 1).phase(), v1::Marker::PHASE_APPEARING);
  EXPECT_EQ(Set(2, 1, ", 'skip_animation': true").progress(), 1);
  Do("ClearMarker", InWorld(", 'player': 2, 'skip_animation': true"));
  EXPECT_THAT(Query(", 'player': 2, 'include_hidden': true"), IsEmpty());
  Set(1, 1, ", 'kind': 'KIND_FOLLOWED'");
  Do("ClearMarker", InWorld(", 'player': 1, 'reset_player': true"));
  EXPECT_THAT(Query(", 'include_hidden': true"), IsEmpty());
}

TEST_F(MarkerHandlersTest, MarkersComeBackWithASave) {
  const int64_t id = Set(1, 1).id();
  Do("CreateSave", "{'parent': 'worlds/w', 'save_id': 's'}");
  Do("ClearMarker", InWorld(", 'player': 1"));
  Do("RestoreSave", "{'name': 'worlds/w/saves/s'}");
  EXPECT_EQ(Query().at(0).id(), id);
}

TEST_F(MarkerHandlersTest, OnlyItsPlayerIsSentAMarker) {
  const int64_t id = Set(9, 3).id();
  for (const int player : {9, 1}) {
    Watcher watcher = Watch(StrCat("{'name': 'worlds/w', 'player': ", player, "}"));
    ASSERT_THAT(watcher.Next().status(), IsOk());
    EXPECT_EQ(watcher.ghosts().contains(id), player == 9);
  }
}

TEST_F(MarkerHandlersTest, AHiddenTargetAndABadCameraAreRefused) {
  EXPECT_EQ(Call("SetMarker", InWorld(", 'player': 1, 'target': 3")).code(), Code::kNotFound);
  for (const char* camera : {"{'up': {}}", "{'up': {'x': 'NaN'}}", "{'position': {'x': 1e30}}"}) {
    const absl::Status status = Call("QueryMarkers", InWorld(StrCat(", 'camera': ", camera)));
    EXPECT_EQ(status.code(), Code::kInvalidArgument) << camera;
    EXPECT_THAT(status.message(), ::testing::HasSubstr("camera."));
  }
}

}  // namespace
}  // namespace tactus::testing
