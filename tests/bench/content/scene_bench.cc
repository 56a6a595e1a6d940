// Loading a scene of 80,000 walls from JSON beside the same from YAML, in nanoseconds for each wall.
#include "benchmark/benchmark.h"
#include "services/content/scene_loader.h"
#include "sim/base/check.h"
#include "sim/base/text.h"
#include "sim/systems/builtins.h"
#include "tests/bench/common/race.h"

namespace tactus::bench {
namespace {

void Walls(benchmark::State& state) {
  constexpr int kWalls = 80'000;
  SourceFile yaml{"walls.yaml", "prototypes: [{type: entity, id: Wall}]\nspawn:\n"};
  SourceFile json{"walls.json", R"({"prototypes": [{"type": "entity", "id": "Wall"}], "spawn": [)"};
  for (int i = 0; i < kWalls; ++i) {
    const std::string at = Concat("[", i % 400, ", ", i / 400, "]");
    yaml.text += Concat("- {prototype: Wall, at: ", at, "}\n");
    json.text += Concat(R"({"prototype": "Wall", "at": )", at, i + 1 < kWalls ? "}, " : "}]}");
  }
  const std::shared_ptr<const Game> game = *BuildGame();
  const auto load = [&](const SourceFile& file) {
    TACTUS_CHECK(LoadScene(game, {file}).ok(), "the walls load");
  };
  Race(state, kWalls, {{"json", [&] { load(json); }}, {"yaml", [&] { load(yaml); }}});
}

BENCHMARK(Walls)->Iterations(10);

}  // namespace
}  // namespace tactus::bench

BENCHMARK_MAIN();
