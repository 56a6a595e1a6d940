#include "sim/ecs/rules_version.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/ecs/frame_codec.h"
#include "sim/ecs/system.h"
#include "sim/ecs/world.h"
#include "sim/ecs/world_image.h"
#include "sim/ecs/world_internals.h"

namespace tactus::test {
namespace {

// The same records, as rules 1 had them and as rules 2 does. The new fields come first, in the middle and
// last, both as declared and by name.
namespace before {

struct Tooth {
  int64_t size = 1;
  static constexpr auto Spec() { return PartSpec("Tooth", Field("size", &Tooth::size)); }
};
struct Gear {
  Fixed speed;
  List<Tooth, 3> teeth;
  std::optional<Tooth> spare;
  int64_t turns = 0;
  static constexpr auto Spec() {
    return ComponentSpec("Gear", Field("speed", &Gear::speed), Field("teeth", &Gear::teeth),
                         Field("spare", &Gear::spare), Field("turns", &Gear::turns));
  }
};
struct Link {
  int64_t length = 0;
  static constexpr auto Spec() { return BufferSpec("Chain", Field("length", &Link::length)); }
};
struct Oiled {
  static constexpr auto Spec() { return ComponentSpec("Oiled"); }
};
struct Lever {
  int64_t pull = 0;
  static constexpr auto Spec() { return InputSpec("Lever", Field("pull", &Lever::pull)); }
};
struct Wind {
  int64_t turns = 0;
  static constexpr auto Spec() { return CommandSpec("Wind", Field("turns", &Wind::turns)); }
};

}  // namespace before

namespace after {

struct Tooth {
  int64_t size = 1;
  int64_t wear = 9;
  static constexpr auto Spec() {
    return PartSpec("Tooth", Field("size", &Tooth::size), Field("wear", &Tooth::wear).Since(2));
  }
};
struct Gear {
  Vec3 axis = {0, 0, 1};
  Fixed speed;
  List<Tooth, 3> teeth;
  int64_t tension = 7;
  std::optional<Tooth> spare;
  int64_t turns = 0;
  static constexpr auto Spec() {
    return ComponentSpec("Gear", Field("axis", &Gear::axis).Since(2), Field("speed", &Gear::speed),
                         Field("teeth", &Gear::teeth), Field("tension", &Gear::tension).Since(2),
                         Field("spare", &Gear::spare), Field("turns", &Gear::turns));
  }
};
struct Link {
  int64_t grade = 2;
  int64_t length = 0;
  static constexpr auto Spec() {
    return BufferSpec("Chain", Field("grade", &Link::grade).Since(2), Field("length", &Link::length));
  }
};
struct Oiled {
  int64_t drops = 3;
  static constexpr auto Spec() { return ComponentSpec("Oiled", Field("drops", &Oiled::drops).Since(2)); }
};
struct Lever {
  int64_t jump = 0;
  int64_t pull = 0;
  static constexpr auto Spec() {
    return InputSpec("Lever", Field("jump", &Lever::jump).Since(2), Field("pull", &Lever::pull));
  }
};
struct Wind {
  int64_t force = 1;
  int64_t turns = 0;
  static constexpr auto Spec() {
    return CommandSpec("Wind", Field("force", &Wind::force).Since(2), Field("turns", &Wind::turns));
  }
};

}  // namespace after

// Under rules 2 it turns twice as far.
template <class Gear, class Lever, class Wind>
class GearSystem : public System<GearSystem<Gear, Lever, Wind>> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Gears"); }
  void Initialize() override { this->template Subscribe<&GearSystem::OnWind>(); }
  void Update() override {
    Turn(this->world().template Input<Lever>(0).pull * this->world().rules_version());
  }

 private:
  Status OnWind(PlayerId, const Wind& wind) {
    Turn(wind.turns);
    return {};
  }
  void Turn(int64_t turns) {
    this->world().Each([&](Gear& gear) { gear.turns += turns; });
  }
};

template <class Gear, class Link, class Oiled, class Lever, class Wind>
std::shared_ptr<const Game> Clockwork() {
  return *GameBuilder().Add<Gear, Link, Oiled, Lever, Wind, GearSystem<Gear, Lever, Wind>>().Build();
}

// What a release whose newest rules were 1 stored.
class StoredUnderRules1Test : public ::testing::Test {
 protected:
  static constexpr Entity kGear{Domain::kGame, 1, 0};

