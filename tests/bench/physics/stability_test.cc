#include "tests/bench/physics/stability.h"

#include <cmath>
#include <numbers>
#include <vector>

#include "gtest/gtest.h"
#include "tests/bench/physics/scenes.h"

namespace tactus::bench {
namespace {

std::vector<Pose> FirstPoses(const BenchScene& scene) {
  std::vector<Pose> poses;
  poses.reserve(scene.bodies.size());
  for (const SceneBody& body : scene.bodies) poses.push_back(body.pose);
  return poses;
}

double Overlap(const SceneBody& at_origin, const SceneBody& other, Pose pose) {
  return DeepestOverlap({.bodies = {at_origin, other}}, {Pose{}, pose});
}

TEST(StabilityTest, ScenesBeginInsideTheirBoundsWithNoOverlap) {
  for (const BenchScene& scene : BenchScenes()) {
    EXPECT_LT(DeepestOverlap(scene, FirstPoses(scene)), 1e-9) << scene.name;
    EXPECT_EQ(CountEscaped(scene, FirstPoses(scene)), 0) << scene.name;
  }
}

TEST(StabilityTest, OverlapIsTheDepthOfPenetration) {
  const SceneBody box{.half_width = 0.5, .half_height = 0.5};
  const SceneBody circle{.shape = ShapeKind::kCircle, .radius = 0.5};
  const SceneBody capsule{.shape = ShapeKind::kCapsule, .half_width = 1, .radius = 0.25};
  EXPECT_NEAR(Overlap(box, box, {{0.2, 0.9}}), 0.1, 1e-9);
  EXPECT_NEAR(Overlap(box, box, {{0, -1}, std::numbers::pi / 4}), std::sqrt(0.5) - 0.5, 1e-9);
  EXPECT_NEAR(Overlap(box, circle, {{0.74, 0.82}}), 0.1, 1e-9);
  EXPECT_NEAR(Overlap(circle, circle, {{0.3, 0.4}}), 0.5, 1e-9);
  EXPECT_NEAR(Overlap(capsule, capsule, {{2.4, 0}}), 0.1, 1e-9);
  EXPECT_NEAR(Overlap(circle, capsule, {{0.5, 0.7}}), 0.05, 1e-9);
  EXPECT_EQ(Overlap(box, circle, {{0.85, 0.87}}), 0);
}

TEST(StabilityTest, AFallenBoxShowsInEveryFigure) {
  const BenchScene pyramid = BenchScenes().front();
  std::vector<Pose> poses = FirstPoses(pyramid);
  poses.back().position = {-3, -0.5};
  EXPECT_EQ(TopSinking(pyramid, poses), 20);
  EXPECT_EQ(GreatestDrift(pyramid, poses), 3);
  EXPECT_EQ(CountEscaped(pyramid, poses), 1);
  EXPECT_DOUBLE_EQ(MeanSquaredMove(pyramid, FirstPoses(pyramid), poses), 409.0 / 210);
}

}  // namespace
}  // namespace tactus::bench
