// Each hook of the ECS, as a game's own module uses it.
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "sim/ecs/system.h"
#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/test_world.h"
#include "sim/ecs/world_image.h"

namespace tactus::test {
namespace {

struct Maze {
  int32_t rooms = 4;
  int32_t exits = 1;
  std::optional<EntityProtoId> guard;

  Status Check() const { return exits > rooms ? InvalidArgument("exits: more than rooms") : Status(); }

  static constexpr auto Spec() {
    return PartSpec("Maze", Field("rooms", &Maze::rooms).AtLeast(1), Field("exits", &Maze::exits),
                    Field("guard", &Maze::guard));
  }
};

struct Weather {
  int32_t wind = 3;

  static constexpr auto Spec() { return PartSpec("Weather", Field("wind", &Weather::wind)); }
};

Result<World> MazeWorld(GameBuilder builder, const Maze& maze) {
  const std::shared_ptr<const Game> game = *builder.AddSettings<Maze>("maze").Build();
  const auto content = Content::Create(game, SceneSettings(*game, {.seed = 9}).Set(maze), {{"Ogre"}});
  if (!content.ok()) return content.status();
  return World::Create({*content});
}

TEST(ModuleSettings, AreSavedAndOutliveTheComingAndGoingOfOtherSections) {
  const World world = *MazeWorld(GameBuilder(), {.rooms = 7, .guard = EntityProtoId("Ogre")});
  const std::string image = WriteImage(world.state());

  const auto more =
      ReadImage(*GameBuilder().AddSettings<Weather>("air").AddSettings<Maze>("maze").Build(), image);
  ASSERT_TRUE(IsOk(more.status()));
  EXPECT_EQ(WorldView(*more).settings<Maze>().rooms, 7);
  EXPECT_EQ(WorldView(*more).settings<Weather>().wind, 3);
  EXPECT_EQ(WorldView(*more).settings().seed, 9u);

  const auto fewer = ReadImage(*GameBuilder().Build(), image);
  ASSERT_TRUE(IsOk(fewer.status()));
  EXPECT_EQ(WorldView(*fewer).settings<Maze>().rooms, 4);
  EXPECT_EQ(WorldView(*fewer).settings().seed, 9u);
}

TEST(ModuleSettings, BadValuesAreRefusedWithTheirCause) {
  const auto refusal = [](const Maze& maze) { return MazeWorld(GameBuilder(), maze).status(); };
  EXPECT_TRUE(IsError(refusal({.rooms = 0}), ErrorCode::kInvalidArgument, "maze: rooms: must be above 0"));
  EXPECT_TRUE(IsError(refusal({.exits = 5}), ErrorCode::kInvalidArgument, "maze: exits: more than rooms"));
  EXPECT_TRUE(IsError(refusal({.guard = EntityProtoId("Imp")}), ErrorCode::kInvalidArgument, "guard"));
}

TEST(ModuleSettings, AKeyIsTakenOnceButAGamesOwnWinsOverABuiltIn) {
  for (const std::string_view key : {"seed", "spawn", "maze"}) {
    EXPECT_TRUE(IsError(GameBuilder().AddSettings<Maze>("maze").AddSettings<Weather>(key).Build().status(),
                        ErrorCode::kInvalidArgument, "scenes already have the key"));
  }
  const auto game = *GameBuilder().AddSettings<Weather>("tactus.maze").AddSettings<Maze>("maze").Build();
  EXPECT_EQ(game->settings_type().FindField("maze")->type.name, "Maze");
  EXPECT_EQ(game->settings_type().FindField("tactus.maze")->type.name, "Weather");
}

TEST(ModuleSettings, CanLimitTheSeats) {
  GameBuilder game;
  game.SetSeatLimits([](const Content& content) { return SeatLimits{content.settings<Maze>().rooms}; });
  World world = *MazeWorld(game, {.rooms = 1});
  EXPECT_TRUE(IsOk(Apply(world, {JoinCommand{1}}).status));
  EXPECT_TRUE(IsError(Apply(world, {JoinCommand{2}}).status, ErrorCode::kResourceExhausted, "all 1 seats"));
  EXPECT_TRUE(
      IsError(MazeWorld(game, {.rooms = 2000}).status(), ErrorCode::kInvalidArgument, "over 1024 players"));
}

class Explored : public ModuleState {
 public:
  static constexpr std::string_view kName = "Explored";

