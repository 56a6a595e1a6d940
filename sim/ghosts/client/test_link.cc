#include "sim/ghosts/client/test_link.h"

#include "sim/base/check.h"
#include "sim/systems/prediction/client_content.h"

namespace tactus::test {
namespace {

void Check(const Status& status) { TACTUS_CHECK(status.ok(), status.message()); }

}  // namespace

TestLink::TestLink(World world, const TestLinkOptions& link_options)
    : options(link_options),
      server(std::move(world)),
      client(*GhostWorld::Create(*ClientContent(server.state().content(), options.stream.player),
                                 options.client)),
      replicator_(*Replicator::Create(server.state().shared_content())),
      stream_(options.stream),
      decoder_(*GhostSchema::Decode(replicator_->schema()->Encode(), &server.state().content().game())) {
  Check(server.Step({.advance = false, .commands = {{JoinCommand{kPlayer}}}}));
}

void TestLink::Send(PlayerInput input) {
  client->RecordInput(predicted_tick() + 1, input);
  input.late_by = options.late_by;
  frames_[predicted_tick() + 1 + options.late_by].inputs.push_back(std::move(input));
}

void TestLink::Send(const RecordValue& command) {
  client->RecordCommand(predicted_tick() + 1, {kPlayer, command});
  frames_[predicted_tick() + 1].commands.push_back({GameCommand{kPlayer, command}});
}

void TestLink::Run(int64_t ticks) {
  for (int64_t i = 0; i < ticks; ++i) Tick();
}

void TestLink::TickServer() {
  const int64_t tick = server.state().tick() + 1;
  Check(server.Step(frames_[tick]));
  frames_.erase(tick);
  if (tick % options.snapshot_interval != 0) return;
  replicator_->SetState(server.state());
  const GhostStream::Packed packed = stream_.NextPacked(*replicator_);
  snapshots_.emplace_back(tick + options.delay, *decoder_.Decode(packed.sequence, packed.bytes));
  Check(stream_.Acknowledge(packed.sequence));
}

void TestLink::TickClient() {
  const int64_t tick = server.state().tick();
  for (; !snapshots_.empty() && snapshots_.front().first <= tick; snapshots_.pop_front())
    Check(client->Receive(snapshots_.front().second));
  Check(client->Advance({tick - options.delay - options.snapshot_interval, predicted_tick()}));
  appearances.insert(appearances.end(), client->appearances().begin(), client->appearances().end());
}

}  // namespace tactus::test
