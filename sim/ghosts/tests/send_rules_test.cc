#include "services/content/scene_loader.h"
#include "sim/ecs/testing/expectations.h"
#include "sim/ghosts/tests/ghost_game.h"

namespace tactus::test {
namespace {

TEST(QuantizerTest, QuantizeAllEqualsQuantizeAndRestoringLosesNothingMore) {
  Random random(1);
  std::vector<Lane> lanes = {0, 1, -1, 32'767, 32'768, -32'768, -32'769, INT64_MAX, INT64_MIN, UINT32_MAX};
  for (int i = 0; i < 200; ++i) lanes.push_back(static_cast<Lane>(random.NextU64()) >> i % 64);
  for (const LaneKind kind : {LaneKind::kPlain, LaneKind::kFixed, LaneKind::kAngle, LaneKind::kTime}) {
    for (const uint32_t steps : {0, 1, 2, 3, 256, 1000, 32'768, 65'535, 65'536}) {
      if (!Quantizer::Allows(kind, steps)) continue;
      const Quantizer quantizer(kind, steps);
      std::vector<Lane> all(lanes.size());
      quantizer.QuantizeAll([&](size_t i) { return lanes[i]; }, all);
      for (size_t i = 0; i < lanes.size(); ++i) {
        ASSERT_EQ(all[i], quantizer.Quantize(lanes[i])) << lanes[i] << " in " << steps << " steps";
        ASSERT_EQ(quantizer.Quantize(quantizer.Restore(all[i])), all[i])
            << lanes[i] << " in " << steps << " steps";
      }
    }
  }
}

class SendRulesTest : public ::testing::Test {
 protected:
  void SetUp() override {
    server_.Tick();
    owner_.Sync();
    other_.Sync();
  }

  const Gauges gauges_{
      1.26_fx, {2.6_fx, -2.4_fx}, TimeSpan::FromRaw(1'000'000), Angle::Degrees(359.9_fx), Angle::Degrees(1)};
  Server server_;
  Entity hero_ = server_.edit().Spawn(kHero, GhostOwner{1}, gauges_, Mail{9, 9, 9, 9, 9}, Diary{9}, Secret());
  Client owner_{server_, {.player = 1}};
  Client other_{server_, {.player = 2}};
};

TEST_F(SendRulesTest, AnInterpolatedGhostGetsTheNearestStepAndAPredictedOneTheExactValue) {
  const Gauges rounded{Fixed::Ratio(13, 10), {3, -2}, TimeSpan::Milliseconds(1), Angle(), Angle::Degrees(1)};
  EXPECT_EQ(ToValue(other_.Read<Gauges>(hero_).value()).lanes, ToValue(rounded).lanes);
  EXPECT_EQ(ToValue(owner_.Read<Gauges>(hero_).value()).lanes, ToValue(gauges_).lanes);
}

TEST_F(SendRulesTest, AFieldThatAClientDoesNotGetHasThePrototypesValue) {
  EXPECT_EQ(ToValue(owner_.Read<Mail>(hero_).value()).lanes, ToValue(Mail{9, 2, 2, 9, 2}).lanes);
  EXPECT_EQ(ToValue(other_.Read<Mail>(hero_).value()).lanes, ToValue(Mail{2, 9, 2, 2, 9}).lanes);
}

TEST_F(SendRulesTest, AComponentThatAClientDoesNotGetIsAbsent) {
  EXPECT_EQ(owner_.Read<Diary>(hero_).value().page, 9);
  EXPECT_FALSE(other_.Read<Diary>(hero_));
  EXPECT_FALSE(owner_.Read<Secret>(hero_));
}

TEST_F(SendRulesTest, AGhostThatChangesHandsTakesItsOwnersFieldsAlong) {
  server_.edit().Add(hero_, GhostOwner{2});
  SetUp();
  EXPECT_FALSE(owner_.Read<Diary>(hero_));
  EXPECT_EQ(other_.Read<Diary>(hero_).value().page, 9);
}

absl::StatusOr<Scene> WithOverrides(const std::string& overrides) {
  return LoadScene(*GhostGame().Build(), {{"scene.yaml", "replication: {overrides: [" + overrides + "]}"}});
}

TEST(OverridesTest, WorldsShareASchemaOnlyIfTheirAudiencesAreTheSame) {
  const auto schema_with = [](const std::string& audience) {
    return Server(WithOverrides("{path: Diary, send_to: " + audience + "}")->content).replicator->schema();
  };
  const auto all = schema_with("all"), team = schema_with("team");
  EXPECT_EQ(schema_with("all"), all);
  EXPECT_EQ(team->Encode(), all->Encode());
  EXPECT_NE(team, all);
}

TEST(OverridesTest, ASceneChangesQuantisationAndAudiences) {
  Server server(
      WithOverrides("{path: Position, steps: 2}, {path: Gauges.level, steps: 0}, {path: Diary, send_to: all},"
                    "{path: Mail.nobody, send_to: others}, {path: Health, only_for: predicted}")
          .value()
          .content);
  const Entity ghost = server.edit().Spawn(Ghost(), Position{{0.4_fx, 0, 0}}, Gauges{.level = 0.123_fx},
                                           Diary{3}, Mail{.nobody = 4}, Health());
  Client client(server);
  server.Tick();
  client.Sync();
  EXPECT_EQ(client.Read<Position>(ghost).value().value.x, 0.5_fx);
  EXPECT_EQ(client.Read<Gauges>(ghost).value().level, 0.123_fx);
  EXPECT_EQ(client.Read<Diary>(ghost).value().page, 3);
  EXPECT_EQ(client.Read<Mail>(ghost).value().nobody, 4);
  EXPECT_FALSE(client.Read<Health>(ghost));
}

TEST(OverridesTest, ABadOneIsAnErrorThatNamesTheCause) {
  const auto fails = [](const std::string& text, std::string_view cause) {
    const absl::Status status = WithOverrides(text).status();
    return ::testing::AssertionResult(status.message().find(cause) != std::string::npos) << status;
  };
  EXPECT_TRUE(
      fails("{path: Positon}", "no replicated component is named 'Positon'; did you mean 'Position'?"));
  EXPECT_TRUE(fails("{path: Secret}", "no replicated component is named 'Secret'"));
  EXPECT_TRUE(fails("{path: Gauges.levle}", "Gauges has no field 'levle'"));
  EXPECT_TRUE(fails("{path: Gauges, steps: 100}", "heading cannot have 100 steps"));
  EXPECT_TRUE(fails("{path: Health.max, steps: 4}", "'Health.max' has no Fixed, vector, Angle or TimeSpan"));
}

TEST(SchemaTest, ItSurvivesItsBytesWithOrWithoutAGame) {
  const auto content = GhostContent();
  const std::string bytes = (*GhostSchema::Create(*content))->Encode();
  EXPECT_EQ((*GhostSchema::Decode(bytes))->Encode(), bytes);
  EXPECT_EQ((*GhostSchema::Decode(bytes, &content->game()))->Encode(), bytes);
}

struct OtherDiary {
  int32_t page = 0;

  static constexpr auto Spec() { return ComponentSpec("Diary", Field("page", &OtherDiary::page)); }
};

TEST(SchemaTest, AnotherBuildOrANewerFormatIsRefusedByName) {
  const auto content = GhostContent();
  std::string bytes = (*GhostSchema::Create(*content))->Encode();
  const auto lacking = *GameBuilder().Build();
  const auto differing = *GameBuilder().Add<OtherDiary>().Build();
  constexpr ErrorCode kRefused = ErrorCode::kFailedPrecondition;
  EXPECT_TRUE(IsError(GhostSchema::Decode(bytes, lacking.get()).status(), kRefused,
                      "'Diary', which this build lacks"));
  EXPECT_TRUE(
      IsError(GhostSchema::Decode(bytes, differing.get()).status(), kRefused, "Diary has other fields"));
  EXPECT_NE(ReplicatedTypesHash(*differing), ReplicatedTypesHash(**GameBuilder().Add<Diary>().Build()));
  EXPECT_EQ(ReplicatedTypesHash(*lacking), ReplicatedTypesHash(**GameBuilder().Add<Secret, Glow>().Build()));
  bytes[0] = 2;
  EXPECT_TRUE(IsError(GhostSchema::Decode(bytes).status(), kRefused, "PACKED format 2"));
  bytes[0] = 0;
  EXPECT_TRUE(IsError(GhostSchema::Decode(bytes).status(), ErrorCode::kDataLoss, "damaged"));
}

}  // namespace
}  // namespace tactus::test
