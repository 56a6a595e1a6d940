#include "tests/bench/physics/scenes.h"

#include <cmath>
#include <numbers>
#include <random>

namespace tactus::bench {
namespace {

SceneBody StaticBox(Point center, double half_width, double half_height) {
  return {.dynamic = false, .pose = {center}, .half_width = half_width, .half_height = half_height};
}

// Unit boxes that touch, each resting on the two below it.
BenchScene Pyramid(int rows) {
  BenchScene scene{.name = "pyramid" + std::to_string(rows * (rows + 1) / 2), .kind = SceneKind::kPyramid};
  scene.bodies.push_back(StaticBox({0, -1}, rows, 1));
  for (int row = 0; row < rows; ++row) {
    const int boxes = rows - row;
    for (int i = 0; i < boxes; ++i)
      scene.bodies.push_back(
          {.pose = {{i - (boxes - 1) / 2.0, row + 0.5}}, .half_width = 0.5, .half_height = 0.5});
  }
  return scene;
}

// The standard defines this generator's output, but not that of its distributions.
double Between(std::mt19937& random, double low, double high) {
  return low + (high - low) * static_cast<double>(random()) / std::mt19937::max();
}

// At any angle, it is within 0.57 of its origin.
SceneBody RandomBody(ShapeKind shape, std::mt19937& random) {
  SceneBody body{.shape = shape};
  switch (shape) {
    case ShapeKind::kBox:
      body.half_width = Between(random, 0.3, 0.4);
      body.half_height = Between(random, 0.3, 0.4);
      break;
    case ShapeKind::kCircle:
      body.radius = Between(random, 0.35, 0.5);
      break;
    case ShapeKind::kCapsule:
      body.half_width = Between(random, 0.2, 0.27);
      body.radius = Between(random, 0.25, 0.3);
      break;
    case ShapeKind::kPolygon:
      const int sides = 5 + static_cast<int>(random() % 4);
      const double radius = Between(random, 0.4, 0.55);
      for (int i = 0; i < sides; ++i) {
        const double angle = (i + Between(random, -0.2, 0.2)) * 2 * std::numbers::pi / sides;
        body.vertices.push_back({radius * std::cos(angle), radius * std::sin(angle)});
      }
      break;
  }
  return body;
}

// A loose grid in an open box. It is low, so that it has fallen into a pile within about two seconds.
BenchScene Bin(const std::string& name, int columns, int rows, const std::vector<ShapeKind>& shapes) {
  constexpr double kPitch = 1.2;
  const double half_width = (columns + 0.5) * kPitch / 2;
  const double half_height = rows * kPitch / 2 + 1;
  BenchScene scene{.name = name + std::to_string(columns * rows), .kind = SceneKind::kBin};
  scene.bodies = {StaticBox({0, -1}, half_width + 2, 1),
                  StaticBox({-half_width - 1, half_height}, 1, half_height),
                  StaticBox({half_width + 1, half_height}, 1, half_height)};
  std::mt19937 random(1);
  for (int row = 0; row < rows; ++row) {
    // Odd rows are offset, or the bodies would land in columns.
    const double left = -half_width + (row % 2 == 0 ? 0.5 : 1) * kPitch;
    for (int column = 0; column < columns; ++column) {
      SceneBody body = RandomBody(shapes[random() % shapes.size()], random);
      body.pose = {{left + column * kPitch, (row + 0.5) * kPitch}, Between(random, -3, 3)};
      scene.bodies.push_back(body);
    }
  }
  return scene;
}

}  // namespace

std::vector<BenchScene> BenchScenes() {
  using enum ShapeKind;
  return {Pyramid(20), Pyramid(100), Bin("bin", 20, 10, {kBox, kCircle}), Bin("bin", 80, 25, {kBox, kCircle}),
          Bin("mixed", 50, 20, {kBox, kCircle, kCapsule, kPolygon})};
}

}  // namespace tactus::bench
