#include <array>
#include <vector>

#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/model.h"
#include "sim/ecs/testing/test_world.h"
#include "sim/ecs/world_image.h"

namespace tactus::test {
namespace {

// A world that is saved, rewound and reloaded at random, beside a model and a world that only ever goes
// forward.
class Wanderer {
 public:
  explicit Wanderer(uint32_t seed) : random_(seed), world_(MakeWorld({.chunk_shift = seed % 4})) {}

  void TakeStep() {
    const Model before = model_;
    const int64_t tick_before = world_.state().tick();
    Checkpoint& checkpoint = ring_[random_.Below(ring_.size())];
    const uint64_t choice = random_.Below(100);
    if (choice < 15) {
      world_.Save(checkpoint.state);
      checkpoint.edits = edits_;
      ExpectEqual(checkpoint.state);
    } else if (choice < 19 && !checkpoint.state.empty()) {
      world_.Restore(checkpoint.state);
      Replay(checkpoint.edits);
    } else if (choice == 19) {
      const std::string image = WriteImage(world_.state());
      EXPECT_EQ(image, WriteImage(straight_.state()));
      world_.Restore(*ReadImage(world_.state().content().shared_game(), image));
    } else {
      edits_.push_back(random_.NextU64());
      Model(model_).EditWith(world_, edits_.back());
      model_.EditWith(straight_, edits_.back());
    }
    ExpectEqual(world_.state());
    ExpectChangesNoted(before, tick_before);
  }

 private:
  struct Checkpoint {
    WorldState state;
    std::vector<uint64_t> edits;
  };

  // With records in another order, and one more that nothing uses.
  static World MakeStraightWorld() {
    GameBuilder game;
    game.Add<Loot, Pulse, Waypoint, Shield, Health>();
    return *World::Create({MakeContent(AddRecords(game))});
  }

  void Replay(const std::vector<uint64_t>& edits) {
    edits_ = edits;
    straight_ = MakeStraightWorld();
    model_ = {};
    for (const uint64_t edit : edits_) model_.EditWith(straight_, edit);
  }

  void ExpectEqual(const WorldState& state) const {
    EXPECT_EQ(state.Hash(), straight_.state().Hash());
    EXPECT_TRUE(Model::Of(state) == model_);
  }

  void ExpectChangesNoted(const Model& before, int64_t since) const {
    const WorldView view(world_.state());
    for (const auto& [entity, now] : model_.entities) {
      const ModelEntity old = before.entities.contains(entity) ? before.entities.at(entity) : ModelEntity();
      EXPECT_TRUE(now.health == old.health || view.ChangedSince<Health>(entity, since));
      EXPECT_TRUE(now.shield_enabled == old.shield_enabled || view.ChangedSince<Shield>(entity, since));
      EXPECT_TRUE(now.path == old.path || view.ChangedSince<Waypoint>(entity, since));
      EXPECT_TRUE(now.pulse == old.pulse || view.ChangedSince<Pulse>(entity, since));
    }
  }

  Random random_;
  World world_;
  World straight_ = MakeStraightWorld();
  Model model_;
  std::vector<uint64_t> edits_;
  std::array<Checkpoint, 4> ring_;
};

// The model scans every timer each tick, so this also checks the cache of earliest deadlines.
TEST(RandomEdits, MatchTheModelAndTheHashOfAWorldThatNeverRewinds) {
  for (uint32_t seed = 0; seed < 24; ++seed) {
    Wanderer wanderer(seed);
    for (int step = 0; step < 1500; ++step) {
      wanderer.TakeStep();
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", step " << step;
    }
  }
}

}  // namespace
}  // namespace tactus::test
