// How well an engine holds a scene, from its poses alone. Poses are in the order of the scene's bodies.
#pragma once

#include <vector>

#include "tests/bench/physics/scenes.h"

namespace tactus::bench {

// How far the last body is below where it began. It is negative in an engine that keeps a gap between shapes.
double TopSinking(const BenchScene& scene, const std::vector<Pose>& poses);

// The farthest that any body is to the side of where it began.
double GreatestDrift(const BenchScene& scene, const std::vector<Pose>& poses);

// The greatest depth by which a dynamic body overlaps any other, or 0.
double DeepestOverlap(const BenchScene& scene, const std::vector<Pose>& poses);

// Counts the dynamic bodies that are below the top of the floor, or to the side of all static bodies.
int CountEscaped(const BenchScene& scene, const std::vector<Pose>& poses);

// The mean of the squared distance that the dynamic bodies have moved.
double MeanSquaredMove(const BenchScene& scene, const std::vector<Pose>& before,
                       const std::vector<Pose>& after);

}  // namespace tactus::bench