  StoredUnderRules1Test() {
    using before::Gear, before::Lever, before::Link, before::Oiled, before::Tooth, before::Wind;
    const EntityProtoId id("Gear");
    const auto content = Content::Create(Clockwork<Gear, Link, Oiled, Lever, Wind>(), {},
                                         {{"Gear", "", {ToValue(Gear{.speed = 2})}}});
    WorldState state;
    World::Create({.content = *content, .spawns = {{id}}})->Save(state);
    internal::WorldInternals::DataOf(state).rules_version = 1;
    image_ = WriteImage(state);

    Gear toothed = {.speed = 5, .spare = Tooth{6}, .turns = 100};
    EXPECT_TRUE(toothed.teeth.Append({4}));
    Patch some_fields = ToPatch(toothed);
    some_fields.fields = 0b0110;
    const Patch chain = {.type = &TypeOf<Link>(), .lanes = {10, 0, 30}};
    World world(state);
    for (const Frame& frame :
         std::vector<Frame>{{.commands = {{JoinCommand{0}}}, .inputs = {{0, ToValue(Lever{3}).lanes}}},
                            {.commands = {{UpdateCommand{kGear, {some_fields, chain, ToPatch(Oiled())}}}}},
                            {.commands = {{GameCommand{0, ToValue(Wind{20})}}}},
                            {.commands = {{SpawnCommand{.prototype = id, .overrides = {ToPatch(toothed)}}}}},
                            {.commands = {{UpdateCommand{.entity = kGear, .remove = {&TypeOf<Oiled>()}}}}}}) {
      EXPECT_TRUE(world.Step(frame).ok());
      WriteFrame(world.state().content().game(), frame, frames_);
      hashes_.push_back(world.state().Hash());
    }
  }

  // In today's build.
  World Replay() const {
    World world(*ReadImage(game_, image_, RulesChoice::kRecorded));
    ByteReader in(frames_);
    for (const uint64_t hash : hashes_) {
      EXPECT_TRUE(world.Step(*ReadFrame(*game_, in, world.state().rules_version())).ok());
      EXPECT_EQ(world.state().Hash(), hash) << "at tick " << world.state().tick();
    }
    return world;
  }

  const std::shared_ptr<const Game> game_ =
      Clockwork<after::Gear, after::Link, after::Oiled, after::Lever, after::Wind>();
  std::string image_;
  std::string frames_;
  std::vector<uint64_t> hashes_;
};

TEST_F(StoredUnderRules1Test, ItReplaysWithItsHashesAfterRecordsHaveGainedFields) {
  const World world = Replay();
  const after::Gear& gear = *WorldView(world.state()).Find<after::Gear>(kGear);
  EXPECT_EQ(gear.turns, 5 * 3 + 20);
  EXPECT_EQ(gear.speed, 2);
  EXPECT_EQ(gear.tension, 7);
  EXPECT_EQ(gear.teeth[0].size, 4);
  EXPECT_EQ(gear.teeth[0].wear, 9);
  EXPECT_EQ(gear.spare.value_or(after::Tooth()).size, 6);
  EXPECT_THAT(world.state().Read(kGear, TypeOf<after::Link>())->lanes,
              ::testing::ElementsAre(2, 10, 2, 0, 2, 30));
}

TEST_F(StoredUnderRules1Test, AnImageGoesOnUnderTheNewestRulesUnlessItIsToBeReplayed) {
  const std::string image = WriteImage(Replay().state());
  EXPECT_EQ(ReadImage(game_, image)->rules_version(), kRulesVersion);
  EXPECT_EQ(ReadImage(game_, image, RulesChoice::kRecorded)->Hash(), hashes_.back());
}

TEST_F(StoredUnderRules1Test, AnUpgradeChangesTheResultsAndNoField) {
  World world = Replay();
  WorldState earlier;
  world.Save(earlier);
  std::string bytes;
  WriteFrame(*game_, {.advance = false, .commands = {{UpgradeRulesCommand{2}}}}, bytes);
  ByteReader in(bytes);
  ASSERT_TRUE(world.Step(*ReadFrame(*game_, in, 1)).ok());
  EXPECT_EQ(world.state().ReadAll(kGear), earlier.ReadAll(kGear));
  EXPECT_NE(world.state().Hash(), earlier.Hash()) << "the new fields are hashed from now on";
  ASSERT_TRUE(world.Step().ok());
  EXPECT_EQ(WorldView(world.state()).Find<after::Gear>(kGear)->turns, 35 + 2 * 3);

  world.Restore(earlier);
  EXPECT_EQ(world.state().rules_version(), 1);
}

TEST_F(StoredUnderRules1Test, AWorldGoesNeitherBackNorPastTheBuild) {
  World world(*ReadImage(game_, image_));
  for (const uint32_t version : {1u, kRulesVersion + 1}) {
    ASSERT_TRUE(world.Step({.advance = false, .commands = {{UpgradeRulesCommand{version}}}}).ok());
    EXPECT_EQ(world.report().commands[0].status.code(), ErrorCode::kFailedPrecondition);
    EXPECT_EQ(world.state().rules_version(), kRulesVersion);
  }
}

TEST_F(StoredUnderRules1Test, ItsFramesAreRefusedUnderOtherRulesOrWithTheWrongLength) {
  std::string bytes;
  WriteFrame(*game_, {.commands = {{GameCommand{0, ToValue(before::Wind{20})}}}}, bytes);
  ByteReader in(bytes);
  EXPECT_EQ(ReadFrame(*game_, in).status().code(), ErrorCode::kFailedPrecondition);

  bytes.clear();
  WriteFrame(*game_, {.inputs = {{0, {1, 2}}}}, bytes);
  ByteReader too_long(bytes);
  EXPECT_EQ(ReadFrame(*game_, too_long, 1).status().code(), ErrorCode::kDataLoss);
}

}  // namespace
}  // namespace tactus::test