  bool empty() const override { return rooms.empty(); }
  void Write(ByteWriter& out) const override {
    for (const int64_t room : rooms) out.Signed(room);
  }
  void Read(ByteReader& in, const WorldState& world) override {
    while (in.ok() && !in.rest().empty()) {
      const int64_t room = in.Signed();
      if (room > world.tick() || !rooms.insert(room).second) in.Fail();
    }
  }

  std::set<int64_t> rooms;
};

class Explorer : public System<Explorer> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Explorer"); }
  void Update() override {
    if (world().tick() > 1) world().EditState<Explored>().rooms.insert(world().tick());
  }
};

TEST(ModuleStates, AreHashedSavedAndRewound) {
  World world = MakeWorld<Explored, Explorer>();
  World plain = MakeWorld();
  WorldState unexplored;
  RunTicks(world, 1);
  RunTicks(plain, 1);
  world.Save(unexplored);
  EXPECT_EQ(world.state().Hash(), plain.state().Hash());
  EXPECT_EQ(WriteImage(world.state()), WriteImage(plain.state()));

  WorldState explored;
  RunTicks(world, 2);
  RunTicks(plain, 2);
  world.Save(explored);
  EXPECT_NE(explored.Hash(), plain.state().Hash());
  const World loaded = Reloaded(world);
  EXPECT_THAT(WorldView(loaded.state()).State<Explored>().rooms, ElementsAre(2, 3));
  EXPECT_EQ(loaded.state().Hash(), explored.Hash());

  RunTicks(world, 1);
  world.Restore(explored);
  EXPECT_THAT(world.state().State<Explored>().rooms, ElementsAre(2, 3));
  world.Restore(unexplored);
  EXPECT_TRUE(world.state().State<Explored>().empty());
}

TEST(ModuleStates, ASaveThatDoesNotFitNamesTheState) {
  World world = MakeWorld<Explored, Explorer>();
  RunTicks(world, 2);
  EXPECT_TRUE(
      IsError(ReadImage(MakeWorld().state().content().shared_game(), WriteImage(world.state())).status(),
              ErrorCode::kFailedPrecondition, "no module state 'Explored'"));
  WorldEditor<>(world).EditState<Explored>().rooms.insert(99);
  EXPECT_TRUE(IsError(ReadImage(world.state().content().shared_game(), WriteImage(world.state())).status(),
                      ErrorCode::kDataLoss, "bad module state 'Explored'"));
}

TEST(ModuleStates, MustBeAddedUnderANameOfTheirOwn) {
  World world = MakeWorld<Explorer>();
  RunTicks(world, 1);
  EXPECT_TRUE(IsError(world.Step(), ErrorCode::kFailedPrecondition, "Explored was not added to the game"));
  class Twin : public Explored {};
  EXPECT_TRUE(IsError(GameBuilder().Add<Explored, Twin>().Build().status(), ErrorCode::kInvalidArgument,
                      "two module states are named 'Explored'"));
}

// What was said in a maze of one room. An upload sums it up.
class Transcript : public PayloadState {
 public:
  static constexpr std::string_view kName = "Transcript";
  static bool UsedBy(const Content& content) { return content.settings<Maze>().rooms == 1; }

  bool empty() const override { return text.empty(); }
  void Write(ByteWriter& out) const override { out.Text(text); }
  void Read(ByteReader& in, const WorldState&) override { text = in.Text(); }
  void OnTick(std::string_view payload) override { text += payload; }
  Status OnUpload(const UploadCommand& upload, const WorldState& world) override {
    if (upload.tick != world.tick()) return OutOfRange("too old");
    text = *upload.state;
    return {};
  }

