// The `marker` commands, on the example scene that configures markers.

#include "tests/e2e/harness.h"

namespace tactus::e2e {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST_F(ServerTest, TheVillagesMarkersAreStackedAndReset) {
  StartServer();
  CallJson("world create village examples/scenes/village.yaml");
  EXPECT_THAT(Call("marker select village --player 1 --entity 2 --instant"),
              Prints(testing::ContainsRegex("selected +1 .* pin +shown +100%")));
  CallJson("marker follow village --player 2 --entity 3");

  const JsonValue pin = CallJson("marker list village --player 1 --camera 0,-40,30 --up 0,3,4")[0];
  EXPECT_THAT(pin["position"].numbers(), ElementsAre(0, 0, 0));
  // 50 units away, at a priority of 200 in 255 between the sizes 0.02 and 0.04.
  const double radius = 50 * (0.02 + 0.02 * 200 / 255);
  EXPECT_NEAR(pin["stacked_position"][1].number(), radius * 0.6, 0.001);
  EXPECT_NEAR(pin["stacked_position"][2].number(), radius * 0.8, 0.001);
  EXPECT_THAT(Call("marker list village --camera 0,0,9 --up 0,0"),
              FailsWith("INVALID_ARGUMENT", "camera.up"));

  EXPECT_THAT(Call("marker reset village"), Prints("Deleted the markers of 2 players.\n"));
  EXPECT_THAT(CallJson("marker list village --hidden").items(), IsEmpty());
}

}  // namespace
}  // namespace tactus::e2e
