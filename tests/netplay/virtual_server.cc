#include "tests/netplay/virtual_server.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/log/check.h"
#include "clients/cpp/start_client.h"
#include "services/journal/recovery.h"
#include "services/rpc/plain_snapshots.h"
#include "services/store/sqlite_store.h"
#include "sim/ecs/world_image.h"
#include "sim/ghosts/model/ghost_schema.h"

namespace tactus::testing {
namespace {

using std::chrono::milliseconds;

// How often delayed messages move, and how often clients are updated.
constexpr Duration kStep = milliseconds(4);
constexpr Duration kFrame = 4 * kStep;

}  // namespace

class VirtualServer::VirtualDialer final : public internal::Dialer {
 public:
  VirtualDialer(VirtualServer& server, Endpoint& endpoint) : server_(server), endpoint_(endpoint) {}

  TimeSpan Now() const override { return ClockOf(server_, endpoint_.clock_rate); }
  void Sleep(milliseconds /*duration*/) override {}
  uint64_t NewSeed() override { return server_.joins_; }
  std::unique_ptr<internal::PlayStream> Dial(const std::string& /*redirect*/) override {
    const auto pipe = std::make_shared<Pipe>(
        [&server = server_, rate = endpoint_.clock_rate] { return ClockOf(server, rate); });
    const HostContext& context = server_.context_;
    const auto connection = std::make_shared<Connection>(
        context, [&server = server_](std::string_view) { return server.world_; }, *pipe,
        netplay::Session(context.clients.timeouts, ToHostTime(context.clock.Now())));
    connection->SetHelloCheck([player = endpoint_.token_for](netplay::Hello& hello) {
      if (player) hello.player = player;
      hello.owns_seat = player.has_value();
      return absl::OkStatus();
    });
    pipe->Open(connection, server_.udp_, endpoint_.udp);
    if (endpoint_.offline || server_.world_ == nullptr) pipe->Break();
    server_.pipes_.push_back(pipe);
    return endpoint_.pipes.emplace_back(pipe)->ClientEnd();
  }

