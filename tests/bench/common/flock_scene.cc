#include "tests/bench/common/flock_scene.h"

#include <cmath>
#include <string>
#include <utility>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "sim/systems/builtins.h"

namespace tactus::bench {

double FlockSide(int count) { return 183 * std::sqrt(count / 10'000.0); }

SceneSource FlockSource(const FlockOptions& options) {
  auto source = ReadSceneSource("examples/scenes/flock.yaml");
  CHECK_OK(source);
  std::string& text = source->scene.text;
  const bool cube = options.dimensions == 3;
  const double side =
      options.spread * (cube ? 56.3 * std::cbrt(options.count / 10'000.0) : FlockSide(options.count));
  const std::string corner = absl::StrCat("[", side, ", ", side, ", ", cube ? side : 0, "]");
  if (cube) CHECK_EQ(absl::StrReplaceAll({{"dimensions: 2", "dimensions: 3"}}, &text), 1);
  const std::string count = absl::StrCat("count: ", options.count - options.owners);
  CHECK_EQ(absl::StrReplaceAll({{"[183, 183]", corner}, {"count: 10000", count}}, &text), 3);
  for (int player = 0; player < options.owners; ++player) {
    absl::StrAppend(
        &text, "  - {prototype: Starling, speed: 6, area: {min: [0, 0], max: ", corner,
        "}, components: [{type: Ghost, mode: owner_predicted}, {type: GhostOwner, player: ", player, "}]}\n");
  }
  if (options.with_heading) {
    CHECK_EQ(absl::StrReplaceAll({{"- type: Cohesion\n", "- type: Cohesion\n      - type: Facing\n"}}, &text),
             1);
    text += "replication: {overrides: [{path: Velocity, only_for: predicted}]}\n";
  }
  return *std::move(source);
}

Scene FlockScene(const FlockOptions& options) {
  auto scene = LoadScene(*BuildGame(), FlockSource(options));
  CHECK_OK(scene);
  return *std::move(scene);
}

}  // namespace tactus::bench
