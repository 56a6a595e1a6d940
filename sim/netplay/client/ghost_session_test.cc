#include "sim/netplay/client/ghost_session.h"

#include <deque>

#include "sim/ecs/world_image.h"
#include "sim/ghosts/client/test_server.h"

namespace tactus::test {
namespace {

using namespace netplay;  // NOLINT(google-build-using-namespace)

constexpr TimeSpan Ms(int64_t count) { return TimeSpan::Milliseconds(count); }

// Delivers in order, each after its own delay.
template <class Message>
using Link = std::deque<std::pair<TimeSpan, Message>>;

// A 30 Hz server with one ghost that walks a unit a tick, and a 60 Hz client, on a virtual clock.
class GhostSessionTest : public ::testing::Test {
 protected:
  void Start(bool thin = false) {
    empty_image_ = WriteImage(server_.world.state());
    walker_ = server_.Spawn(0);
    session_.emplace(
        SessionOptions{.player = 1, .game = thin ? nullptr : server_.world.state().content().shared_game()});
  }
  void Run(TimeSpan duration) {
    for (const TimeSpan end = now_ + duration; now_ < end && !HasFailure(); now_ += Ms(1)) {
      for (; !up_.empty() && up_[0].first <= now_; up_.pop_front()) Serve(up_[0].second);
      if (now_ >= next_tick_) {
        next_tick_ += tick_length_;
        if (!paused_) Step();
      }
      if (now_ < next_frame_) continue;
      next_frame_ = now_ + Ms(16);
      Frame();
    }
  }
  void Step() {
    RunTicks(server_.world, 1);
    server_.MoveTo(walker_, tick());
    if (welcomed_ && server_.stream.HasRoom()) SendSnapshot();
  }
  void Pause(bool paused) {
    paused_ = paused;
    ASSERT_TRUE(IsOk(Apply(server_.world, {PauseCommand{paused}}).status));
    SendSnapshot();
  }
  void SendSnapshot() {
    const GhostStream::Packed packed = server_.Pack();
    if (std::exchange(lose_snapshot_, false)) return;
    Post(down_, SnapshotPart{packed.sequence, epoch_, 0, true, packed.bytes.substr(0, 1)});
    down_.emplace_back(down_.back().first, SnapshotPart{.sequence = packed.sequence,
                                                        .epoch = epoch_,
                                                        .packed = packed.bytes.substr(1),
                                                        .events = {{"Ping", tick(), {tick()}}}});
  }
  void Serve(const ClientMessage& message) {
    ++messages_;
    if (message.acknowledge != 0) {
      ASSERT_TRUE(IsOk(server_.stream.Acknowledge(message.acknowledge)));
    }
    if (std::holds_alternative<Hello>(message.body)) {
      const PlayLimits limits{.acknowledge_every = 4, .max_messages_per_second = 300};
      Post(down_, Welcome{epoch_, 30, limits, server_.replicator->schema()->Encode(), empty_image_});
      welcomed_ = true;
    } else if (const auto* ping = std::get_if<Ping>(&message.body)) {
      const int64_t left = (next_tick_ - now_).raw() * (Pong::kWholeTick - 1) / tick_length_.raw();
      const auto fraction = static_cast<uint32_t>(Pong::kWholeTick - 1 - std::max<int64_t>(left, 0));
      Post(down_, Pong{ping->client_time, epoch_, tick(), fraction, paused_});
    } else if (const auto* input = std::get_if<Input>(&message.body)) {
      leads_.push_back(input->tick - tick());
    } else if (std::holds_alternative<FullStateRequest>(message.body)) {
      server_.stream.Reset();
    }
  }
  void Frame() {
    const Timelines before = session_->timelines();
    for (; !down_.empty() && down_[0].first <= now_; down_.pop_front())
      ASSERT_TRUE(IsOk(session_->Receive(down_[0].second, std::max(down_[0].first, thawed_))));
    ASSERT_TRUE(IsOk(session_->Update(now_)));
    steps_.push_back(shown() - before.interpolation_tick);
    backwards_ += steps_.back() < 0 || session_->timelines().predicted_tick < before.predicted_tick;
    starved_ += shown() > session_->stats().server_tick;
    for (const Event& event : session_->news().events) last_event_ = EventAs<PingEvent>(event);
    if (playing_) {
      ASSERT_TRUE(IsOk(session_->SetInput(ToValue(Pad{1}))));
    }
    for (ClientMessage& message : session_->TakeOutgoing(now_)) Post(up_, std::move(message));
  }
  template <class Message, class Body>
  void Post(Link<Message>& link, Body body) {
    const TimeSpan due = now_ + Ms(40 + random_.IntBetween(0, jitter_ms_));
    link.emplace_back(link.empty() ? due : std::max(due, link.back().first), std::move(body));
  }
  // Over the next while, nearly every input is in time and not much early, and the picture is smooth.
  void ExpectSteady(int64_t most_lead) {
    leads_.clear();
    steps_.clear();
    starved_ = 0;
    Run(Ms(10'000));
    EXPECT_LE(std::ranges::count_if(leads_, [](int64_t lead) { return lead < 1; }), std::ssize(leads_) / 100);
    EXPECT_LE(std::ranges::max(leads_), most_lead);
    EXPECT_LE(starved_, std::ssize(steps_) / 100);
    EXPECT_GT(std::ranges::min(steps_), Fixed::Ratio(42, 100));
    EXPECT_LT(std::ranges::max(steps_), Fixed::Ratio(54, 100));
    EXPECT_EQ(backwards_, 0);
  }
  int64_t tick() const { return server_.world.state().tick(); }
  Fixed shown() const { return session_->timelines().interpolation_tick; }
  Fixed walker_x() const { return WorldView(session_->world()->state()).Position(walker_).x; }

  TestServer server_;
  std::optional<GhostSession> session_;
  std::string empty_image_;
  Entity walker_;
  Random random_{7};
  Link<ClientMessage> up_;
  Link<ServerMessage> down_;
  TimeSpan now_, next_tick_, next_frame_, thawed_;
  TimeSpan tick_length_ = kTick;
  int64_t jitter_ms_ = 0;
  int64_t epoch_ = 1;
  bool welcomed_ = false, paused_ = false, lose_snapshot_ = false, playing_ = true;

  // How many ticks early each input came, and how far each frame moved the interpolation tick.
  std::vector<int64_t> leads_;
  std::vector<Fixed> steps_;
  int backwards_ = 0, starved_ = 0, messages_ = 0;
  std::optional<PingEvent> last_event_;
};

TEST_F(GhostSessionTest, TheDelayGrowsWithJitterAndShrinksAgain) {
  Start();
  Run(Ms(3000));
  ExpectSteady(3);
  EXPECT_EQ(walker_x(), shown());
  EXPECT_EQ(session_->stats().round_trip, Ms(80));
  EXPECT_LT(session_->stats().interpolation_delay, Ms(55));
  jitter_ms_ = 80;
  Run(Ms(5000));
  ExpectSteady(8);
  EXPECT_GT(session_->stats().interpolation_delay, Ms(100));
  EXPECT_GT(session_->stats().jitter, Ms(10));
  jitter_ms_ = 0;
  Run(Ms(5000));
  EXPECT_LT(session_->stats().interpolation_delay, Ms(55));
}

TEST(ClientClockTest, TheDelayCoversTheTimeBetweenSnapshots) {
  ClientClock clock(30);
  for (int64_t tick = 0; tick < 300; ++tick) {
    if (tick % 6 == 0) clock.OnSnapshot(tick, false, kTick * tick);
    clock.Advance(kTick * tick);
    if (tick > 150) {
      EXPECT_LE(clock.timelines().interpolation_tick, tick - tick % 6);
    }
  }
  EXPECT_GT(clock.interpolation_delay(), Ms(200));
  EXPECT_LT(clock.interpolation_delay(), Ms(230));
}

TEST_F(GhostSessionTest, AClientKeepsUpWithAClockThatIsOnePercentOut) {
  Start();
  for (const int percent : {99, 101}) {
    tick_length_ = kTick * percent / 100;
    Run(Ms(20'000));
    ExpectSteady(4);
  }
}

TEST_F(GhostSessionTest, AClientRecoversFromATenSecondFreeze) {
  Start();
  Run(Ms(3000));
  thawed_ = next_frame_ = now_ + Ms(10'000);
  Run(Ms(13'000));
  ExpectSteady(4);
  EXPECT_LT(tick() - shown(), 4);
}

TEST_F(GhostSessionTest, TimelinesStopInAPauseAndJumpWithItsSteps) {
  Start();
  Run(Ms(2000));
  Pause(true);
  Run(Ms(2000));
  EXPECT_EQ(shown(), tick());
  EXPECT_LT(session_->timelines().predicted_tick, tick() + 6);
  RunTicks(server_.world, 99);
  Step();
  Run(Ms(80));
  EXPECT_EQ(walker_x(), tick());
  Pause(false);
  Run(Ms(2000));
  ExpectSteady(3);
}

TEST_F(GhostSessionTest, ARestoreTakesTheClientBack) {
  Start();
  WorldState saved;
  server_.world.Save(saved);
  Run(Ms(5000));
  server_.world.Restore(saved);
  server_.stream.Reset();
  ++epoch_;
  Run(Ms(1000));
  EXPECT_LT(tick() - shown(), 4);
  EXPECT_EQ(walker_x(), shown());
  EXPECT_EQ(backwards_, 1);
}

TEST_F(GhostSessionTest, AMissingBaselineBringsOneRequestForTheFullState) {
  Start();
  Run(Ms(1000));
  lose_snapshot_ = true;
  Run(Ms(1000));
  Pause(true);
  Run(Ms(500));
  EXPECT_EQ(session_->stats().full_state_requests, 1);
  ExpectMirrors(session_->world()->state(), *server_.Pack().snapshot);
}

TEST_F(GhostSessionTest, AThinClientDecodesAndAcknowledgesSparingly) {
  playing_ = false;
  Start(true);
  Run(Ms(10'000));
  EXPECT_EQ(session_->world(), nullptr);
  EXPECT_GT(session_->stats().snapshots, 290);
  EXPECT_EQ(session_->stats().ghosts, 1);
  EXPECT_EQ(last_event_.value_or(PingEvent()).value, session_->stats().server_tick);
  EXPECT_LT(messages_, 100);
}

TEST_F(GhostSessionTest, TheNewestEventsAreKeptWhenTooManyWait) {
  Start();
  Run(Ms(500));
  constexpr int64_t kSent = 3 * GhostSession::kMaxEvents + 5;
  for (int64_t value = 1; value <= kSent; ++value) {
    const SnapshotPart part{.sequence = 1000, .more = true, .events = {{"Ping", tick(), {value}}}};
    ASSERT_TRUE(IsOk(session_->Receive(part, now_)));
  }
  // The last few wait for their snapshot, or else for the end.
  ASSERT_TRUE(IsOk(session_->LastUpdate(now_)));
  ASSERT_EQ(session_->news().events.size(), GhostSession::kMaxEvents);
  EXPECT_EQ(session_->news().events.back().lanes[0], kSent);
  EXPECT_EQ(session_->stats().missed_events, kSent - GhostSession::kMaxEvents);
}

TEST_F(GhostSessionTest, TheLastUpdateShowsTheNewestSnapshot) {
  jitter_ms_ = 80;
  Start();
  Run(Ms(3000));
  ASSERT_LT(walker_x(), session_->stats().server_tick);
  ASSERT_TRUE(IsOk(session_->LastUpdate(now_)));
  EXPECT_EQ(walker_x(), session_->stats().server_tick);
}

TEST_F(GhostSessionTest, AnInputWithNoUpdateBeforeItIsStillForThePresent) {
  Start();
  Run(Ms(3000));
  const int64_t before = session_->input_tick();
  ASSERT_TRUE(IsOk(session_->SetInput(ToValue(Pad{-1}))));
  const std::vector<ClientMessage> messages = session_->TakeOutgoing(now_ + Ms(400));
  EXPECT_NEAR(std::get<Input>(messages.back().body).tick, before + 12, 2);
}

TEST_F(GhostSessionTest, BadInputsAndBadMessagesAreNamed) {
  Start();
  EXPECT_TRUE(IsError(session_->Receive(Pong(), now_), ErrorCode::kDataLoss, "Welcome"));
  Run(Ms(500));
  EXPECT_TRUE(IsError(session_->SetInput(ToValue(Pad{5})), ErrorCode::kInvalidArgument, "x"));
  EXPECT_TRUE(IsError(session_->Receive(SnapshotPart{1}, now_), ErrorCode::kDataLoss, "snapshot 1 after"));
  GhostSession other({.game = *GameBuilder().Build()});
  EXPECT_TRUE(IsError(other.SetInput(ToValue(Pad())), ErrorCode::kFailedPrecondition, "spectator"));
  EXPECT_TRUE(IsError(other.Receive(Welcome{1, 30, {}, server_.replicator->schema()->Encode()}, now_),
                      ErrorCode::kFailedPrecondition, "Aim"));
}

}  // namespace
}  // namespace tactus::test
