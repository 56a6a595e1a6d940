#include "examples/arena/bots.h"
#include "examples/arena/projectiles.h"
#include "examples/arena/tests/fixture.h"
#include "sim/ghosts/codec/packed_decoder.h"
#include "sim/ghosts/server/ghost_stream.h"

namespace tactus::arena {
namespace {

using ReplicationTest = ArenaTest;

TEST_F(ReplicationTest, APlayerPredictsTheirOwnFighterAndShotsAndTheBulletSerializerMatchesTheGenericPath) {
  StartMatch();
  Join(1, {0, 0});
  Hold(1, {.fire = true});
  const auto replicator =
      *Replicator::Create(view().state().shared_content(), {ReplicatorOptions::Serializers::kCheck});
  PackedDecoder decoder(*GhostSchema::Decode(replicator->schema()->Encode(), &view().content().game()));
  GhostStream stream({.player = 1});
  int own_shots = 0, other_shots = 0;
  for (int tick = 0; tick < 100; ++tick) {
    Step();
    replicator->SetState(view().state());
    const GhostStream::Packed packed = stream.NextPacked(*replicator);
    const GhostUpdate update = *decoder.Decode(packed.sequence, packed.bytes);
    view().Each([&](Entity entity, const Projectile& shot) {
      const bool own = !view().Has<Bot>(*shot.shooter);
      ++(own ? own_shots : other_shots);
      for (const Entity ghost : {entity, *shot.shooter})
        EXPECT_EQ(update.snapshot->Find(ghost).value().section->layout->key().predicted, own);
    });
  }
  EXPECT_GT(own_shots, 0);
  EXPECT_GT(other_shots, 0);
  EXPECT_EQ(replicator->serializer_fault().message(), "");
}

}  // namespace
}  // namespace tactus::arena
