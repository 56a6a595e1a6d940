#include "gtest/gtest.h"
#include "race.h"
#include "sim/ghosts/client/ghost_world.h"
#include "sim/ghosts/codec/packed_decoder.h"
#include "sim/ghosts/model/ghost_schema.h"
#include "sim/ghosts/server/event_screen.h"
#include "sim/ghosts/server/ghost_stream.h"
#include "sim/ghosts/server/replicator.h"
#include "sim/systems/prediction/client_content.h"

namespace tactus::race {
namespace {

TEST(SnapshotsTest, AGhostWorldFollowsTheServerOverATransportOfOurOwn) {
  World server = NewWorld();
  const Content& content = server.state().content();
  const auto replicator = *Replicator::Create(server.state().shared_content());
  GhostStream stream({});
  PackedDecoder decoder(*GhostSchema::Decode(replicator->schema()->Encode(), &content.game()));
  const auto client = *GhostWorld::Create(*ClientContent(content, std::nullopt));

  for (int64_t tick = 1; tick <= 30; ++tick) {
    ASSERT_TRUE(server.Step().ok());
    replicator->SetState(server.state());
    const GhostStream::Packed packed = stream.NextPacked(*replicator);
    ASSERT_TRUE(client->Receive(*decoder.Decode(packed.sequence, packed.bytes)).ok());
    ASSERT_TRUE(stream.Acknowledge(packed.sequence).ok());
    ASSERT_TRUE(client->Advance({tick, tick}).ok());
  }

  Fixed x;
  WorldView(client->state()).Each([&](const Racer&, const Position& position) { x = position.value.x; });
  EXPECT_GT(x, 0);
}

}  // namespace
}  // namespace tactus::race
