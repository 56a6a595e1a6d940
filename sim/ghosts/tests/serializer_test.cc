#include <array>
#include <string>
#include <vector>

#include "sim/ecs/testing/expectations.h"
#include "sim/ghosts/tests/ghost_game.h"

namespace tactus::test {
namespace {

using Serializers = ReplicatorOptions::Serializers;

// By member.
std::array<int, 2> copies, writes;

void CopyWagon(const GhostChunk& chunk) {
  ++copies.at(chunk.member());
  const std::span<const Position> positions = chunk.Components<Position>(0);
  chunk.CopyLane(0, 0, [&](size_t i) { return positions[i].value.x.raw(); });
  chunk.CopyLane(0, 1, [&](size_t i) { return positions[i].value.y.raw(); });
  chunk.CopyLane(0, 2, [&](size_t i) { return positions[i].value.z.raw(); });
  if (chunk.member() == 1) chunk.CopyComponent(1);
}

void WriteWagon(SectionWriter& writer, size_t member) {
  ++writes.at(member);
  writer.next_component().type.name == "Ghost" ? writer.WriteUnchangedField() : writer.WriteField();
}

GhostSerializer WagonSerializer() {
  return {GhostTypeHash("Wagon"),
          {{&TypeOf<Position>()}, {&TypeOf<Position>(), &TypeOf<Gauges>()}},
          CopyWagon,
          WriteWagon};
}

struct Outcome {
  std::vector<std::string> snapshots;
  Status fault;
};

// Both a client with the whole world and one with a view watch some moving wagons.
Outcome Drive(const GhostSerializer& serializer, Serializers use) {
  GameBuilder game = GhostGame();
  EXPECT_TRUE(IsOk(game.Extension<GhostRules>().AddSerializer(serializer)));
  Server server(GhostContent({}, game), {.chunk_shift = 2}, {use});
  std::array clients = {Client(server), Client(server)};
  clients[1].stream.SetView({.radius = 8});
  Random random;
  Outcome outcome;
  for (int tick = 0; tick < 12; ++tick) {
    const Entity wagon = server.edit().Spawn(kWagon);
    if (tick == 5) server.edit().Remove<Gauges>(server.edit().ChildrenOf(wagon)[0].entity);
    server.edit().Each([&](Position& position, Gauges* gauges) {
      position.value += random.Inside({{0, 0, 0}, {1, 1, 1}});
      if (gauges != nullptr) gauges->heading = random.NextAngle();
    });
    server.Tick();
    for (Client& client : clients) outcome.snapshots.push_back(client.Send().bytes);
  }
  outcome.fault = server.replicator->serializer_fault();
  return outcome;
}

TEST(SerializerTest, OneForARootAndItsChildrenGivesTheGenericBytes) {
  copies = writes = {};
  const Outcome generic = Drive(WagonSerializer(), Serializers::kIgnore);
  EXPECT_THAT(copies, ::testing::Each(0));
  EXPECT_EQ(Drive(WagonSerializer(), Serializers::kUse).snapshots, generic.snapshots);
  EXPECT_THAT(copies, ::testing::Each(::testing::Gt(0)));
  EXPECT_THAT(writes, ::testing::Each(::testing::Gt(0)));
  EXPECT_TRUE(IsOk(Drive(WagonSerializer(), Serializers::kCheck).fault));
}

TEST(SerializerTest, TheCheckingModeNamesAWrongFunctionAndSendsTheRightBytes) {
  GhostSerializer bad_copy = WagonSerializer(), bad_write = WagonSerializer();
  bad_copy.pre_serialize = [](const GhostChunk& chunk) { chunk.CopyComponent(0); };
  bad_write.serialize = [](SectionWriter& writer, size_t member) {
    while (member == 0 && writer.fields_left() > 0) writer.WriteUnchangedField();
  };
  for (const auto& [serializer, cause] : {std::pair(bad_copy, "the pre_serialize function for 'Wheel'"),
                                          std::pair(bad_write, "the serialize function for 'Wagon'")}) {
    const Outcome checked = Drive(serializer, Serializers::kCheck);
    EXPECT_TRUE(IsError(checked.fault, ErrorCode::kInternal, cause));
    EXPECT_EQ(checked.snapshots, Drive(serializer, Serializers::kIgnore).snapshots);
  }
}

TEST(SerializerTest, RegisteringAfterTheGameIsBuiltIsAnError) {
  GameBuilder game = GhostGame();
  auto& rules = game.Extension<GhostRules>();
  ASSERT_TRUE(game.Build().ok());
  EXPECT_TRUE(IsError(rules.AddSerializer(WagonSerializer()), ErrorCode::kFailedPrecondition, "too late"));
  EXPECT_TRUE(IsError(rules.SetRelevancyRule([](WorldView, const GhostViewer&, Entity) { return 1u; }),
                      ErrorCode::kFailedPrecondition, "too late"));
}

TEST(SerializerTest, ABadRegistrationFailsTheBuild) {
  const auto build = [](GameBuilder game, const std::vector<GhostSerializer>& serializers) {
    for (const GhostSerializer& serializer : serializers)
      (void)game.Extension<GhostRules>().AddSerializer(serializer);
    return game.Build().status();
  };
  EXPECT_TRUE(IsError(build(GhostGame(), {WagonSerializer(), WagonSerializer()}), ErrorCode::kAlreadyExists,
                      "has a serializer already"));
  EXPECT_TRUE(IsError(build(GhostGame(), {{.order = {{&TypeOf<Waypoint>()}}}}), ErrorCode::kInvalidArgument,
                      "cannot have Path"));
  EXPECT_TRUE(IsError(build(GameBuilder(), {WagonSerializer()}), ErrorCode::kInvalidArgument,
                      "Gauges, which was not added"));
}

}  // namespace
}  // namespace tactus::test