  std::string text;
};

class Recording : public Transcript {
 public:
  static constexpr std::string_view kName = "Recording";
};

TEST(PayloadStates, GetEachTicksPayloadAndTheUploadsOfTheWorldsThatUseThem) {
  const auto summary = std::make_shared<const std::string>("sum ");
  World world = *MazeWorld(GameBuilder().Add<Transcript, Explored, Explorer>(), {.rooms = 1});
  EXPECT_EQ(Reloaded(world).state().Hash(), world.state().Hash());
  ASSERT_TRUE(IsOk(world.Step({.payload = "a"})));
  ASSERT_TRUE(IsOk(world.Step({.advance = false, .payload = "b"})));
  EXPECT_TRUE(IsError(Apply(world, {UploadCommand{0, summary}}).status, ErrorCode::kOutOfRange, "too old"));
  EXPECT_EQ(world.state().State<Transcript>().text, "a");
  ASSERT_TRUE(IsOk(world.Step({.commands = {{UploadCommand{1, summary}}}, .payload = "c"})));
  const World loaded = Reloaded(world);
  EXPECT_EQ(loaded.state().State<Transcript>().text, "sum c");
  EXPECT_THAT(loaded.state().State<Explored>().rooms, ElementsAre(2));

  World other = *MazeWorld(GameBuilder().Add<Transcript>(), {.rooms = 2});
  ASSERT_TRUE(IsOk(other.Step({.payload = "a"})));
  EXPECT_TRUE(other.state().State<Transcript>().empty());
  EXPECT_TRUE(IsError(MazeWorld(GameBuilder().Add<Transcript, Recording>(), {.rooms = 1}).status(),
                      ErrorCode::kInvalidArgument, "Recording and Transcript both take payloads"));
}

// Logs each Shield that it hears of.
template <bool kManages>
class Painter : public System<Painter<kManages>> {
 public:
  static constexpr SystemSpec Spec() {
    return kManages ? SystemSpec("Painter").Manages(Domain::kMarker) : SystemSpec("Bystander");
  }
  void Initialize() override { this->template Subscribe<&Painter::OnMapInitEvent>(); }
  void Update() override {
    if constexpr (kManages) this->world().template Spawn<Domain::kMarker>(Shield());
  }

 private:
  void OnMapInitEvent(Entity, const Shield&, const MapInitEvent&) {
    this->world().Log("test", kManages ? "painter" : "bystander");
  }
};

TEST(IsolatedDomains, OnlyTheSystemThatManagesOneHearsOfItsEntities) {
  World world = MakeWorld<Painter<true>, Painter<false>>();
  RunTicks(world, 1);
  EXPECT_THAT(Logged(world), ElementsAre("painter"));
  EXPECT_EQ(world.state().entity_count(), 1u);
  EXPECT_EQ(WorldView(world.state()).Count<With<Shield>>(), 0u);
}

class Armorer : public System<Armorer> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Armorer"); }
  void Initialize() override { Subscribe<&Armorer::OnEditAttemptEvent>(); }

 private:
  void OnEditAttemptEvent(EditAttemptEvent& event) {
    if (event.Removes(TypeOf<Shield>()) && world().Has<Health>(event.update.entity))
      event.refusal = FailedPrecondition("it needs its shield");
  }
};

TEST(EditAttempts, LetAModuleRefuseACall) {
  World world = MakeWorld<Armorer>();
  const Entity grunt = WorldEditor<>(world).Spawn(kGrunt);
  EXPECT_TRUE(IsError(Apply(world, {UpdateCommand{grunt, {}, {&TypeOf<Shield>()}}}).status,
                      ErrorCode::kFailedPrecondition, "it needs its shield"));
  EXPECT_TRUE(WorldView(world.state()).Has<Shield>(grunt));
}

}  // namespace
}  // namespace tactus::test
