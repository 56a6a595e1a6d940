// A whole host and its clients over a transport that is only function calls.
#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include "gtest/gtest.h"
#include "race.h"
#include "sim/netplay/client/frame_session.h"
#include "sim/netplay/client/ghost_session.h"
#include "sim/netplay/client/relay_session.h"
#include "sim/netplay/host/play_host.h"
#include "sim/netplay/host/publisher.h"
#include "sim/netplay/host/seat_notes.h"
#include "sim/netplay/host/session.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {
namespace {

// Both ends of one stream.
class Pipe : public Peer {
 public:
  explicit Pipe(ClientSession& client) : client_(client) {}

  const Hello& hello() const override { return *session.hello(); }
  void Access(FunctionRef<void(Session&)> use) override { use(session); }
  void End(Ending ending) override { session.End(std::move(ending)); }

  // Carries all that each end has to say.
  void Carry(TimeSpan now) {
    for (ClientMessage& message : client_.TakeOutgoing(now)) unread_.push_back(std::move(message));
    for (;;) {
      if (std::optional<Session::Action> action = session.NextAction(ToHostTime(now))) {
        Act(*action, now);
      } else if (reading_ && !unread_.empty()) {
        reading_ = false;
        session.Receive(std::move(unread_.front()), ToHostTime(now));
        unread_.erase(unread_.begin());
      } else {
        break;
      }
    }
    ASSERT_EQ(client_.Update(now).message(), "");
  }

  Session session{Timeouts(), HostTime()};
  bool admitted = false;

 private:
  void Act(Session::Action& action, TimeSpan now) {
    if (auto* message = std::get_if<ServerMessage>(&action)) {
      ASSERT_EQ(client_.Receive(std::move(*message), now).message(), "");
      session.OnWritten();
    } else {
      ASSERT_TRUE(std::holds_alternative<Session::Read>(action)) << session.ending()->message;
      reading_ = true;
    }
  }

  ClientSession& client_;
  std::vector<ClientMessage> unread_;
  bool reading_ = false;
};

class Server : PlayHost::Observer {
 public:
  Server() {
    host_.Start(world.state(), HostTime());
    world.SetDespawnObserver(screen_);
  }

  void Accept(ClientSession& client) { pipes_.push_back(std::make_shared<Pipe>(client)); }

  void Tick() {
    for (const auto& pipe : pipes_) {
      pipe->Carry(world.state().now());
      if (pipe->admitted || !pipe->session.hello()) continue;
      pipe->admitted = true;
      host_.Admit(pipe, world.state(), status(), now());
    }
    Frame frame;
    host_.Fill(world.state(), /*standing_still=*/false, frame);
    ASSERT_TRUE(world.Step(frame).ok());
    host_.Settle(frame, world, status());
    events_.Record(world, *screen_);
    host_.TakeHeldReplies().Release();  // Nothing is stored, so there is no commit to wait for.
    host_.TakeLastReplies().Finish(/*durable=*/true);
    host_.Serve(world, status(), now());
    SendSnapshots();
  }

  World world = race::NewWorld();

 private:
  struct Viewer {
    PeerPtr peer;
    EventHistory::Mark heard;
  };

  HostTime now() const { return ToHostTime(world.state().now()); }
  WorldStatus status() const {
    const WorldState& state = world.state();
    return {state.shared_content(),
            {1, state.frame()},
            state.tick(),
            ToHostTime(state.now() + state.content().tick_length())};
  }

  void SendSnapshots() {
    publisher_.SetState(world.state(), status().version.epoch);
    for (size_t id = 0; id < viewers_.size(); ++id) {
      Viewer& viewer = viewers_[id];
      viewer.peer->Access([&](Session& session) {
        session.SetWorld(status());
        const auto order = session.TakeOrder(status().version, /*input_tick=*/0, now());
        if (!order) return;
        const EventBatch events = events_.Collect(viewer.heard, events_.end(), id, session.hello()->player);
        viewer.heard = events_.end();
        session.Deliver(*session.maker().Make(*order, publisher_, events));
        screen_->SetClient(id, session.maker().viewer());
      });
    }
  }

  void OnGhostAdmitted(const PeerPtr& peer) override { viewers_.push_back({peer, events_.end()}); }
  void OnShipment(StateShipment shipment) override { shipment.Ship(); }
  void Log(std::string_view, std::string_view) override {}
  void OnDesync() override { ADD_FAILURE() << "a client has desynced"; }

  PlayHost host_{*this};
  std::vector<std::shared_ptr<Pipe>> pipes_;
  std::vector<Viewer> viewers_;
  Publisher publisher_ = *Publisher::Create(world.state().shared_content(), kNoPlainEncoder);
  std::shared_ptr<EventScreen> screen_ = std::make_shared<EventScreen>(EventScreen::Clients::kGhost);
  EventHistory events_;
};

TEST(TransportTest, ARollbackClientAndAGhostClientPlayTogether) {
  Server server;
  const auto game = server.world.state().content().shared_game();
  FrameSession rollback({.world = "race", .player = 1, .mode = ClientMode::kRollback, .game = game});
  GhostSession ghost({.world = "race", .player = 2, .game = game});
  server.Accept(rollback);
  server.Accept(ghost);
  for (int i = 0; i < 30; ++i) server.Tick();

  ASSERT_TRUE(rollback.SendCommand(ToValue(race::Wave())).ok());
  size_t outcomes = 0;
  std::vector<PlayerId> cheers;
  for (int i = 0; i < 30; ++i) {
    server.Tick();
    outcomes += rollback.news().outcomes.size();
    for (const ClientEvent& event : ghost.news().events) cheers.push_back(EventAs<race::Cheer>(event)->by);
  }

  EXPECT_EQ(outcomes, 1);
  EXPECT_EQ(cheers, std::vector<PlayerId>{1});
  EXPECT_GT(rollback.stats().hash_checks, 0);
  EXPECT_EQ(rollback.stats().desyncs, 0);
  EXPECT_EQ(WorldView(*ghost.state()).Count<With<race::Racer>>(), 1);
}

}  // namespace
}  // namespace tactus::netplay