 private:
  static TimeSpan ClockOf(const VirtualServer& server, int64_t rate) {
    const auto elapsed =
        std::chrono::duration_cast<std::chrono::microseconds>(server.clock_.Now() - server.start_);
    return TimeSpan::FromRaw(MulDiv(elapsed.count() * rate, TimeSpan::kUnitsPerSecond, 1'000'000'000));
  }

  VirtualServer& server_;
  Endpoint& endpoint_;
};

VirtualServer::VirtualServer(const Scene& scene, Journal journal)
    : store_(OpenSqliteStore("").value()),
      log_(std::make_shared<AdminLog>(*store_, scheduler_, clock_, metrics_, 1000)),
      context_{clock_,     scheduler_,
               scheduler_, *log_,
               metrics_,   {.plain = &rpc::ProtobufPlainEncoder(), .datagrams = &router_},
               {},         [this](auto&&...) { expired_ = true; }},
      game_(scene.content->shared_game()) {
  if (std::getenv("TACTUS_TEST_STREAMS_ONLY") == nullptr) router_.Attach(udp_, {.port = 1});
  CHECK_OK(store_->RenewLeases("nowhere", absl::Hours(1)));
  faulty_store_.SetPlan([this](std::string_view method) {
    if (store_is_failing_) return Fault::kFail;
    if (method == "AppendJournal") ++commits_;
    return Fault::kNone;
  });
  if (journal == Journal::kOn) {
    const DurabilityOptions options;
    writer_ = std::make_shared<JournalWriter>(faulty_store_, scheduler_, clock_, metrics_, options);
    checkpointer_ =
        std::make_shared<Checkpointer>(faulty_store_, *writer_, scheduler_, clock_, metrics_, options);
    journals_.emplace(JournalContext{*writer_, *checkpointer_, clock_, options});
  }
  Start(*World::Create(scene));
}

WorldJournal VirtualServer::StartHistory(const World& world, const std::optional<RecoveredPast>& past) {
  // Even with no journal, since the store keeps a log only for a world that it has.
  const CheckpointRecord at{.frame = static_cast<int64_t>(world.state().frame()),
                            .tick = world.state().tick()};
  lease_ =
      store_->StartHistory({.lease = lease_, .epoch = epoch_, .checkpoint = {at, "unused"}}).value().lease;
  return journals_ ? WorldJournal(*journals_, lease_, &world, past) : WorldJournal();
}

void VirtualServer::Recover(World world) {
  RecoveredPast past{.oldest_tick = world.state().tick()};
  const auto head = static_cast<int64_t>(world.state().frame());
  if (journals_) past.seats = ReadSeatNotes(*store_, lease_.history, head).value();
  Start(std::move(world), past);
}

void VirtualServer::Start(World world, const std::optional<RecoveredPast>& past) {
  WorldJournal journal = StartHistory(world, past);
  world_ = HostedWorld::Start(context_, "w", epoch_, std::move(world), std::move(journal));
}

VirtualServer::~VirtualServer() {
  players_.clear();
  for (const std::shared_ptr<Pipe>& pipe : pipes_) pipe->Break();
  Settle();
  scheduler_.Stop();
}

Player& VirtualServer::Join(ClientOptions options, ConnectOptions connect, const Endpoint& endpoint) {
  Player& player = *players_.emplace_back(std::make_unique<Player>());
  static_cast<Endpoint&>(player) = endpoint;
  options.world = "w";
  if (options.game == nullptr) options.game = game_;
  connect.simulated.seed = ++joins_ << 32;
  player.client =
      internal::StartClient(DialerFor(player), std::move(options), connect, /*wait=*/false).value();
  return player;
}

void VirtualServer::Remove(const Player& player) {
  std::erase_if(players_, [&](const std::unique_ptr<Player>& other) { return other.get() == &player; });
}

std::unique_ptr<internal::Dialer> VirtualServer::DialerFor(Endpoint& endpoint) {
  return std::make_unique<VirtualDialer>(*this, endpoint);
}

void VirtualServer::Settle() {
  for (bool moved = true; moved;) {
    moved = false;
    while (scheduler_.RunOne() || udp_.Pump()) moved = true;
    for (const std::shared_ptr<Pipe>& pipe : pipes_) {
      while (pipe->Pump()) moved = true;
    }
  }
  std::erase_if(pipes_, [](const std::shared_ptr<Pipe>& pipe) { return pipe->finished(); });
}

void VirtualServer::RunFor(Duration duration) {
  for (const Instant end = clock_.Now() + duration; clock_.Now() < end;) {
    const bool is_frame = clock_.Now() >= next_frame_;
    if (is_frame) next_frame_ += kFrame;
    for (const std::unique_ptr<Player>& player : players_) {
      if (player->frozen) continue;
      if (is_frame) UpdatePlayer(*player);
      player->client->Wait({});
    }
    if (is_frame && each_frame) each_frame();
    const Instant step_end = clock_.Now() + kStep;
    for (Settle(); clock_.Now() < step_end; Settle())
      clock_.Advance(std::min(scheduler_.NextDue(), step_end) - clock_.Now());
  }
}

void VirtualServer::UpdatePlayer(Player& player) {
  Client& client = *player.client;
  if (player.play && player.status.ok() && client.world()) player.play(client);
  player.status = client.Update();
  player.events.insert(player.events.end(), client.events().begin(), client.events().end());
  player.outcomes.insert(player.outcomes.end(), client.outcomes().begin(), client.outcomes().end());
  player.desyncs.insert(player.desyncs.end(), client.desyncs().begin(), client.desyncs().end());
}

WorldInfo VirtualServer::Describe() {
  return Ask([](WorldRunner& runner) { return runner.Describe(); });
}

WorldState VirtualServer::State() {
  return Ask([](WorldRunner& runner) { return runner.Copy(); }).value();
}

void VirtualServer::SetPaused(bool paused) {
  CHECK_OK(Ask([paused](WorldRunner& runner) { return runner.SetPaused(paused); }));
}

void VirtualServer::Restore(const WorldState& state) {
  ++epoch_;
  World world(state);
  WorldJournal journal = StartHistory(world);
  Ask([&](WorldRunner& runner) { runner.Replace(std::move(world), epoch_, std::move(journal)); });
}

void VirtualServer::Restart(Duration down) {
  auto closing = world_->Close(absl::UnavailableError("the server is shutting down"));
  Settle();
  if (writer_ != nullptr) CHECK_OK(writer_->Flush());
  StayDown(down);
  Recover(World(*ReadImage(game_, WriteImage(closing.get()->state()))));
}

void VirtualServer::Crash(const WorldState& durable, Duration down) {
  for (const std::shared_ptr<Pipe>& pipe : pipes_) pipe->Break();
  world_->Close(absl::UnavailableError("the server has crashed"));
  Settle();
  StayDown(down);
  ++epoch_;
  Recover(World(durable));
}

void VirtualServer::StayDown(Duration down) {
  world_ = nullptr;
  RunFor(down);
}

std::vector<std::string> VirtualServer::Log(std::string_view category) {
  CHECK_OK(log_->Flush());
  std::vector<std::string> messages;
  std::vector<LogRecord> records = store_->ReadLog("w", category, 0, 1000).value();
  messages.reserve(records.size());
  for (LogRecord& record : records) messages.push_back(std::move(record.message));
  return messages;
}

}  // namespace tactus::testing
