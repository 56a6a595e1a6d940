#include "sim/ghosts/tests/ghost_game.h"

namespace tactus::test {

GameBuilder GhostGame() {
  GameBuilder game;
  return AddRecords(game).Add<Gauges, Mail, Diary, Footprint>();
}

GameBuilder TeamGame() { return GhostGame().Add<Plan, Password, Stop>(); }

std::shared_ptr<const Content> GhostContent(const WorldSettings& settings, const GameBuilder& game) {
  const RecordValue position = ToValue(Position());
  const RecordValue lowered_shield{&TypeOf<Shield>(), {5}, false};
  const RecordValue path{&TypeOf<Waypoint>(), {1, 2}};
  return *Content::Create(
      *game.Build(), settings,
      {{"Dot", "", {position, ToValue(Ghost())}},
       {"Hero",
        "",
        {position, ToValue(Ghost{.mode = GhostMode::kOwnerPredicted}), ToValue(Gauges{.level = 0.33_fx}),
         ToValue(Mail{2, 2, 2, 2, 2}), ToValue(Diary()), path, lowered_shield}},
       {"Wagon", "", {position, ToValue(Ghost())}, {kWheel, kWheel}},
       {"Wheel", "", {ToValue(Position{{1, 0, 0}}), ToValue(Gauges())}}},
      {{"Sword", ToValue(Weapon{12})}});
}

Server::Server(const std::shared_ptr<const Content>& content, const WorldOptions& options,
               const ReplicatorOptions& replication)
    : world(*World::Create({content}, options)), replicator(*Replicator::Create(content, replication)) {}

void Server::Tick() {
  RunTicks(world, 1);
  replicator->SetState(world.state());
}

Client::Client(Server& server, const GhostStreamOptions& options)
    : replicator(server.replicator.get()),
      stream(options),
      decoder(*GhostSchema::Decode(replicator->schema()->Encode(), &server.world.state().content().game())) {}

size_t Client::Sync() {
  const GhostStream::Packed packed = Send();
  Receive(packed);
  TACTUS_CHECK(stream.Acknowledge(packed.sequence).ok(), "the snapshot was sent");
  return packed.bytes.size();
}

}  // namespace tactus::test
